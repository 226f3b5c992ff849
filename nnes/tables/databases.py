"""Cases from a SQL database: a SQLite file, or any URL that SQLAlchemy has a driver for. Nothing is ever written."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from nnes import cells
from nnes.errors import TableError, choices, import_extra, listing
from nnes.tables.frames import native_column
from nnes.tables.records import BATCH_CELLS
from nnes.tables.table import Table, distinct_names
from nnes.urls import POSTGRESQL, is_url, parse_url, sqlite_uri

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

_QUOTED_OR_COMMENT = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/""", re.DOTALL)
# For a database that has no read-only mode, or whose mode lets a query write a file.
_WRITES = re.compile(
    r"(?i)\b(?:insert|update|delete|merge|into|create|alter|drop|truncate|grant|revoke|exec|execute|commit)\b(?!\s*\()"
)
_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")


def is_database(source: str | os.PathLike[str]) -> bool:
    if is_url(str(source)):
        return True
    with suppress(OSError):
        if (path := Path(source).expanduser()).is_file():
            with path.open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


def name_of(url: str) -> str:
    parsed = _parsed(url)
    return Path(parsed.database or "").name or parsed.get_backend_name()


def read_query(source: str | os.PathLike[str], origin: str, query: str | None) -> Iterator[Table]:
    from sqlalchemy import URL
    from sqlalchemy.exc import SQLAlchemyError

    url = _parsed(str(source)) if is_url(str(source)) else URL.create("sqlite", database=str(source))
    try:
        with _engine(url).connect() as connection:  # closing it rolls back
            if connection.dialect.name in _READ_ONLY_TRANSACTIONS:
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            yield from _batches(connection, _statement(connection, origin, query), origin)
    except (SQLAlchemyError, ModuleNotFoundError) as error:
        reason = str(getattr(error, "orig", error)).strip().partition("\n")[0].rstrip(".")
        reason = reason.replace(url.password, "***") if url.password else reason
        raise TableError(f"Cannot read {origin}: {reason}.") from None


def _parsed(url: str) -> "URL":
    if url.lower().startswith(("http", "ftp", "s3:", "file:")):
        raise TableError("nnes does not download tables. Save the file, and give its path.")
    return parse_url(url)


def _engine(url: "URL") -> "Engine":
    from sqlalchemy import NullPool, create_engine

    if url.get_backend_name() == "sqlite":
        uri = sqlite_uri(Path(url.database or "").expanduser().absolute(), "ro")
        return create_engine("sqlite://", creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool)
    if url.drivername in POSTGRESQL:
        import_extra("psycopg", "postgresql")
        # By default a SQL_ASCII database gives bytes, and some servers round their floats.
        options = " ".join([*url.normalized_query.get("options", ()), "-c extra_float_digits=3"])
        query = {"connect_timeout": "10", **url.query, "client_encoding": "utf8", "options": options}
        url = url.set(drivername="postgresql+psycopg", query=query)
    return create_engine(url, poolclass=NullPool)


def _statement(connection: "Connection", origin: str, query: str | None) -> str:
    from sqlalchemy import inspect

    bare = _QUOTED_OR_COMMENT.sub(" ", query or "").strip().rstrip("; \n")
    if query and re.match(r"(?i)[\s(]*(?:select|with|values)\b", bare):
        if ";" in bare or (connection.dialect.name not in ("sqlite", "postgresql") and _WRITES.search(bare)):
            raise TableError("`query=` only reads. Give one SELECT statement.")
        return query.strip().rstrip(";")
    tables = [*inspect(connection).get_table_names(), *inspect(connection).get_view_names()]
    if not query and len(tables) != 1:
        fix = f"Give `query=` with a SELECT statement, or with one of: {listing(tables)}." if tables else ""
        raise TableError(f"{origin} is a database with {len(tables)} tables. {fix}".strip())
    if (index := cells.Labels(tables).find(query) if query else 0) is None:
        raise TableError(f"`query=` only reads: it takes a SELECT statement or a table. {choices(query or '', tables)}")
    return f"SELECT * FROM {connection.dialect.identifier_preparer.quote_identifier(tables[index])}"


def _batches(connection: "Connection", statement: str, origin: str) -> Iterator[Table]:
    result = connection.execution_options(stream_results=True, no_parameters=True).exec_driver_sql(statement)
    names, notes = distinct_names([cells.tidy(name) for name in result.keys()])  # noqa: SIM118
    done = 0
    for rows in result.partitions(BATCH_CELLS // len(names) + 1):
        frame = pl.DataFrame(dict(zip(names, map(native_column, zip(*rows, strict=True)), strict=True)))
        yield Table(frame, origin, () if done else notes, positions=range(done + 1, done + 1 + len(rows)))
        done += len(rows)
    if not done:
        raise TableError(f"The query found no cases in {origin}.")
