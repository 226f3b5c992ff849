"""Finding, reading and adding one version of an expert, inside a transaction."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, select

from nnes.errors import KnowledgeError, UsageError, choices, listing
from nnes.exchange.case_lines import CaseLines
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError, require
from nnes.expert import Expert
from nnes.knowledge.cases import cases_checksum, heading_of, store_cases
from nnes.knowledge.rows import Cells, checksum, from_cells, insert_cells, select_cells, to_cells
from nnes.knowledge.schema import experts, versions

LONGEST_NAME = 100


@dataclass(frozen=True, eq=False)
class Draft:
    """A version ready to be written. It is made before the writer's turn, so that the turn is short."""

    cells: Cells
    cases: CaseLines | None
    heading: dict[str, str]  # its row of `versions`

    @classmethod
    def of(cls, expert: Expert) -> "Draft":
        try:
            cells = to_cells(take_apart(expert))
        except FormatError as flaw:
            raise KnowledgeError(f"This expert cannot be stored: {flaw}.") from None
        cases = CaseLines.of(expert.cases, expert) if expert.cases else None
        digest = cases_checksum(heading_of(cases), cases.lines) if cases else ""
        heading = {"about": expert.about, "cases_checksum": digest}
        return cls(cells, cases, heading | {"checksum": checksum(cells, *heading.values())})


def check_name(name: str) -> None:
    legal = isinstance(name, str) and _printable(name) and name == name.strip() and "@" not in name
    if not legal or not 0 < len(name) <= LONGEST_NAME or name.startswith("-"):
        raise UsageError(
            f"An expert cannot be called {name!r}. Give it a name of up to {LONGEST_NAME} characters, "
            "with no @, and no dash or space in front."
        )


def _printable(name: str) -> bool:
    """Python calls the two joiners unprintable, but Persian and Indic words are spelt with them."""
    return name.replace("\u200c", "").replace("\u200d", "").isprintable()


def names(connection: Connection) -> list[str]:
    return sorted(connection.scalars(select(experts.c.expert)))


def entry(connection: Connection, name: str) -> Row[Any] | None:
    """An expert's row, with the numbers of its current and latest versions."""
    return connection.execute(select(experts).filter_by(expert=name)).first()


def update_entry(connection: Connection, name: str, **changes: Any) -> None:
    connection.execute(experts.update().filter_by(expert=name).values(changes))


def find(connection: Connection, reference: str) -> Row[Any]:
    """The row of the version that `iris` or `iris@3` means."""
    name, at, number = reference.partition("@")
    if at and not (number.isdecimal() and len(number) < 10):
        raise UsageError(f"'{reference}' names no version. Write a number after the @, as in {name}@1.")
    if not (found := _printable(name) and entry(connection, name)):
        known = names(connection)
        advice = choices(name, known) if known else "The knowledge base is empty; add one with `learn`."
        raise KnowledgeError(f"There is no expert '{name}'. {advice}")
    version = int(number) if at else found.current
    if (row := connection.execute(select(versions).filter_by(expert=name, version=version)).first()) is None:
        raise KnowledgeError(f"{name} has no version {version}. It has: {listing(numbers(connection, name))}.")
    return row


def numbers(connection: Connection, name: str) -> list[int]:
    return sorted(connection.scalars(select(versions.c.version).filter_by(expert=name)))


def read(connection: Connection, row: Row[Any], replay: bool = False) -> Expert:
    """A version without its name or cases, or a FormatError."""
    cells = select_cells(connection, row.expert, row.version)
    require(checksum(cells, row.about, row.cases_checksum) == row.checksum, "it does not match its checksum")
    return assemble(from_cells(cells, row.about), replay)


def add(connection: Connection, name: str, draft: Draft) -> int:
    """Write a new version and make it current. Its number was never used before, even by one since removed."""
    before = entry(connection, name)
    version = before.latest + 1 if before else 1
    change = experts.update().filter_by(expert=name) if before else experts.insert()
    connection.execute(change.values(expert=name, current=version, latest=version))
    created = datetime.now(UTC).isoformat(timespec="seconds")
    connection.execute(versions.insert(), {"expert": name, "version": version, "created": created, **draft.heading})
    insert_cells(connection, name, version, draft.cells)
    if draft.cases:
        store_cases(connection, name, version, draft.cases)
    return version
