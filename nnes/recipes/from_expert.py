"""The recipe that an expert stands for."""

from dataclasses import replace
from pathlib import Path

from nnes.forecaster import Forecaster
from nnes.model.columns import Attribute, Column, is_withheld
from nnes.model.model import Model
from nnes.recipes.recipe import Recipe


def recipe_of(expert: Model) -> Recipe:
    """Learning from it, with the expert's cases as its table, gives the same expert."""
    record, written = expert.record, expert.written
    given = expert.history_columns if isinstance(expert, Forecaster) else expert.attributes
    asked = [
        each for each in given if isinstance(each, Attribute) and each.origin != "formula" and not is_withheld(each)
    ]
    lags = {each.name for each in expert.attributes}.difference(each.name for each in given)  # worded by their columns
    columns: list[Column] = [*asked, *expert.targets]
    first_table = record.origin.split(" + ")[0]
    return Recipe(
        table=Path(first_table) if expert.has_network and Path(first_table).suffix else None,
        name=expert.name,
        about=expert.about,
        target=tuple(each.name for each in expert.targets),
        ignore=(*record.ignored, *record.guidance.get("aside", ())) if expert.has_network else (),
        settings=record.given,
        rules=written.rules,
        formulas=written.formulas,
        types={each.name: _type(each) for each in columns},
        orders={each.name: _values(each) for each in asked if each.ordered},
        wording={name: words for name, words in expert.wording.items() if name not in lags},
        values={each.name: _values(each) for each in columns},
        also={each.name: dict(each.also) for each in columns if each.also},
        ask_if=written.ask_if,
        raises={name: tuple(each) for name, each in record.guidance.get("raises", {}).items()},
        lowers={name: tuple(each) for name, each in record.guidance.get("lowers", {}).items()},
        declared={each.name: each for each in asked if each.origin == "declared"},
    )


def for_teaching(expert: Model) -> Recipe:
    """For learning again from typed cases, which hold their own roles, types and values."""
    own = recipe_of(expert)
    classes = expert.written.without_cases if expert.has_network else {name: own.values[name] for name in own.target}
    return replace(own, table=None, ignore=(), types={}, orders={}, values=classes)


def _type(column: Column) -> str:
    return column.kind if isinstance(column, Attribute) else "number" if column.is_number else "category"


def _values(column: Column) -> tuple[str, ...]:
    return tuple(label for label in column.labels if label)
