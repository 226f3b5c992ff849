"""What the server remembers, in a SQLite file of its own: which experts are shared, and finished consultations."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from nnes.errors import UsageError

MOST_WAITING = 20_000  # consultations of one expert that have not been reviewed
LOCK_TIMEOUT = 30  # seconds
SCHEMA = """
CREATE TABLE IF NOT EXISTS shares (expert TEXT, stamp TEXT, PRIMARY KEY (expert, stamp));
CREATE TABLE IF NOT EXISTS consultations (
    id TEXT PRIMARY KEY, expert TEXT NOT NULL, version INTEGER NOT NULL, finished TEXT NOT NULL,
    facts TEXT NOT NULL, answers TEXT NOT NULL, outcome TEXT NOT NULL DEFAULT '{}',
    status TEXT NOT NULL DEFAULT 'waiting'
);
CREATE INDEX IF NOT EXISTS by_status ON consultations (status, expert);
"""

Status = Literal["waiting", "taught", "dismissed"]


class Records:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "records.db"
        self._path.touch(0o600)
        with self.transaction() as connection:
            connection.executescript(SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """What it writes is on the disk by the time that it ends."""
        with closing(sqlite3.connect(self._path, timeout=LOCK_TIMEOUT)) as connection, connection:
            connection.execute("PRAGMA secure_delete = ON")
            yield connection


@dataclass(frozen=True)
class Shares:
    """A share holds the stamps of the expert's versions, so that a new expert of the same name does not inherit it."""

    records: Records

    def stamps(self) -> set[tuple[str, str]]:
        with self.records.transaction() as connection:
            return set(connection.execute("SELECT expert, stamp FROM shares"))

    def put(self, expert: str, stamps: Iterable[str]) -> None:
        with self.records.transaction() as connection:
            connection.execute("DELETE FROM shares WHERE expert = ?", [expert])
            connection.executemany("INSERT INTO shares VALUES (?, ?)", [(expert, stamp) for stamp in stamps])


@dataclass(frozen=True)
class Finished:
    """A consultation that reached its verdict."""

    id: str
    expert: str
    version: int
    finished: str  # ISO 8601, in UTC
    facts: dict[str, Any]  # the known ones, as `ask` takes them
    answers: dict[str, Any]  # the expert's, by target
    outcome: dict[str, Any]  # the true answers, by target, where someone has given them
    status: Status


@dataclass(frozen=True)
class Consultations:
    records: Records

    def add(
        self,
        id: str,
        expert: str,
        version: int,
        facts: Mapping[str, Any],
        answers: Mapping[str, Any],
        replacing: str = "",
    ) -> None:
        """Adding an id again changes nothing. The one being replaced goes, unless someone has acted on it."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with self.records.transaction() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO consultations VALUES (?, ?, ?, ?, ?, ?, '{}', 'waiting')",
                [id, expert, version, now, json.dumps(facts), json.dumps(answers)],
            )
            connection.execute(
                "DELETE FROM consultations WHERE id = ? AND id != ? AND status = 'waiting' AND outcome = '{}'",
                [replacing, id],
            )
            waiting = "SELECT count(*) FROM consultations WHERE status = 'waiting' AND expert = ?"
            if connection.execute(waiting, [expert]).fetchone()[0] > MOST_WAITING:
                raise UsageError(f"{MOST_WAITING:,} consultations await review, which is the limit. Tell the owner.")

    def get(self, id: str) -> Finished | None:
        return next(iter(self._select("id = ?", id)), None)

    def waiting(self, expert: str) -> list[Finished]:
        """Those not yet reviewed, newest first."""
        return self._select("status = 'waiting' AND expert = ?", expert)

    def counts(self) -> dict[str, int]:
        """How many are waiting, by expert."""
        with self.records.transaction() as connection:
            query = "SELECT expert, count(*) FROM consultations WHERE status = 'waiting' GROUP BY expert"
            return dict(connection.execute(query))

    def set_outcome(self, id: str, outcome: Mapping[str, Any]) -> None:
        with self.records.transaction() as connection:
            query = "UPDATE consultations SET outcome = ? WHERE id = ? AND status = 'waiting'"
            connection.execute(query, [json.dumps(outcome), id])

    def close(self, ids: Iterable[str], status: Status) -> None:
        """Mark consultations as taught or dismissed, and forget their facts. The id stays, so none comes back."""
        with self.records.transaction() as connection:
            query = "UPDATE consultations SET status = ?, facts = '{}', answers = '{}', outcome = '{}' WHERE id = ?"
            connection.executemany(query, [(status, id) for id in ids])

    def _select(self, condition: str, value: str) -> list[Finished]:
        with self.records.transaction() as connection:
            rows = connection.execute(f"SELECT * FROM consultations WHERE {condition} ORDER BY rowid DESC", [value])
            return [
                Finished(
                    id, expert, version, finished, json.loads(facts), json.loads(answers), json.loads(outcome), status
                )
                for id, expert, version, finished, facts, answers, outcome, status in rows
            ]
