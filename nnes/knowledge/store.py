"""`nnes.KnowledgeBase`."""

import os
from dataclasses import replace

from nnes.knowledge import versions
from nnes.knowledge.cases import StoredCases
from nnes.knowledge.database import locate
from nnes.reasoning.expert import Expert


class KnowledgeBase:
    """Experts by name and version, in a SQLite file or on a PostgreSQL server."""

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self.database = locate(location)

    def check_saving(self, name: str) -> None:
        """Raise what `save` would about the name or the place. Worth calling before a long training."""
        versions.check_name(name)
        self.database.check_writable()

    def save(self, name: str, expert: Expert) -> Expert:
        versions.check_name(name)
        draft = versions.Draft.of(expert)
        with self.database.writing() as connection:
            return replace(expert, name=name, version=versions.add(connection, name, draft))

    def load(self, reference: str) -> Expert:
        with self.database.reading() as connection:
            row = versions.find(connection, reference)
            with self.database.blaming(f"{row.expert}@{row.version}"):
                expert = versions.read(connection, row)
        cases = StoredCases(self.database, row.cases_checksum) if row.cases_checksum else None
        return replace(expert, name=row.expert, version=row.version, cases=cases)

    def names(self) -> list[str]:
        with self.database.reading() as connection:
            return versions.names(connection)
