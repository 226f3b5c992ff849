"""Get cases ready for training: from a table, whose roles and types must be found, or from typed columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError, listing
from nnes.learning import roles
from nnes.learning.cases import Typed, TypedCases, Verbatim, as_series
from nnes.learning.datasets import build_dataset, with_labels
from nnes.learning.kinds.compounds import expanded
from nnes.learning.leaks import leak_notes
from nnes.learning.screening import CONSTANT, SUBJECT_KINDS, Parsed, identifying, parsed_if_possible, subjects_of
from nnes.learning.timeline import Timeline, find_timeline
from nnes.model.columns import Attribute
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import resolve
from nnes.tables.categories import Categories, categorise
from nnes.tables.table import Table
from nnes.training.dataset import Dataset

FEWEST_CASES = 4


@dataclass(frozen=True, eq=False)
class Prepared:
    table: Table  # the solved rows
    dataset: Dataset
    ignored: dict[str, str]  # column to reason
    notes: tuple[str, ...]
    recipe: Recipe
    subject: str | None  # the column that says whom each case is about, where subjects have several
    timeline: Timeline | None  # when each case happened, where a column says
    given: Sequence[Typed]  # the attributes as the table had them, before any blank was imputed

    def typed_cases(self) -> TypedCases:
        aside = {name: self.table.column(name) for name in self.ignored}
        columns, cells = tuple(column for column, _ in self._typed), np.array([row for _, row in self._typed], float)
        return TypedCases(columns, cells, aside, self.table.take([]))

    def stored_table(self) -> Table:
        """The table with its attributes and targets in one spelling, whatever the file's was."""
        return Table(self.table.frame.with_columns(as_series(column, row) for column, row in self._typed))

    @property
    def _typed(self) -> list[Typed]:
        return [*self.given, *zip(self.dataset.targets, self.dataset.truth, strict=True)]


def prepare(source: Table | TypedCases, recipe: Recipe) -> Prepared:
    """Typed cases keep their columns' roles, types and conventions, whatever the recipe says of those."""
    return _from_typed(source, recipe) if isinstance(source, TypedCases) else _from_table(source, recipe)


def _from_table(table: Table, recipe: Recipe) -> Prepared:
    table, joined, joining_notes = roles.with_lists_joined(table, recipe)
    recipe, settings = roles.with_exact_names(recipe, table), resolve(recipe.settings)
    solved, answers, notes = roles.solved_rows(table, recipe, settings.task)
    _check_enough_cases(table.origin, solved.rows, recipe.target)
    targets = [roles.as_typed(solved, column, recipe) for column in answers]
    roles.check_targets(targets)
    found = roles.attribute_columns(solved, recipe, settings, targets, joined)
    notes = [*table.notes, *joining_notes, *notes, *found.notes, *(note for each in answers for note in each.notes)]
    return _assemble(solved, [*found.attributes, *targets], found.ignored, found.identifiers, notes, recipe)


def _from_typed(cases: TypedCases, recipe: Recipe) -> Prepared:
    table, typed, notes = cases.table(), list(cases), list[str]()
    _check_enough_cases(table.origin, len(cases), (target.name for target in cases.targets))
    for index, column in enumerate(cases.columns):
        # A fold may lack some labels, and teaching may have added several spellings of one.
        if column.labels and not isinstance(column, Verbatim):
            found, ordered = categorise(table, column.name), isinstance(column, Attribute) and column.ordered
            typed[index] = with_labels(column, found, column.labels if ordered else None)
            notes += found.notes
    roles.check_targets((column, row) for column, row in typed if isinstance(column, Target))
    constant = {column.name: CONSTANT for column, row in typed if (row == row[0]).all()}
    marks = [each.name for each in cases.columns if isinstance(each, Verbatim) and each.source.kind in SUBJECT_KINDS]
    plain = [(column, row) for column, row in typed if not isinstance(column, Verbatim)]
    identifiers = identifying([], parsed_if_possible(table, [*cases.aside, *marks]), plain)
    varying = [(column, row) for column, row in typed if column.name not in constant]
    return _assemble(table, varying, dict.fromkeys(cases.aside, "as asked") | constant, identifiers, notes, recipe)


def _assemble(
    table: Table,
    typed: Sequence[Typed],
    ignored: Mapping[str, str],
    identifiers: Sequence[Parsed],
    notes: Sequence[str],
    recipe: Recipe,
) -> Prepared:
    (subject, subjects), settings = subjects_of(identifiers), resolve(recipe.settings)
    unused = [each for each in identifiers if isinstance(each, Categories) and each.name in ignored]
    people = [label for each in unused for label in each.labels]
    features = expanded(typed, subjects, _groups(table, settings.group), settings.seed, recipe.written.words(), people)
    ignored, notes = {**ignored, **features.ignored}, [*notes, *features.notes]
    ignored = {name: ignored[name] for name in table.names if name in ignored}
    roles.check_some_attribute(table.origin, [column for column, _ in features.typed], ignored)
    dataset = build_dataset(features.typed, subjects)
    given = [(column, row) for column, row in typed if isinstance(column, Attribute) and column.name not in ignored]
    timeline = find_timeline(table, tuple(target.name for target in dataset.targets))
    notes = tuple(dict.fromkeys([*notes, *leak_notes(dataset, recipe, timeline)]))
    return Prepared(table, dataset, ignored, notes, recipe, subject, timeline, given)


def _groups(table: Table, group: str | None) -> Array | None:
    return categorise(table, roles.column_named(table, group)).codes if group else None


def _check_enough_cases(origin: str, count: int, targets: Iterable[str]) -> None:
    if count < FEWEST_CASES:
        raise TableError(
            f"{origin} has too few cases: {count} with a {listing(targets)}. Learning needs at least {FEWEST_CASES}."
        )
