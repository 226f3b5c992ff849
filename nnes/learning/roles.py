"""Column roles: which of a table's columns are targets, which are attributes, and why the rest are set aside."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.cells import Labels
from nnes.errors import TableError, UsageError, choices, listing
from nnes.learning.cases import Typed, verbatim
from nnes.learning.codes import is_coded_attribute, why_classes
from nnes.learning.datasets import with_labels
from nnes.learning.extremes import extreme_notes, without_stand_ins
from nnes.learning.kinds.compounds import recognised
from nnes.learning.kinds.evidence import Candidate
from nnes.learning.kinds.spread import spread_lists
from nnes.learning.screening import (
    CONSTANT,
    IDENTIFIES_SUBJECT,
    MOST_VALUES,
    SUBJECT_KINDS,
    Parsed,
    cells_of,
    has_rare_blanks,
    identifying,
    is_constant,
    parsed_if_possible,
    why_useless,
)
from nnes.model.columns import BLANK, LARGEST, Attribute, Column
from nnes.model.facts import with_joined
from nnes.model.kinds.compound import Compound
from nnes.model.kinds.registry import TYPES
from nnes.model.targets import Target
from nnes.recipes.names import with_matched_names
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings
from nnes.tables.categories import GAP, Categories, categorise
from nnes.tables.columns import Numbers, type_column
from nnes.tables.table import Table


class Roles(NamedTuple):
    attributes: list[Typed]  # in the table's order
    ignored: dict[str, str]  # the reason for setting each other column aside
    identifiers: list[Parsed]  # the columns that identify subjects
    notes: list[str]


def with_lists_joined(table: Table, recipe: Recipe) -> tuple[Table, dict[str, Compound], list[str]]:
    """The table with one column for each list that was spread over several; those lists by name; and notes."""
    names = Labels(table.names)
    given = [*(recipe.target or table.names[-1:]), *recipe.ignore, *recipe.types, *recipe.orders, *recipe.wording]
    given += [str(recipe.settings.get(role)) for role in ("group", "order_by")]
    taken = {table.names[index] for name in given if (index := names.find(name)) is not None}
    lists: dict[str, Compound] = {each.name: each for each in spread_lists(table, taken, recipe.types)}
    notes = [f"Read {each.spread[0]} to {each.spread[-1]} as one list, {name}." for name, each in lists.items()]
    return with_joined(table, list(lists.values())), lists, notes


def column_named(table: Table, name: str) -> str:
    """A column's own name, from the user's spelling of it."""
    index = Labels(table.names).find(name)
    if index is None:
        raise UsageError(f"{table.origin} has no column '{name}'. {choices(name, table.names)}")
    return table.names[index]


def with_exact_names(recipe: Recipe, table: Table) -> Recipe:
    """The recipe with its columns spelt as in the table. The default target is the last column that is not ignored."""
    names = set(table.names)

    def exact(given: Iterable[str]) -> list[str]:
        return [name if name in names else column_named(table, name) for name in given]

    for name, kind in recipe.types.items():
        if kind not in TYPES:
            raise UsageError(f"The type of '{name}' cannot be '{kind}'. {choices(str(kind), TYPES)}")
    ignore = tuple(exact(recipe.ignore))
    kept = tuple(name for name in table.names if name not in ignore)
    target = tuple(dict.fromkeys(exact(recipe.target))) or kept[-1:]
    if not target or set(target) & set(ignore):
        raise UsageError(f"The target cannot be ignored: {listing(target or ignore)}.")
    return replace(with_matched_names(recipe, table.names, table.origin), target=target, ignore=ignore)


def solved_rows(table: Table, recipe: Recipe, task: str | None) -> tuple[Table, list[Parsed], list[str]]:
    """The rows that have every target, the targets' columns in those rows, and a note on any other rows."""
    columns = [target_column(table, name, recipe.types.get(name), task) for name in recipe.target]
    unsolved = np.asarray(np.isnan([cells_of(column) for column in columns]).any(axis=0))
    if not (count := int(unsolved.sum())):
        return table, columns, extreme_notes(table, columns)
    solved = table.take(~unsolved)
    columns = [_in_rows(column, ~unsolved, solved) for column in columns]
    note = f"Left out {count:,} row{'s' * (count > 1)} with a blank target, from {table.place(int(unsolved.argmax()))}."
    return solved, columns, [note, *extreme_notes(solved, columns)]


