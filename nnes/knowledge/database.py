"""Where a knowledge base lives, and its transactions. All that differs between SQLite and PostgreSQL is here."""

import os
import sqlite3
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, inspect, select
from sqlalchemy.exc import DBAPIError

from nnes.errors import Error, KnowledgeError, UsageError, import_extra
from nnes.exchange.form import FORMAT
from nnes.knowledge import schema
from nnes.urls import POSTGRESQL, is_url, parse_url, without_password

LOCK_TIMEOUT = 300  # seconds that a file's reader or writer waits for its turn
WRITERS_LOCK = int.from_bytes(b"nnes")  # its key among a server's advisory locks
DAMAGE = (ValueError, TypeError, KeyError, AttributeError)  # what rows altered from outside can raise
RESTORE = "Restore it from a backup."


class EmptyError(KnowledgeError):
    """Nothing has been stored in a place yet."""


class AbsentError(EmptyError):
    """There is no file at a path that was given, so it may have been mistyped."""


class Database(ABC):
    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view. It creates nothing."""
        with self._transaction(write=False) as connection:
            if not self._is_ours(connection):
                raise EmptyError(f"{self} holds no experts yet. Learn one, such as: nnes learn iris")
            yield connection

    @contextmanager
    def writing(self, create: bool = True) -> Iterator[Connection]:
        """A change that is whole or absent. Writers take turns, and the first one makes or migrates the tables."""
        self.check_writable(create)
        with self._transaction(write=True) as connection:
            if self._is_ours(connection):
                schema.migrate(connection)
            else:
                schema.create(connection)
            yield connection

    def check_writable(self, create: bool = True) -> None:
        """Refuse a place that could not take an expert, without touching it."""
        try:
            with self.reading() as connection:
                self._check_rights(connection)
        except EmptyError:
            if not create:
                raise
            self._check_rights(None)

    @contextmanager
    def reporting_damage(self, version: str) -> Iterator[None]:
        """Report rows that make no sense as damage to a version."""
        try:
            yield
        except Error:
            raise
        except DAMAGE as flaw:
            advice = "Restore it from a backup, or `use` another version."
            raise KnowledgeError(f"{version} in {self} is damaged: {flaw}. {advice}") from flaw

    def structural_faults(self, connection: Connection) -> list[str]:
        return []

    @contextmanager
    def _transaction(self, write: bool) -> Iterator[Connection]:
        try:
            with self._engine(write).connect() as connection:
                self._begin(connection, write)
                yield connection
                connection.commit()
        except DBAPIError as error:
            raise KnowledgeError(self._explain(error.orig)) from None  # SQLAlchemy's own text would quote cases

    def _is_ours(self, connection: Connection) -> bool:
        """False where there are no tables at all. Anyone else's are refused."""
        tables = inspect(connection).get_table_names()
        if not tables:
            return False
        if schema.stamp.name not in tables:
            raise KnowledgeError(f"{self} is another program's database, so it was left alone. Check `kb=`.")
        found = connection.scalar(select(schema.stamp.c.format))
        if isinstance(found, int) and found > FORMAT:
            raise KnowledgeError(f"{self} has format {found}, and this nnes reads up to format {FORMAT}. Upgrade nnes.")
        if found not in range(1, FORMAT + 1):
            raise KnowledgeError(f"{self} is damaged: it does not say which format it has. {RESTORE}")
        return True

    def _explain(self, cause: BaseException | None) -> str:
        return f"Cannot use {self}: {str(cause).strip().splitlines()[0][:200].rstrip('.')}."

    @abstractmethod
    def _engine(self, write: bool) -> Engine: ...

    @abstractmethod
    def _begin(self, connection: Connection, write: bool) -> None: ...

    @abstractmethod
    def _check_rights(self, connection: Connection | None) -> None: ...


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
        return _file_engine(f"{self.path.as_uri()}?mode={'ro' if logged else 'rw'}")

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
        self._wait_for(connection, "BEGIN IMMEDIATE" if write else "PRAGMA page_count")  # either takes its lock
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


class Server(Database):
    def __init__(self, url: URL, shown: str) -> None:
        self.url, self.shown = url, shown

    def __str__(self) -> str:
        return self.shown

    def _engine(self, write: bool) -> Engine:
        import_extra("psycopg", "postgresql")
        return _server_engine(self.url.set(drivername="postgresql+psycopg"))

    def _begin(self, connection: Connection, write: bool) -> None:
        if write:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    def _check_rights(self, connection: Connection | None) -> None:
        question = "SELECT has_table_privilege('versions', 'INSERT')"
        if connection and not connection.exec_driver_sql(question).scalar():
            raise KnowledgeError(f"{self} is read-only for you. Ask its owner for the right to write.")


def locate(location: str | os.PathLike[str] | None) -> Database:
    """The database at a path or URL, else at NNES_KB, else in the user's data folder. Nothing is opened."""
    text = os.fspath(location or os.environ.get("NNES_KB", ""))
    if not text:
        import platformdirs

        return File(platformdirs.user_data_path("nnes") / "knowledge.db", is_default=True)
    if not is_url(text):
        return File(text)
    url = parse_url(text)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return File(str(url.database))
    if url.get_backend_name() in POSTGRESQL:
        return Server(url, without_password(text))
    raise UsageError(f"A knowledge base is a file or a postgresql:// URL, not {url.drivername}://.")


def _code(cause: BaseException | None) -> int:
    return getattr(cause, "sqlite_errorcode", 0) & 0xFF  # the low byte is the family


@cache
def _file_engine(uri: str) -> Engine:
    """Cached for its compiled statements. No connection outlives its transaction, so no lock does."""
    return create_engine(
        "sqlite://",
        poolclass=NullPool,
        creator=lambda: sqlite3.connect(uri, LOCK_TIMEOUT, isolation_level=None, uri=True),
    )


@cache
def _server_engine(url: URL) -> Engine:
    return create_engine(url.update_query_dict({"connect_timeout": "10", **url.query}), poolclass=NullPool)
