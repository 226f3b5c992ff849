"""A recipe as YAML text, for a person to fill in or to edit."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnes.errors import RecipeError
from nnes.files import Source, writing
from nnes.model.rules.written import WrittenRule
from nnes.model.wording import Wording
from nnes.recipes.files import SUFFIXES
from nnes.recipes.recipe import Recipe
from nnes.urls import without_password


def write_recipe(
    recipe: Recipe,
    values: Mapping[str, Sequence[str]],
    path: str | os.PathLike[str],
    overwrite: bool = False,
    sources: Sequence[Source] = (),
    suggested: Sequence[WrittenRule] = (),
) -> None:
    """Write all that the recipe says, with a blank for all that it could. `values` has each column's labels, if any."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise RecipeError(f"Cannot write a recipe to {path}. End its name with .yaml.")
    listed = {name: (*values.get(name, ()), *recipe.values.get(name, ())) for name in {**values, **recipe.values}}
    text = recipe_text(replace(recipe, values=listed), Path(path).expanduser().parent, suggested)
    with writing(path, overwrite, sources) as draft:
        draft.write_text(text, encoding="utf-8")


def recipe_text(recipe: Recipe, folder: Path = Path(), suggested: Sequence[WrittenRule] = ()) -> str:
    """For a file in `folder`. The `suggested` rules are written as comments."""
    lines = [*_top_lines(recipe, folder), "", _COLUMNS_GUIDE, "columns:"]
    targets = recipe.target or tuple(recipe.values)[-1:]
    for name in recipe.columns:
        lines.append(f"  {_scalar(name, key=True)}:")
        lines.extend(f"    {line}" for line in _column_lines(recipe, name, name in targets))
    lines += ["", "formulas:  # such as power: volts * amps"]
    lines += [f"  {_scalar(name, key=True)}: {phrase(each.text)}" for name, each in (recipe.formulas or {}).items()]
    lines += ["", _RULES_GUIDE, "rules:", *(line for rule in recipe.rules or () for line in rule_lines(rule))]
    if suggested:
        lines += [_SUGGESTED_GUIDE, *(f"  # {line[2:]}" for rule in suggested for line in rule_lines(rule))]
    return "".join(f"{line.rstrip()}\n" for line in lines)


def rule_lines(rule: WrittenRule) -> Iterator[str]:
    yield f"  - if: {phrase(rule.condition.text)}"
    yield f"    then: {phrase(rule.conclusion.text)}"
    if rule.chance != 1:
        yield f"    chance: {rule.chance!r}"
    if rule.because:
        yield f"    because: {phrase(rule.because)}"


_RULES_GUIDE = """\
# A rule is written like this. With a chance, such as 0.7, it is weighed with the network; with none it is certain.
#   - if: gas_smell = yes and pressure > 2
#     then: fault = shut_down
#     because: Gas can ignite."""

_SUGGESTED_GUIDE = """\
  # The GA found these conditions. To adopt one as a rule, remove the "# " from each of its lines.
  # The network weighs them already, so a rule with a chance makes its class likelier still.
  # That can cost accuracy, so adopt only those that you know to be right."""

_COLUMNS_GUIDE = """\
# question: what the interview asks.  unit: shown beside a number.
# cost: how costly the fact is to find out, where 1 is usual.  type: number, category, text, list or date.
# order: the values from least to most, as in [low, medium, high].
# values: what each value means and, for a class, what to do about it.
# also: under a value, its other spellings, as in {also: [worn bearing, brg]}."""


def _way_to(table: Path | str | None, folder: Path) -> str:
    """How a recipe in the folder names its table."""
    if not isinstance(table, Path):
        return without_password(table or "")
    try:
        return Path(os.path.relpath(table.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on Windows, no relative path leads to another drive
        return table.resolve().as_posix()


def _top_lines(recipe: Recipe, folder: Path) -> Iterator[str]:
    yield "# A recipe for nnes. Fill in what helps, and leave the rest blank."
    yield "# To change the stored expert, run: nnes teach NAME THIS_FILE.  To start afresh: nnes learn THIS_FILE"
    yield f"name: {_scalar(recipe.name)}"
    yield f"about: {_scalar(recipe.about)}"
    yield f"table: {_scalar(_way_to(recipe.table, folder))}"
    yield f"target: {flow(recipe.target)}  # what to predict; the last column if empty"
    yield f"ignore: {flow(recipe.ignore)}  # columns to leave out"
    yield "reading:  # separator, decimal, encoding, header, sheet or query, where the guess is wrong"
    yield from _option_lines(recipe.reading)
    yield "settings:  # such as effort: thorough"
    yield from _option_lines(recipe.settings)


def _option_lines(options: Mapping[str, Any]) -> Iterator[str]:
    return (f"  {key}: {flow(value)}" for key, value in options.items() if value is not None)


def _column_lines(recipe: Recipe, name: str, is_target: bool) -> Iterator[str]:
    wording, also = recipe.wording.get(name, Wording()), recipe.also.get(name, {})
    labels = list(dict.fromkeys([*recipe.values.get(name, ()), *wording.meanings, *wording.advice, *also.values()]))
    kind = recipe.types.get(name, "")
    said = {
        "question": (_scalar(wording.question), not is_target),
        "unit": (_scalar(wording.unit), not labels and kind in ("", "number")),
        "cost": (f"{wording.cost:.12g}" if wording.cost != 1 else "", not is_target),
        "type": (kind, False),
        "order": (flow(recipe.orders.get(name, "")), len(labels) > 2 and kind != "list" and not is_target),
        "ask_if": (phrase(recipe.ask_if[name].text) if name in recipe.ask_if else "", False),
        "raises": (flow(recipe.raises.get(name, "")), False),
        "lowers": (flow(recipe.lowers.get(name, "")), False),
        "values": ("", bool(labels)),
    }
    yield from (f"{key}: {text}" for key, (text, offered) in said.items() if text or offered)
    for label in labels:
        yield from _value_lines(label, wording, [each for each in also if also[each] == label], is_target)


def _value_lines(label: str, wording: Wording, spellings: Sequence[str], is_class: bool) -> Iterator[str]:
    key, meaning = _scalar(label, key=True), _scalar(wording.meanings.get(label, ""))
    has_advice = is_class or label in wording.advice
    if not (has_advice or spellings):
        yield f"  {key}: {meaning}"
        return
    yield from (f"  {key}:", f"    meaning: {meaning}")
    if has_advice:
        yield f"    advice: {_scalar(wording.advice.get(label, ''))}"
    if spellings:
        yield f"    also: {flow(spellings)}"


def phrase(text: str) -> str:
    """A condition or a sentence as YAML. Alone after its key, it seldom needs quotes."""
    is_plain = re.fullmatch(r"[\w(][^:#]*", text) and text.isprintable() and text == text.strip()
    return text if is_plain else _scalar(text)


def flow(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_scalar(str(key), key=True)}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(_scalar(str(item), key=True) for item in value) + "]"
    return _scalar(str(value))


def _scalar(text: str, key: bool = False) -> str:
    """Text as YAML, in quotes unless it is plainly safe. Only a value may be left out when blank."""
    if re.fullmatch(r"(?:\w|\.+/|\.\w)(?:[\w ./()&+-]*[\w.)])?", text) or not (text or key):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff\xa0]", lambda odd: f"\\u{ord(odd[0]):04x}", quoted)