def _in_rows(column: Parsed, kept: Array, solved: Table) -> Parsed:
    if isinstance(column, Numbers):
        return replace(column, values=column.values[kept])
    return replace(categorise(solved, column.name), notes=column.notes)


def target_column(table: Table, name: str, kind: str | None, task: str | None) -> Parsed:
    kind = {"class": "category", "value": "number", None: kind}[task]
    if kind not in (None, "number", "category"):
        raise UsageError(f"{name} is the target, so it must be a number or a category, not a {kind}.")
    column = type_column(table, name, kind)
    if isinstance(column, Categories):
        return column
    readings = without_stand_ins(table, column)
    if kind is not None or not (reason := why_classes(table, readings)):
        return readings
    # Among classes, 99 may well be "other". A negative stand-in is still no answer.
    unsolved = np.isnan(readings.values) & ~(column.values > 0)
    classes = categorise(table, name)
    notes = readings.notes if (column.values[unsolved] < 0).any() else classes.notes
    note = f"{name} {reason}, so they are classes. For a quantity: `task='value'`."
    return replace(classes, codes=np.where(unsolved, GAP, classes.codes), notes=(*notes, note))


def attribute_columns(
    table: Table, recipe: Recipe, settings: Settings, targets: Sequence[Typed], joined: Mapping[str, Compound]
) -> Roles:
    """Each column is read as numbers or categories, and then offered to the other kinds. `joined` are known already."""
    ignored = _ignored_on_request(table, recipe, settings)
    settled = {*ignored, *recipe.target, *joined}
    candidates = [name for name in table.names if name not in settled]
    columns: list[Parsed] = []
    aside = parsed_if_possible(table, [name for name in ignored if name not in recipe.target])
    for name in candidates:
        kind = "category" if name in recipe.orders else recipe.types.get(name)
        column = _attribute_column(table, name, kind)
        # A column whose type is given is kept. So is a lone column of 1, 2, 3..., which is the x of a curve.
        wanted = kind is not None or (len(candidates) + len(joined) == 1 and isinstance(column, Numbers))
        reason = CONSTANT if is_constant(column, targets) else None if wanted else why_useless(column)
        if reason:
            ignored[name] = reason
        (aside if reason else columns).append(column)
    kept = {*recipe.types, *recipe.orders}.difference(ignored)
    identifiers = [column for column in identifying(columns, aside, targets) if column.name not in kept]
    ignored = {column.name: IDENTIFIES_SUBJECT for column in identifiers} | ignored
    offered = [
        column for column in (*columns, *aside) if column.name not in settled and ignored.get(column.name) != CONSTANT
    ]
    compounds = {name: column for name, column in joined.items() if name not in ignored}
    compounds |= _compounds(table, offered, ignored, recipe, targets)
    plain = [each for each in columns if each.name not in ignored and each.name not in compounds]
    plain = _with_notes(table, plain, targets)
    typed = {column.name: as_typed(table, column, recipe) for column in plain}
    typed |= {name: verbatim(column, table.column(name)) for name, column in compounds.items()}
    return Roles(
        [typed[name] for name in table.names if name in typed],
        {name: reason for name, reason in ignored.items() if name not in compounds},
        # A title is text, and a birthday a date, and each still marks a subject. A combination of items is nobody.
        [each for each in identifiers if each.name not in compounds or compounds[each.name].kind in SUBJECT_KINDS],
        [note for column in plain for note in column.notes],
    )


