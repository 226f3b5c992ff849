"""What learning would make of a table, before anything is learned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from nnes.cells import spell
from nnes.errors import Error
from nnes.forecasting.detection import is_series
from nnes.forecasting.source import read_source
from nnes.learning.preparation import prepare
from nnes.learning.sources import gather
from nnes.model.columns import Column
from nnes.model.kinds.compound import column_of
from nnes.recipes.recipe import Recipe
from nnes.tables.table import Table

FIRST_ROWS = 5


class Finding(NamedTuple):
    """What became of one of the table's columns."""

    name: str
    column: Column | None  # as it would be learned; None if it is set aside, or if learning would be refused
    set_aside: str  # the reason
    blanks: int
    role: str = ""  # in a series, for a column that is not learned from


@dataclass(frozen=True)
class Inspection:
    rows: int
    first_rows: list[list[str]]
    findings: list[Finding]
    recipe: Recipe  # with the target that would be learned
    notes: tuple[str, ...]
    problem: str = ""  # why learning would be refused, though the table can be read
    step: str = ""  # between readings, such as "day", where the table is a series


def inspect_table(source: Any, **options: Any) -> Inspection:
    """The keywords are those of `nnes.learn`. Only a table that cannot be read raises an error."""
    table, recipe = gather(source, **options)
    first_rows = [list(map(spell, row)) for row in table.frame.head(FIRST_ROWS).rows()]
    findings = [Finding(name, None, "", table.column(name).null_count()) for name in table.names]
    unread = Inspection(table.rows, first_rows, findings, recipe, table.notes)
    try:
        return (_as_series if is_series(table, recipe) else _as_cases)(unread, table)
    except Error as error:
        return replace(unread, problem=str(error))


def _as_cases(unread: Inspection, table: Table) -> Inspection:
    prepared = prepare(table, unread.recipe)
    columns = [*map(column_of, prepared.dataset.attributes), *prepared.dataset.targets]
    findings = _found(unread.findings, columns, prepared.ignored)
    return replace(unread, findings=findings, recipe=prepared.recipe, notes=prepared.notes)


def _as_series(unread: Inspection, table: Table) -> Inspection:
    source = read_source(table, unread.recipe)
    roles = {source.series.group: "Names the series", source.series.time: "The time"}
    found = _found(unread.findings, source.columns, source.ignored)
    findings = [each._replace(role=roles.get(each.name, "")) for each in found]
    step = source.series.clock.span(1).removeprefix("1 ")
    return replace(unread, findings=findings, recipe=source.recipe, notes=tuple(source.notes), step=step)


def _found(findings: list[Finding], columns: Iterable[Column], ignored: Mapping[str, str]) -> list[Finding]:
    by_name = {column.name: column for column in columns}
    return [each._replace(column=by_name.get(each.name), set_aside=ignored.get(each.name, "")) for each in findings]
