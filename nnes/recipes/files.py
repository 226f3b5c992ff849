"""Recipes as YAML files: finding one, reading it, and writing a first one for a person to fill in."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from nnes.errors import RecipeError
from nnes.exchange.export import KIND
from nnes.files import Source, writing
from nnes.model.wording import Wording
from nnes.options import checked, number, one_of
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import resolve
from nnes.recipes.typed_yaml import Typed, read_yaml
from nnes.tables.reading import Reading
from nnes.urls import is_url, without_password

SUFFIXES = (".yaml", ".yml")
_KEYS = ("name", "about", "table", "target", "ignore", "reading", "settings", "columns")
_COLUMN_KEYS = ("question", "unit", "cost", "type", "order", "values")
_VALUE_KEYS = ("meaning", "advice")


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
    top = read_yaml(path).keys(_KEYS)
    columns = {name: column.keys(_COLUMN_KEYS) for name, column in top["columns"].items()}
    return Recipe(
        table=_table(top["table"].text(), path.parent),
        name=top["name"].text() or path.stem,
        about=top["about"].text(),
        target=top["target"].texts(),
        ignore=top["ignore"].texts(),
        reading=_reading(top["reading"]),
        types={
            name: column["type"].parsed(one_of("number", "category"))
            for name, column in columns.items()
            if column["type"].text()
        },
        orders={name: order for name, column in columns.items() if (order := column["order"].texts())},
        wording={name: wording for name, column in columns.items() if (wording := _wording(column)) != Wording()},
        settings=_settings(top["settings"]),
    )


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


def _wording(column: Mapping[str, Typed]) -> Wording:
    meanings, advice = {}, {}
    for label, said in column["values"].items():
        parts = said.keys(_VALUE_KEYS) if said.has_keys else {"meaning": said}
        meanings[label] = parts["meaning"].text()
        advice[label] = parts["advice"].text() if "advice" in parts else ""
    return Wording(
        question=column["question"].text(),
        unit=column["unit"].text(),
        cost=column["cost"].parsed(number(0, above=True)) if column["cost"].text() else 1.0,
        meanings={label: text for label, text in meanings.items() if text},
        advice={label: text for label, text in advice.items() if text},
    )


def write_recipe(
    recipe: Recipe,
    values: Mapping[str, Sequence[str]],
    path: str | os.PathLike[str],
    overwrite: bool = False,
    sources: Sequence[Source] = (),
) -> None:
    """Write all that the recipe says, with a blank for all that it could. `values` has each column's labels, if any."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise RecipeError(f"Cannot write a recipe to {path}. End its name with .yaml.")
    lines = [*_top_lines(recipe, Path(path).expanduser().parent), "", _COLUMNS_GUIDE, "columns:"]
    targets = recipe.target or tuple(values)[-1:]
    for name in dict.fromkeys([*values, *recipe.wording, *recipe.types, *recipe.orders]):
        lines.append(f"  {_scalar(name, key=True)}:")
        lines.extend(f"    {line}" for line in _column_lines(recipe, name, values.get(name, ()), name in targets))
    with writing(path, overwrite, sources) as draft:
        draft.write_text("".join(f"{line.rstrip()}\n" for line in lines), encoding="utf-8")


_COLUMNS_GUIDE = """\
# question: what the interview asks.  unit: shown beside a number.
# cost: how dear the fact is to find out, where 1 is usual.  type: number or category.
# order: the values from least to most, as in [low, medium, high].
# values: what each value means and, for a class, what to do about it."""


def _way_to(table: Path | str | None, folder: Path) -> str:
    """How a recipe in the folder names its table."""
    if not isinstance(table, Path):
        return without_password(table or "")
    try:
        return Path(os.path.relpath(table.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return table.resolve().as_posix()


def _top_lines(recipe: Recipe, folder: Path) -> Iterator[str]:
    yield "# A recipe for nnes. Fill in what helps and leave the rest blank, then run: nnes learn THIS_FILE"
    yield f"name: {_scalar(recipe.name)}"
    yield f"about: {_scalar(recipe.about)}"
    yield f"table: {_scalar(_way_to(recipe.table, folder))}"
    yield f"target: {_flow(recipe.target)}  # what to predict; the last column if empty"
    yield f"ignore: {_flow(recipe.ignore)}  # columns to leave out"
    yield "reading:  # separator, decimal, encoding, header, sheet or query, where the guess is wrong"
    yield from _option_lines(recipe.reading)
    yield "settings:  # such as effort: thorough"
    yield from _option_lines(recipe.settings)


def _option_lines(options: Mapping[str, Any]) -> Iterator[str]:
    return (f"  {key}: {_flow(value)}" for key, value in options.items() if value is not None)


def _column_lines(recipe: Recipe, name: str, labels: Sequence[str], is_target: bool) -> Iterator[str]:
    wording = recipe.wording.get(name, Wording())
    labels = list(dict.fromkeys([*labels, *wording.meanings, *wording.advice]))
    said = {
        "question": (_scalar(wording.question), not is_target),
        "unit": (_scalar(wording.unit), not labels),
        "cost": (f"{wording.cost:.12g}" if wording.cost != 1 else "", not is_target),
        "type": (recipe.types.get(name, ""), False),
        "order": (_flow(recipe.orders.get(name, "")), len(labels) > 2 and not is_target),
        "values": ("", bool(labels)),
    }
    yield from (f"{key}: {text}" for key, (text, offered) in said.items() if text or offered)
    for label in labels:
        key, meaning = _scalar(label, key=True), _scalar(wording.meanings.get(label, ""))
        if is_target or label in wording.advice:
            yield from (f"  {key}:", f"    meaning: {meaning}", f"    advice: {_scalar(wording.advice.get(label, ''))}")
        else:
            yield f"  {key}: {meaning}"


def _flow(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_scalar(str(key), key=True)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_scalar(str(item), key=True) for item in value) + "]"
    return _scalar(str(value))


def _scalar(text: str, key: bool = False) -> str:
    """Text as YAML, in quotes unless it is plainly safe. Only a value may be left out when blank."""
    if re.fullmatch(r"(?:\w|\.+/|\.\w)(?:[\w ./()&+-]*[\w.)])?", text) or not (text or key):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\xa0]", lambda odd: f"\\u{ord(odd[0]):04x}", quoted)