def _compounds(
    table: Table, offered: Sequence[Parsed], ignored: Mapping[str, str], recipe: Recipe, targets: Sequence[Typed]
) -> dict[str, Compound]:
    found = {}
    for place, parsed in enumerate(offered):
        name, others = parsed.name, [*offered[:place], *offered[place + 1 :]]
        candidate = Candidate(table, name, parsed, recipe.types.get(name), ignored.get(name), targets, others)
        if name not in recipe.orders and (column := recognised(candidate)):
            found[name] = column
    return found


def _attribute_column(table: Table, name: str, kind: str | None) -> Parsed:
    column = type_column(table, name, kind if kind in (None, "number") else "category")
    if isinstance(column, Categories):
        return column
    if kind is None and is_coded_attribute(column):
        codes = categorise(table, name)
        note = f"Read '{name}' as categories, going by its name. If not, give `types={ {name: 'number'}!r}`."
        return replace(codes, notes=(*codes.notes, note))
    return without_stand_ins(table, column)


def _with_notes(table: Table, columns: Sequence[Parsed], targets: Sequence[Typed]) -> list[Parsed]:
    """The last column also carries the notes that are about several, so that a wide table gets one of each."""
    notes = extreme_notes(table, columns)
    if rare := [column.name for column in columns if has_rare_blanks(column, targets)]:
        notes.append(f"The gaps in {listing(rare, 5)} are too few to learn from, so they count as unknown.")
    return [*columns[:-1], *(replace(last, notes=(*last.notes, *notes)) for last in columns[-1:])]


def _ignored_on_request(table: Table, recipe: Recipe, settings: Settings) -> dict[str, str]:
    """A new case is of a new group. It has a time, though, so the column that orders the rows is like any other."""
    groups = {column_named(table, settings.group)} if settings.group else set()
    return dict.fromkeys(groups - {*recipe.types, *recipe.target}, "it groups the rows") | dict.fromkeys(
        recipe.ignore, "as asked"
    )


def as_typed(table: Table, parsed: Parsed, recipe: Recipe) -> Typed:
    """A parsed column in its role. Here a column takes on the conventions that its cells were written with."""
    name, order = parsed.name, None if parsed.name in recipe.target else recipe.orders.get(parsed.name)
    column = Target(name) if name in recipe.target else Attribute(name, ordered=bool(order))
    if isinstance(parsed, Categories):
        return with_labels(column, parsed, order)
    if abs(parsed.values[row := int(np.nanargmax(abs(parsed.values)))]) > LARGEST:
        raise TableError(
            f"{table.origin}, {table.place(row)}: {name} is {parsed.values[row]:g}, and numbers go up to "
            f"{LARGEST:g}. Correct the cell, or empty it."
        )
    gaps = np.isnan(parsed.values)  # without any, a large table is spared a copy
    return replace(column, notation=parsed.notation), np.where(
        gaps, BLANK, parsed.values
    ) if gaps.any() else parsed.values


def check_targets(targets: Iterable[Typed]) -> None:
    for target, truth in targets:
        name, what = target.name, "class" if target.labels else "value"
        if (truth == truth[0]).all():
            raise TableError(
                f"Every case has the same {what} of {name}, so there is nothing to learn. Check `target=`."
            )
        if len(target.labels) > min(MOST_VALUES, max(20, 0.8 * len(truth))):
            raise TableError(
                f"{name} has {len(target.labels):,} classes in {len(truth):,} cases; classes must repeat, and number "
                f"at most {MOST_VALUES:,}. Check `target=`, or use `task='value'` for a quantity."
            )


def check_some_attribute(origin: str, columns: Sequence[Column], ignored: Mapping[str, str]) -> None:
    if all(isinstance(column, Target) for column in columns):
        targets = listing(column.name for column in columns)
        reasons = listing(f"{name} ({reason})" for name, reason in ignored.items()) or "none"
        raise TableError(f"{origin} has no attribute to learn {targets} from. Set aside: {reasons}.")
