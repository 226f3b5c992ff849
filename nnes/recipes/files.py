"""Recipes as YAML files: finding one, and reading it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from nnes.errors import RecipeError
from nnes.exchange.export import KIND
from nnes.model.kinds.registry import TYPES
from nnes.model.wording import Wording
from nnes.options import checked, number, one_of
from nnes.recipes.language import Language
from nnes.recipes.recipe import FindingsError, Recipe
from nnes.recipes.settings import resolve
from nnes.recipes.typed_yaml import Keys, Typed, parse_yaml, read_yaml
from nnes.tables.reading import Reading
from nnes.urls import is_url

SUFFIXES = (".yaml", ".yml")
_KEYS = ("name", "about", "table", "target", "ignore", "reading", "settings", "formulas", "rules", "columns")
_COLUMN_KEYS = ("question", "unit", "cost", "type", "order", "values", "ask_if", "raises", "lowers")
_VALUE_KEYS = ("meaning", "advice", "also")


def shipped() -> dict[str, Path]:
    """The recipes that come with nnes: inside the package once it is built, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    folder = package / "shipped" / "kb"
    return {path.stem: path for path in sorted((folder if folder.is_dir() else package.parent / "kb").glob("*.yaml"))}


def find_recipe(source: object) -> Recipe | None:
    """The recipe at a path, or a shipped one by name when no file has that name. None for anything else."""
    if not isinstance(source, str | os.PathLike) or is_url(os.fspath(source)):
        return None
    path = Path(source)
    if path.suffix.lower() in SUFFIXES:
        return read_recipe(path)
    named = shipped().get(os.fspath(source).lower())
    return read_recipe(named) if named and not path.is_file() else None


def read_recipe(path: str | os.PathLike[str]) -> Recipe:
    path = Path(path).expanduser()
    if _is_export(path):
        raise RecipeError(f"{path} is an exported expert, not a recipe. To store it, run: import {path}")
    return _recipe(read_yaml(path), path)


def parse_recipe(text: str, origin: str = "recipe.yaml") -> Recipe:
    """A recipe from its text, as if that were in a file called `origin`. No file is opened."""
    return _recipe(parse_yaml(text, origin), Path(origin))


def _recipe(document: Typed, path: Path) -> Recipe:
    top = document.keys(_KEYS)
    columns = {name: column.keys(_COLUMN_KEYS) for name, column in top["columns"].items()}
    values = {name: _values(column["values"]) for name, column in columns.items()}
    language = Language()
    recipe = Recipe(
        table=_table(top["table"].text(), path.parent),
        name=top["name"].text() or path.stem,
        about=top["about"].text(),
        target=top["target"].texts(),
        ignore=top["ignore"].texts(),
        reading=_reading(top["reading"]),
        settings=_settings(top["settings"]),
        formulas=language.formulas(top["formulas"]),
        rules=language.rules(top["rules"]),
        types={name: own["type"].parsed(one_of(*TYPES)) for name, own in columns.items() if own["type"].text()},
        orders=_lists(columns, "order"),
        wording={name: words for name in columns if (words := _wording(columns[name], values[name])) != Wording()},
        values={name: tuple(label for label in own if label not in _also(own)) for name, own in values.items()},
        also={name: also for name, own in values.items() if (also := _also(own))},
        ask_if=language.ask_if(columns),
        raises=_lists(columns, "raises"),
        lowers=_lists(columns, "lowers"),
        origin=document.origin,
        lines=dict(document.lines(depth=4)),
    )
    if language.flaws:
        raise FindingsError(*recipe.findings(language.flaws))
    return recipe


def _lists(columns: Mapping[str, Keys], key: str) -> dict[str, tuple[str, ...]]:
    return {name: texts for name, column in columns.items() if (texts := column[key].texts())}


def _table(text: str, folder: Path) -> Path | str | None:
    if is_url(text):
        return text
    return folder / Path(text.replace("\\", "/")).expanduser() if text else None


def _is_export(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.readline(100).strip() == f"kind: {KIND}".encode()
    return False


def _reading(section: Typed) -> dict[str, Any]:
    reading: dict[str, Any] = {}
    for key, value in section.items():
        with value.naming_line():
            reading |= checked(Reading, {key: value.text(trim=False) or None})
    return reading


def _settings(section: Typed) -> dict[str, Any]:
    """The settings as typed. They are checked as they add up, since some cannot go together."""
    settings: dict[str, Any] = {}
    for key, value in section.items():
        if plain := value.plain():
            settings[key] = plain
            with value.naming_line():
                resolve(settings)
    return settings


def _values(section: Typed) -> dict[str, Keys]:
    """What is said of each value. A list says nothing of any, and a text alone is a meaning."""
    if section.is_list:
        return {label: section.blank.keys(_VALUE_KEYS) for label in section.texts()}
    return {
        label: said.keys(_VALUE_KEYS) if said.has_keys else said.blank.keys(_VALUE_KEYS) | {"meaning": said}
        for label, said in section.items()
    }


def _also(values: Mapping[str, Keys]) -> dict[str, str]:
    """Other spellings, each with its value."""
    also: dict[str, str] = {}
    for label, said in values.items():
        for spelling in (each for each in said["also"].texts() if each != label):
            if also.setdefault(spelling, label) != label:
                raise said["also"].fault(f"'{spelling}' is a spelling of '{also[spelling]}' already. Keep one.")
            if spelling in values and values[spelling]["also"].texts():
                raise said["also"].fault(f"'{spelling}' has other spellings itself. List them all under one value.")
    return also


def _wording(column: Keys, values: Mapping[str, Keys]) -> Wording:
    return Wording(
        question=column["question"].text(),
        unit=column["unit"].text(),
        cost=column["cost"].parsed(number(0, above=True)) if column["cost"].text() else 1.0,
        meanings={label: text for label, said in values.items() if (text := said["meaning"].text())},
        advice={label: text for label, said in values.items() if (text := said["advice"].text())},
    )
