"""A knowledge base's transactions. What differs by database is in `sqlite.py` and `postgresql.py`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Engine, inspect, select
from sqlalchemy.exc import DBAPIError

from nnes.errors import Error, KnowledgeError
from nnes.exchange.form import FORMAT
from nnes.knowledge import schema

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
