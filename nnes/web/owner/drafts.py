"""An uploaded table on its way to being an expert: what the owner has chosen, and what nnes makes of it."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from starlette.datastructures import FormData

from nnes.errors import listing
from nnes.model.columns import Column, plain
from nnes.model.kinds.compound import Compound
from nnes.model.targets import Target
from nnes.operations.inspecting import Finding, Inspection
from nnes.web.owner.context import READING, filled, text, texts
from nnes.web.owner.files import Held

SETTINGS = ("effort", "task", "group", "order_by", "split", "recall", "horizon")
KINDS = ("number", "category", "text", "list", "date")
MOST_LISTED = 300  # columns; any others are used as nnes reads them


class Row(NamedTuple):
    """A column, as the form lists it."""

    name: str
    is_target: bool
    ticked: bool
    kind: str  # as nnes reads it
    words: str


@dataclass(frozen=True)
class Draft:
    table: Held
    name: str
    target: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    types: dict[str, str] = field(default_factory=dict)
    reading: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    inspection: Inspection | None = None  # None while the table cannot be read

    @property
    def source(self) -> Any:
        return self.table.path

    @property
    def options(self) -> dict[str, Any]:
        """As `nnes.learn` takes them."""
        roles = {"name": self.name, "target": self.target, "ignore": self.ignore, "types": self.types}
        return roles | self.reading | self.settings

    def as_chosen(self, form: FormData) -> "Draft":
        """Reading the table another way may give other columns, so the choices among the old ones go."""
        name, reading = text(form, "name") or self.name, filled(form, READING)
        if reading != self.reading:
            return replace(self, name=name, reading=reading, target=(), ignore=(), types={}, settings={})
        target, used = tuple(filter(None, texts(form, "target"))), set(texts(form, "use"))
        offered = [column for column in texts(form, "offered") if column not in target]
        types = {column: kind for column in texts(form, "column") if (kind := text(form, f"kind {column}"))}
        ignore = tuple(column for column in offered if column not in used)
        settings = filled(form, SETTINGS) | ({"known": known} if (known := texts(form, "known")) else {})
        return replace(self, name=name, target=target, ignore=ignore, types=types, settings=settings)

    @property
    def targets(self) -> tuple[str, ...]:
        """Those that would be learned; by default, the last column."""
        assert self.inspection
        return self.target or self.inspection.recipe.target or (self.inspection.findings[-1].name,)

    @property
    def rows(self) -> list[Row]:
        assert self.inspection
        targets = self.targets
        return [
            Row(each.name, each.name in targets, each.name not in self.ignore, _kind(each), _words(each))
            for each in self.inspection.findings[:MOST_LISTED]
        ]


def _kind(finding: Finding) -> str:
    if isinstance(finding.column, Target):
        return "number" if finding.column.is_number else "category"
    return getattr(finding.column, "kind", "")


def _words(finding: Finding) -> str:
    column = finding.column
    if finding.role:
        return finding.role
    if column is None:
        return f"Set aside: {finding.set_aside}" * bool(finding.set_aside)
    return "; ".join(filter(None, [_values(column), f"{finding.blanks:,} blank" * bool(finding.blanks)]))


def _values(column: Column) -> str:
    if isinstance(column, Compound):
        return column.summary
    if column.is_number:
        return f"{plain(column.low)} to {plain(column.high)}"
    return listing(filter(None, column.labels), most=5)
