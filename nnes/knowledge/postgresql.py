"""A knowledge base on a PostgreSQL server."""

from functools import cache

from sqlalchemy import URL, ColumnElement, Connection, Engine, NullPool, create_engine, func, select

from nnes.errors import KnowledgeError, import_extra
from nnes.knowledge import schema
from nnes.knowledge.database import Database

WRITERS_LOCK = int.from_bytes(b"nnes")  # its key among a server's advisory locks
USE_UTF8 = "Use a database made with: CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0"
UNTRANSLATABLE_CHARACTER = "22P05"


class Server(Database):
    def __init__(self, url: URL, shown: str) -> None:
        self.url, self.shown = url, shown

    def __str__(self) -> str:
        return self.shown

    def _engine(self, write: bool) -> Engine:
        import_extra("psycopg", "postgresql")
        return _server_engine(self.url.set(drivername="postgresql+psycopg"))

    def _begin(self, connection: Connection, write: bool) -> None:
        """Whatever the server's defaults: a writer sees all that came before its turn, and floats keep every digit."""
        run = connection.exec_driver_sql
        run(f"SET TRANSACTION ISOLATION LEVEL {'READ COMMITTED' if write else 'REPEATABLE READ, READ ONLY'}")
        run("SET LOCAL extra_float_digits = 3")
        if write:
            run(f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")

    def _check_rights(self, connection: Connection | None) -> None:
        if connection is None:
            with self._transaction(write=False) as empty:
                return self._check_creatable(empty)
        needs = [(name, "INSERT") for name in schema.metadata.tables if name != schema.stamp.name]
        needs += [(schema.experts.name, "UPDATE"), (schema.stamp.name, "UPDATE")]
        return self._require(connection, *(func.has_table_privilege(*need) for need in needs))

    def _check_creatable(self, connection: Connection) -> None:
        self._require(connection, func.has_schema_privilege(func.current_schema(), "CREATE"))
        encoding = connection.scalar(select(func.current_setting("server_encoding")))
        if encoding not in ("UTF8", "SQL_ASCII"):  # the second keeps whatever bytes it is given
            raise KnowledgeError(f"{self} has the encoding {encoding}, which lacks most scripts. {USE_UTF8}")

    def _require(self, connection: Connection, *rights: ColumnElement[bool]) -> None:
        writable = ~func.pg_is_in_recovery(), func.current_setting("default_transaction_read_only") == "off"
        if not all(connection.execute(select(*writable, *rights)).one()):
            raise KnowledgeError(f"{self} is read-only for you. Ask its owner for the right to write.")

    def _explain(self, cause: BaseException | None) -> str:
        if getattr(cause, "sqlstate", None) == UNTRANSLATABLE_CHARACTER:
            return f"The encoding of {self} lacks one of this expert's letters, so nothing was changed. {USE_UTF8}"
        return super()._explain(cause)


@cache
def _server_engine(url: URL) -> Engine:
    options = {"connect_timeout": "10", **url.query, "client_encoding": "utf8"}
    return create_engine(url.update_query_dict(options), poolclass=NullPool)
