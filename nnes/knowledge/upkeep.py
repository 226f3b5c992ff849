"""Checking a knowledge base, and copying it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, Table, select

from nnes.errors import KnowledgeError, UsageError
from nnes.files import writing
from nnes.knowledge import schema, versions
from nnes.knowledge.cases import fetch_cases, read_pool
from nnes.knowledge.database import DAMAGE, Database
from nnes.knowledge.sqlite import File
from nnes.progress import Progress

BATCH = 500  # rows copied at a time


@dataclass
class Findings:
    experts: int = 0
    versions: int = 0
    faults: list[str] = field(default_factory=list)


def check(database: Database, connection: Connection, progress: Progress) -> Findings:
    """Verify the file, each version's checksums, and its answers to its made-up cases."""
    progress("Checking the file", 0)
    faults = [f"The file is damaged: {' '.join(fault.split())}." for fault in database.structural_faults(connection)]
    rows = connection.execute(select(schema.versions).order_by(*schema.versions.primary_key)).all()
    pool = lru_cache(1)(lambda name: read_pool(connection, name))
    for done, row in enumerate(rows):
        progress(f"Checking {row.expert}@{row.version}", done / len(rows))
        faults += _version_faults(connection, row, pool)
    stored = {(row.expert, row.version) for row in rows}
    entries = connection.execute(select(schema.experts.c.expert, schema.experts.c.current)).all()
    faults += [f"{name}@{current} is missing." for name, current in entries if (name, current) not in stored]
    return Findings(len(entries), len(rows), faults)


def _version_faults(connection: Connection, row: Row[Any], pool: Callable[[str], list[str]]) -> Iterator[str]:
    try:
        versions.read(connection, row, replay=True)
        if row.cases_checksum:
            fetch_cases(connection, row.expert, row.version, row.cases_checksum, pool(row.expert))
    except DAMAGE as flaw:
        yield f"{row.expert}@{row.version} is damaged: {flaw}."


def back_up(source: Database, target: Database, overwrite: bool, progress: Progress) -> Findings:
    """Copy a snapshot of `source`, in its own format. The copy is kept only if it passes the check."""
    with source.reading():
        if not isinstance(target, File):
            return _copy(source, target, overwrite, progress)
    if isinstance(source, File) and target.path.exists() and target.path.samefile(source.path):
        raise UsageError(f"{target} is the knowledge base itself. Give the copy another name.")
    with writing(target.shown, overwrite) as draft:
        draft.chmod(0o600)
        findings = _copy(source, File(draft, shown=target.shown), overwrite, progress)
        for ending in ("-journal", "-wal", "-shm"):  # SQLite would apply the replaced file's logs to the copy
            Path(f"{target.path}{ending}").unlink(missing_ok=True)
    return findings


def _copy(source: Database, target: Database, overwrite: bool, progress: Progress) -> Findings:
    with target.writing() as connection, closing(_batches(source, progress)) as batches:
        if versions.names(connection) and not overwrite:
            raise KnowledgeError(
                f"{target} already holds experts. Choose an empty one, or replace them with `force=True`."
            )
        for table in (schema.experts, schema.stamp):
            connection.execute(table.delete())
        for table, rows in batches:
            connection.execute(table.insert(), rows)
        findings = check(target, connection, progress)
        if findings.faults:
            raise KnowledgeError(f"{findings.faults[0]} So no copy was made. Run `check`, and remove what it names.")
        return findings


def _batches(source: Database, progress: Progress) -> Generator[tuple[Table, list[dict[str, Any]]], None, None]:
    tables = schema.metadata.sorted_tables
    with source.reading() as connection:
        for done, table in enumerate(tables):
            progress(f"Copying the {table.name}", done / len(tables))
            with connection.execute(select(table).execution_options(yield_per=BATCH)) as result:
                for rows in result.mappings().partitions():
                    yield table, list(map(dict, rows))
