"""Each of an expert's cases is stored once, as a numbered line. A version lists the numbers of its own."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from sqlalchemy import Connection, select

from nnes.arrays import Array
from nnes.errors import KnowledgeError
from nnes.exchange.case_lines import CaseLines
from nnes.exchange.plain import FormatError, plain, require, spelt, typed
from nnes.knowledge.database import Database
from nnes.knowledge.schema import case_sets, cases, versions

if TYPE_CHECKING:
    from nnes.tables.table import Table

BLOCK = 1000  # lines in one row of the table; a row each would take ten times as long to store
HASHED = 1 << 20  # characters at a time, which spares a copy of all the lines


@dataclass(frozen=True, eq=False)
class StoredCases:
    """Fetched when first needed. They are found by checksum, since the expert may have been renamed by then."""

    database: Database
    checksum: str

    def table(self) -> "Table":
        return self._lines.table()

    def held_out(self) -> Mapping[str, Array]:
        return self._lines.pairs

    def filled(self) -> Mapping[str, Array]:
        return self._lines.guessed

    def beliefs(self) -> Mapping[str, Array]:
        return self._lines.believed

    @cached_property
    def _lines(self) -> CaseLines:
        with self.database.reading() as connection:
            query = select(versions.c.expert, versions.c.version).filter_by(cases_checksum=self.checksum)
            if (owner := connection.execute(query).first()) is None:
                raise KnowledgeError(f"This expert's cases have been removed from {self.database}.")
            name, version = owner
            with self.database.reporting_damage(f"{name}@{version}"):
                return fetch_cases(connection, name, version, self.checksum, read_pool(connection, name))


def heading_of(own: CaseLines) -> str:
    """All but the lines, as JSON."""
    heading = {key: part for key, part in plain(own).items() if key != "lines"}
    return json.dumps(heading, default=spelt, ensure_ascii=False)


def cases_checksum(heading: str, lines: str) -> str:
    """Of the heading as stored, however it is escaped, so that a field which the form gains later leaves it valid."""
    digest = hashlib.sha256(json.dumps(json.loads(heading)).encode())
    for start in range(0, len(lines), HASHED):
        digest.update(lines[start : start + HASHED].encode())
    return digest.hexdigest()


def read_pool(connection: Connection, name: str) -> list[str]:
    """All of an expert's lines, by number. That of a forgotten case is empty."""
    return [line for _, block in _blocks(connection, name) for line in block.split("\n")]


def store_cases(connection: Connection, name: str, version: int, own: CaseLines) -> None:
    """Lines are matched by digest and stored as they come, so that a long table is not held a second time."""
    pool = read_pool(connection, name)
    numbers = {_digest(line): number for number, line in enumerate(pool)}
    listed, fresh, stored = list[int](), list[str](), len(pool)
    for match in re.finditer(r"(.*)\n", own.lines):
        unused = stored + len(fresh)
        listed.append(numbers.setdefault(_digest(match[1]), unused))
        if listed[-1] == unused:
            fresh.append(match[1])
        if fresh and (len(fresh) == BLOCK or match.end() == len(own.lines)):
            connection.execute(cases.insert(), {"expert": name, "first": stored, "lines": "\n".join(fresh)})
            stored, fresh = stored + len(fresh), []
    runs = json.dumps(_runs(np.array(listed)))
    connection.execute(case_sets.insert().values(expert=name, version=version, heading=heading_of(own), runs=runs))


def fetch_cases(connection: Connection, name: str, version: int, checksum: str, pool: Sequence[str]) -> CaseLines:
    row = connection.execute(select(case_sets).filter_by(expert=name, version=version)).first()
    if row is None:
        raise FormatError("its cases are missing")
    lines = "\n".join(["\n".join(pool[start:stop]) for start, stop in json.loads(row.runs)]) + "\n"
    require(cases_checksum(row.heading, lines) == checksum, "its cases do not match their checksum")
    return typed(CaseLines, json.loads(row.heading) | {"lines": lines})


def forget_unused(connection: Connection, name: str) -> None:
    """Empty the line of each case that no version lists any more."""
    used: set[int] = set()
    for runs in connection.scalars(select(case_sets.c.runs).filter_by(expert=name)).all():
        for start, stop in json.loads(runs):
            used.update(range(start, stop))
    for first, block in _blocks(connection, name):
        kept = "\n".join(line * (number in used) for number, line in enumerate(block.split("\n"), first))
        if kept != block:
            connection.execute(cases.update().filter_by(expert=name, first=first).values(lines=kept))


def _blocks(connection: Connection, name: str) -> Iterable[tuple[int, str]]:
    query = select(cases.c.first, cases.c.lines).filter_by(expert=name).order_by(cases.c.first)
    return [(first, str(lines)) for first, lines in connection.execute(query)]


def _digest(line: str) -> bytes:
    return hashlib.sha256(line.encode()).digest()


def _runs(numbers: Array) -> list[list[int]]:
    """[start, stop) of each stretch of consecutive numbers."""
    breaks = np.flatnonzero(np.diff(numbers) != 1)
    return np.stack([numbers[np.r_[0, breaks + 1]], numbers[np.r_[breaks, -1]] + 1], axis=1).tolist()
