"""The experts being served: loaded once, kept in step with the knowledge base, and shared or not."""

import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from cachetools import LRUCache
from sqlalchemy import select

from nnes.errors import Error, KnowledgeError, choices
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.knowledge import schema
from nnes.knowledge.catalogue import Listing
from nnes.knowledge.database import EmptyError
from nnes.knowledge.store import KnowledgeBase
from nnes.web.links import Role
from nnes.web.records import Shares

FRESH_SECONDS = 1.0  # how long an index is trusted where no change is seen; a database server shows none
PATIENCE = 0.1  # seconds that a request waits while another reads the index, before it uses the old one
MOST_LOADED = 64

Key = tuple[str, int, str, Role]  # an expert's name, a version, that version's stamp, and who it is for


class NotFoundError(Error):
    """There is no such expert for the one who asks. The message is safe to show them."""


@dataclass(frozen=True)
class Index:
    """What the knowledge base held at one moment."""

    current: dict[str, int] = field(default_factory=dict)
    stamps: dict[str, dict[int, str]] = field(default_factory=dict)  # by name and version: when stored, and checksum
    shared: frozenset[str] = frozenset()
    file_state: tuple[int, ...] = ()
    expires: float = 0.0


class Experts:
    def __init__(self, kb: KnowledgeBase, shares: Shares) -> None:
        self._kb, self._file, self._shares = kb, kb.file, shares
        self._indexing, self._loading, self._caching = threading.RLock(), threading.Lock(), threading.Lock()
        self._loaded = LRUCache[Key, Expert](MOST_LOADED)
        self._index = self._read_index()

    def names(self, role: Role = "owner") -> list[str]:
        index = self._fresh_index()
        return sorted(index.current if role == "owner" else index.shared)

    def listed(self, role: Role) -> list[Listing]:
        names = self.names(role)
        listed = [each for each in self._kb.experts() if each.expert in names] if names else []
        return listed if role == "owner" else [replace(each, origin="", has_cases=False) for each in listed]

    def shared(self) -> frozenset[str]:
        return self._fresh_index().shared

    def load(self, reference: str, role: Role = "owner") -> Expert:
        """The consulting link gets only the current version of a shared expert, with no trace of its cases."""
        key = self._key(self._fresh_index(), reference, role)
        if expert := self._cached(key):
            return expert
        with self._loading:  # so that people who arrive at once do not each load it
            expert = self._cached(key) or self._read(key)
            with self._caching:
                return self._loaded.setdefault(key, expert)

    def at_hand(self, reference: str, role: Role) -> Expert | None:
        """What `load` would give, if that takes no reading."""
        return self._cached(self._key(self._index, reference, role)) if self._is_fresh() else None

    def share(self, name: str) -> None:
        """Refuses an expert whose questions would give its cases away."""
        with self._indexing:
            self._index = self._read_index()
            if "@" in name:
                raise NotFoundError(f"An expert is shared at its current version. Leave the @ out of {name}.")
            try:
                without_cases(expert := self.load(name))
            except KnowledgeError as error:
                raise KnowledgeError(f"{name} cannot be shared, just as it cannot be exported. {error}") from None
            self._shares.put(expert.name, self._index.stamps[name].values())
            self._index = self._read_index()

    def unshare(self, name: str) -> None:
        with self._indexing:
            self._shares.put(name, ())
            self._index = self._read_index()

    def _read(self, key: Key) -> Expert:
        name, version, _, role = key
        expert = self._kb.load(f"{name}@{version}")
        return expert if role == "owner" else without_cases(expert)

    def _cached(self, key: Key) -> Expert | None:
        with self._caching:
            return self._loaded.get(key)

    def _key(self, index: Index, reference: str, role: Role) -> Key:
        name, at, number = reference.partition("@")
        known = index.current if role == "owner" else index.shared
        if name not in known:
            advice = choices(name[:100], sorted(known)) if known else "There are none yet."
            raise NotFoundError(f"There is no {'shared ' * (role != 'owner')}expert '{name[:100]}'. {advice}")
        version = index.current[name] if not at else int(number) if number.isdecimal() and len(number) < 10 else 0
        if version not in index.stamps[name] or (role != "owner" and version != index.current[name]):
            raise NotFoundError(f"{name} has no version '{number[:10]}' here. Leave out the @ for its current one.")
        return name, version, index.stamps[name][version], role

    def _is_fresh(self) -> bool:
        return time.monotonic() < self._index.expires and self._index.file_state == self._file_state()

    def _fresh_index(self) -> Index:
        """A writer can hold the knowledge base for a while. Only one request waits for it."""
        if not self._is_fresh() and self._indexing.acquire(timeout=PATIENCE):
            try:
                if not self._is_fresh():
                    self._index = self._read_index()
            finally:
                self._indexing.release()
        return self._index

    def _file_state(self) -> tuple[int, ...]:
        try:
            return ((status := self._file.stat()).st_ino, status.st_mtime_ns, status.st_size) if self._file else ()
        except OSError:
            return ()

    def _read_index(self) -> Index:
        file_state, experts, versions = self._file_state(), schema.experts.c, schema.versions.c
        current, stamps = dict[str, int](), defaultdict[str, dict[int, str]](dict)
        query = select(versions.expert, experts.current, versions.version, versions.created, versions.checksum)
        with suppress(EmptyError), self._kb.database.reading() as connection:
            for row in connection.execute(query.where(experts.expert == versions.expert)):
                current[row.expert], stamps[row.expert][row.version] = row.current, f"{row.created} {row.checksum}"
        return Index(current, stamps, self._shared(stamps), file_state, time.monotonic() + FRESH_SECONDS)

    def _shared(self, stamps: dict[str, dict[int, str]]) -> frozenset[str]:
        """The experts that have a shared version. Their later versions join the share, so old ones can be removed."""
        stored = self._shares.stamps()
        shared = frozenset(name for name, stamp in stored if stamp in stamps.get(name, {}).values())
        for name in shared:
            if any((name, stamp) not in stored for stamp in stamps[name].values()):
                self._shares.put(name, stamps[name].values())
        return shared
