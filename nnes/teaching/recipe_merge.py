"""An expert's own recipe, updated by a taught one. What the taught one leaves out stays as it was."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from nnes.cells import Labels
from nnes.errors import listing
from nnes.expert import Expert
from nnes.model.wording import Wording
from nnes.recipes.from_expert import for_teaching, recipe_of
from nnes.recipes.names import mentioned, with_matched_names
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import as_given


def merged_recipe(expert: Expert, given: Recipe) -> Recipe:
    own, given = for_teaching(expert), _matched(expert, given)
    listed = given.columns
    by_column: dict[str, Any] = {
        key: {name: said for name, said in getattr(own, key).items() if name not in listed} | dict(getattr(given, key))
        for key in ("ask_if", "raises", "lowers")
    }
    merged = replace(
        own,
        about=given.about or own.about,
        rules=given.rules,
        formulas=given.formulas,
        types=given.types,
        orders=given.orders,
        wording={**own.wording, **{name: _wording(expert.words(name), given, name) for name in given.wording}},
        values=_values(own, given),
        also={name: _also(own, given, name) for name in {**own.also, **given.also}},
        origin=given.origin,
        lines=given.lines,
        **by_column,
    )
    return _without_idle_facts(expert, merged, listed)


def _matched(expert: Expert, given: Recipe) -> Recipe:
    """With the expert's spelling of each column, and with its rules and formulas if they are left out."""
    written = expert.written
    rules = written.rules if given.rules is None else given.rules
    given = replace(given, rules=rules, formulas=written.formulas if given.formulas is None else given.formulas)
    names = list(dict.fromkeys([*expert.record.columns, *(each.name for each in expert.attributes), *expert.wording]))
    if not expert.has_network:  # any other column is a new declared fact
        finder = Labels(names)
        names += [name for name in given.columns if finder.find(name) is None]
    return with_matched_names(given, names, expert.name or "The expert")


def _unlisted(by_value: Mapping[str, str], given: Recipe, name: str) -> dict[str, str]:
    listed = Labels([*given.values.get(name, ()), *given.also.get(name, ())])
    return {label: text for label, text in by_value.items() if listed.find(label) is None}


def _wording(old: Wording, given: Recipe, name: str) -> Wording:
    """A value that the recipe does not list keeps its meaning and its advice."""
    new = given.wording[name]
    if not (new.question or new.unit or new.cost != 1) and name in given.values and not _is_whole(given, name):
        new = replace(new, question=old.question, unit=old.unit, cost=old.cost)
    meanings, advice = _unlisted(old.meanings, given, name), _unlisted(old.advice, given, name)
    return replace(new, meanings={**meanings, **new.meanings}, advice={**advice, **new.advice})


def _is_whole(given: Recipe, name: str) -> bool:
    """Whether a blank question is meant, since its key is there or the recipe was not typed."""
    return not given.lines or ("columns", name, "question") in given.lines


def _also(own: Recipe, given: Recipe, name: str) -> dict[str, str]:
    """A spelling stays unless the recipe gives it to another value, or lists it as a value itself."""
    new = given.also.get(name, {})
    kept = _unlisted(own.also.get(name, {}), given, name)
    return {spelling: new.get(label, label) for spelling, label in kept.items()} | dict(new)


def _values(own: Recipe, given: Recipe) -> dict[str, tuple[str, ...]]:
    """A declared value goes once the recipe lists the column's values without it, and no rule names it."""
    values = dict(own.values)
    for name, labels in given.values.items():
        listed = Labels([*labels, *given.also.get(name, ())])
        still = mentioned(given, values.get(name, ())) if labels else values.get(name, ())
        values[name] = (*labels, *(label for label in still if listed.find(label) is None))
    return values


def _without_idle_facts(expert: Expert, recipe: Recipe, listed: list[str]) -> Recipe:
    """A declared fact goes once nothing names it, unless the cases hold it."""
    held = expert.record.columns if expert.record.rows else ()
    gone = set(recipe.declared).difference(held, listed, mentioned(recipe, recipe.declared))
    by_column: dict[str, Any] = {
        key: {name: said for name, said in getattr(recipe, key).items() if name not in gone}
        for key in ("declared", "wording", "values", "also")
    }
    return replace(recipe, **by_column)


def untaken_notes(expert: Expert, given: Recipe) -> Iterator[str]:
    """What the recipe says that only learning from a table can act on."""
    own, given = recipe_of(expert), _matched(expert, given)
    learned, ignored, targets = set(own.values) - set(own.declared), Labels(own.ignore), Labels(own.target)
    columns = Labels(expert.record.columns)
    differing = {
        "target": [name for name in given.target if targets.find(name) is None],
        "ignore": [name for name in given.ignore if ignored.find(name) is None and columns.find(name) is not None],
        "settings": [
            key for key, value in as_given(given.settings).items() if expert.record.settings.get(key) != value
        ],
        "type": [name for name, kind in given.types.items() if name in learned and own.types[name] != kind],
        "order": [name for name, order in given.orders.items() if name in learned and not _is_order(own, name, order)],
    }
    if not expert.has_network:
        differing = {"target": differing["target"], "table": [str(given.table)] * bool(given.table)}
    if said := [f"{key} ({listing(names, most=5)})" for key, names in differing.items() if names]:
        yield f"Teaching does not take the recipe's {listing(said)}. For that: learn {given.origin or 'the recipe'}"


def _is_order(own: Recipe, name: str, order: tuple[str, ...]) -> bool:
    ranks = [Labels(order).find(label) for label in own.orders.get(name, ())]
    return bool(ranks) and None not in ranks and ranks == sorted(ranks, key=lambda rank: rank or 0)
