"""A knowledge base in a SQLite file."""

import os
import sqlite3
import time
from functools import cache
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from nnes.errors import KnowledgeError
from nnes.knowledge.database import RESTORE, AbsentError, Database, EmptyError
from nnes.urls import sqlite_uri

LOCK_TIMEOUT = 300  # seconds that a file's reader or writer waits for its turn


class File(Database):
    def __init__(self, path: str | os.PathLike[str], is_default: bool = False, shown: str = "") -> None:
        self.path, self.is_default = Path(os.path.realpath(Path(path).expanduser())), is_default
        self.shown = shown or os.fspath(path)

    def __str__(self) -> str:
        return self.shown

    def structural_faults(self, connection: Connection) -> list[str]:
        return [fault for fault in connection.exec_driver_sql("PRAGMA integrity_check(3)").scalars() if fault != "ok"]

    def _engine(self, write: bool) -> Engine:
        if write:
            self._create()
        elif not os.path.exists(self.path):  # noqa: PTH110  (pathlib raises where a folder is closed to us)
            if self.is_default:
                raise EmptyError("You have no experts yet. Learn one, such as: nnes learn iris")
            raise AbsentError(f"There is no knowledge base at {self}. Check `kb=` or NNES_KB.")
        if not self.path.is_file():
            raise KnowledgeError(f"{self} is a folder or a device, not a knowledge base. Give the name of a file.")
        # Readers ask to write too, so that they can roll back a killed writer's transaction. But a write-ahead
        # log is another program's, and closing a writable connection would merge it into the file.
        logged = not write and Path(f"{self.path}-wal").exists()
        return _file_engine(sqlite_uri(self.path, "ro" if logged else "rw"))

    def _create(self) -> None:
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            if not self.path.exists():  # touching it again would drop the locks that other threads hold
                self.path.touch(0o600)
        except OSError as error:
            raise KnowledgeError(f"Cannot create {self}: {error.strerror}.") from error

    def _begin(self, connection: Connection, write: bool) -> None:
        run = connection.exec_driver_sql
        if write:
            run("PRAGMA foreign_keys = ON")
            run("PRAGMA secure_delete = ON")
        else:
            run("BEGIN")
        # Either takes its lock. A writer waits for readers now, since a commit that waited could not be interrupted.
        self._wait_for(connection, "BEGIN EXCLUSIVE" if write else "PRAGMA page_count")
        if self.path.stat().st_size % run("PRAGMA page_size").scalar_one():  # SQLite would pad the last page
            raise KnowledgeError(f"{self} is truncated: its end is missing. {RESTORE}")

    def _wait_for(self, connection: Connection, statement: str) -> None:
        """Wait in short steps, since SQLite ignores Ctrl-C while it waits."""
        run, deadline = connection.exec_driver_sql, time.monotonic() + LOCK_TIMEOUT
        run("PRAGMA busy_timeout = 200")
        while True:
            try:
                run(statement).close()
                break
            except DBAPIError as error:
                if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            time.sleep(0.2)  # a waiting writer keeps new readers out, so let them in
        run(f"PRAGMA busy_timeout = {LOCK_TIMEOUT * 1000}")

    def _check_rights(self, connection: Connection | None) -> None:
        folder = self.path.parent
        if not (self.is_default or os.path.isdir(folder)):  # noqa: PTH112
            raise KnowledgeError(f"Cannot create {self}: there is no folder {folder}. Make it first.")
        if any(each.exists() and not os.access(each, os.W_OK) for each in (folder, self.path)):
            raise KnowledgeError(self._read_only)

    @property
    def _read_only(self) -> str:
        return f"{self}, or its folder, is read-only. Work on a copy of your own: see `backup`."

    def _explain(self, cause: BaseException | None) -> str:
        known = {
            sqlite3.SQLITE_NOTADB: f"{self} is not a knowledge base, so it was left alone. Check `kb=`.",
            sqlite3.SQLITE_CORRUPT: f"{self} is truncated or damaged. {RESTORE}",
            sqlite3.SQLITE_FULL: f"The disk that holds {self} is full, so nothing was changed. Make room and retry.",
            sqlite3.SQLITE_IOERR: f"The disk that holds {self} is full or failing, so nothing was changed.",
            sqlite3.SQLITE_READONLY: self._read_only,
            sqlite3.SQLITE_CANTOPEN: f"Cannot open {self}. Check that you are allowed to read it.",
            sqlite3.SQLITE_BUSY: f"Another program has held {self} for {LOCK_TIMEOUT} seconds. Close it and retry.",
        }
        return known.get(_code(cause)) or super()._explain(cause)


def _code(cause: BaseException | None) -> int:
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF  # the low byte is the family


@cache
def _file_engine(uri: str) -> Engine:
    """Cached for its compiled statements. No connection outlives its transaction, so no lock does."""
    return create_engine(
        "sqlite://",
        poolclass=NullPool,
        creator=lambda: sqlite3.connect(uri, timeout=LOCK_TIMEOUT, isolation_level=None, uri=True),
    )
