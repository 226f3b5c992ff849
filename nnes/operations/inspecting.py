"""What learning would make of a table, before anything is learned."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from nnes.cells import spell
from nnes.errors import Error
from nnes.learning.preparation import prepare
from nnes.learning.sources import gather
from nnes.model.columns import Column
from nnes.model.kinds.compound import column_of
from nnes.recipes.recipe import Recipe

FIRST_ROWS = 5


class Finding(NamedTuple):
    """What became of one of the table's columns."""

    name: str
    column: Column | None  # as it would be learned; None if it is set aside, or if learning would be refused
    set_aside: str  # the reason
    blanks: int


@dataclass(frozen=True)
class Inspection:
    rows: int
    first_rows: list[list[str]]
    findings: list[Finding]
    recipe: Recipe  # with the target that would be learned
    notes: tuple[str, ...]
    problem: str = ""  # why learning would be refused, though the table can be read


def inspect_table(source: Any, **options: Any) -> Inspection:
    """The keywords are those of `nnes.learn`. Only a table that cannot be read raises an error."""
    table, recipe = gather(source, **options)
    first_rows = [list(map(spell, row)) for row in table.frame.head(FIRST_ROWS).rows()]
    findings = [Finding(name, None, "", table.column(name).null_count()) for name in table.names]
    try:
        prepared = prepare(table, recipe)
    except Error as error:
        return Inspection(table.rows, first_rows, findings, recipe, table.notes, str(error))
    learned = [*map(column_of, prepared.dataset.attributes), *prepared.dataset.targets]
    columns: dict[str, Column] = {column.name: column for column in learned}
    findings = [
        each._replace(column=columns.get(each.name), set_aside=prepared.ignored.get(each.name, "")) for each in findings
    ]
    return Inspection(table.rows, first_rows, findings, prepared.recipe, prepared.notes)
