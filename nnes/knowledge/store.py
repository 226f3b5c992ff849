"""`nnes.KnowledgeBase`."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection

from nnes.errors import KnowledgeError, UsageError
from nnes.expert import Expert
from nnes.knowledge import schema, upkeep, versions
from nnes.knowledge.cases import StoredCases, forget_unused
from nnes.knowledge.catalogue import Listing, listings
from nnes.knowledge.database import AbsentError, EmptyError
from nnes.knowledge.location import locate
from nnes.knowledge.sqlite import File
from nnes.progress import Progress, silent

if TYPE_CHECKING:
    from nnes.exchange.contents import Contents

Found = TypeVar("Found")
PathLike = str | os.PathLike[str]


class ConflictError(KnowledgeError):
    """Someone else changed an expert while its next version was being learned."""


class KnowledgeBase:
    """Experts by name and version, in a SQLite file or on a PostgreSQL server.

    A reference is `iris` for the current version, or `iris@3`. Nothing is created until the first `save`.
    """

    def __init__(self, location: PathLike | None = None) -> None:
        self.database = locate(location)

    def __repr__(self) -> str:
        return f"KnowledgeBase({str(self.database)!r})"

    @property
    def file(self) -> Path | None:
        """None on a server."""
        return self.database.path if isinstance(self.database, File) else None

    def check_saving(self, name: str) -> None:
        """Raise what `save` would about the name or the place. Worth calling before a long training."""
        versions.check_name(name)
        self.database.check_writable()

    def save(self, name: str, expert: Expert, *, replacing: int | None = None) -> Expert:
        """Add a version and make it current; with `replacing`, only if that version is still the current one."""
        versions.check_name(name)
        draft = versions.Draft.of(expert)
        with self.database.writing() as connection:
            if replacing and (current := versions.find(connection, name).version) != replacing:
                raise ConflictError(f"{name} is now at version {current}, not {replacing}. Load it, and try again.")
            return replace(expert, name=name, version=versions.add(connection, name, draft))

    def load(self, reference: str) -> Expert:
        with self.database.reading() as connection:
            row = versions.find(connection, reference)
            with self.database.reporting_damage(f"{row.expert}@{row.version}"):
                expert = versions.read(connection, row)
        cases = StoredCases(self.database, row.cases_checksum) if row.cases_checksum else None
        return replace(expert, name=row.expert, version=row.version, cases=cases)

    def names(self) -> list[str]:
        return self._read_all(versions.names, [])

    def experts(self) -> list[Listing]:
        """The current version of each expert."""
        return self._read_all(listings, [])

    def versions(self, reference: str) -> list[Listing]:
        """Every version of an expert, oldest first."""
        with self.database.reading() as connection, self.database.reporting_damage(reference):
            return listings(connection, versions.find(connection, reference).expert)

    def use(self, reference: str) -> Expert:
        """Make a version the current one."""
        expert = self.load(reference)  # a damaged one is refused
        with self._changing(f"{expert.name}@{expert.version}") as connection:
            versions.update_entry(connection, expert.name, current=expert.version)
        return expert

    def rename(self, name: str, new_name: str) -> None:
        if "@" in name:
            raise UsageError(f"A version cannot be renamed by itself. Leave the @ out of {name}.")
        versions.check_name(new_name)
        with self._changing(name) as connection:
            if versions.entry(connection, new_name):
                raise KnowledgeError(f"There is already an expert '{new_name}'. Choose another name, or remove it.")
            versions.update_entry(connection, name, expert=new_name)

    def remove(self, reference: str) -> int | None:
        """Remove `iris` whole, or only `iris@3`. Returns the version that is current afterwards, if any is left."""
        with self._changing(reference) as connection:
            row = versions.find(connection, reference)
            name, left = row.expert, set(versions.numbers(connection, row.expert)) - {row.version}
            if "@" not in reference or not left:
                connection.execute(schema.experts.delete().filter_by(expert=name))
                return None
            if versions.find(connection, name).version == row.version:
                versions.update_entry(connection, name, current=max(left))
            connection.execute(schema.versions.delete().filter_by(expert=name, version=row.version))
            forget_unused(connection, name)
            return versions.find(connection, name).version

    def export(self, reference: str, path: PathLike, *, with_cases: bool = False, force: bool = False) -> "Contents":
        """Write an expert as YAML, or as ONNX if the path ends in .onnx, and say what the file holds."""
        from nnes.exchange.contents import contents  # late, because `ask` does without

        expert, suffix = self.load(reference), Path(path).suffix.lower()
        if suffix in (".yaml", ".yml"):
            from nnes.exchange.export import write_expert  # late, because `ask` does without YAML

            write_expert(expert, path, with_cases, force)
        elif suffix == ".onnx" and not with_cases:
            from nnes.exchange.onnx import write_onnx

            write_onnx(expert, path, force)
        else:
            endings = ".yaml, as only YAML holds cases" if with_cases else ".yaml, or .onnx"
            raise UsageError(f"Cannot export to {path}. End its name with {endings}.")
        return contents(expert, with_cases, onnx=suffix == ".onnx")

    def import_file(self, path: PathLike, name: str | None = None) -> Expert:
        """Store an exported expert. If its name is taken, it becomes that expert's next version."""
        from nnes.exchange.export import read_expert

        expert = read_expert(path)
        record = replace(expert.record, origin=expert.record.origin or f"the export {Path(path).name}")
        return self.save(name or expert.name or Path(path).stem, replace(expert, record=record))

    def check(self, progress: Progress = silent) -> upkeep.Findings:
        return self._read_all(lambda connection: upkeep.check(self.database, connection, progress), upkeep.Findings())

    def backup(self, location: PathLike, *, force: bool = False, progress: Progress = silent) -> upkeep.Findings:
        """Copy everything to a file or a server, and check the copy."""
        if not os.fspath(location):
            raise UsageError("Say where the copy goes: a file or a URL.")
        return upkeep.back_up(self.database, locate(location), force, progress)

    def _read_all(self, read: Callable[[Connection], Found], empty: Found) -> Found:
        """Read across all the experts. That there are none yet is no error, but a path with no file is."""
        try:
            with self.database.reading() as connection, self.database.reporting_damage("An expert"):
                return read(connection)
        except AbsentError:
            raise
        except EmptyError:
            return empty

    @contextmanager
    def _changing(self, reference: str) -> Iterator[Connection]:
        """A change to an expert that must be there already."""
        with self.database.writing(create=False) as connection:
            versions.find(connection, reference)
            yield connection
