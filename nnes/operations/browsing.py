"""`nnes.show`, and what `remove` would take away."""

from typing import NamedTuple

from nnes.expert import Expert
from nnes.knowledge.store import KnowledgeBase
from nnes.progress import Progress, silent


class ExpertSummary(NamedTuple):
    expert: Expert
    created: str  # ISO 8601, in UTC
    current: bool
    importance: dict[str, float]  # by attribute, most important first


class Removal(NamedTuple):
    name: str
    versions: list[int]
    whole: bool  # whether no version would be left


def show(kb: KnowledgeBase, reference: str, progress: Progress = silent) -> ExpertSummary:
    """A stored expert, with when it was stored and what matters most to it."""
    expert = kb.load(reference)
    (stored,) = (each for each in kb.versions(reference) if each.version == expert.version)
    progress("Ranking the attributes", 0)
    return ExpertSummary(expert, stored.created, stored.current, expert.importance())


def plan_removal(kb: KnowledgeBase, reference: str) -> Removal:
    """What `kb.remove` would remove, so that the user can be asked first."""
    stored, (name, _, number) = [each.version for each in kb.versions(reference)], reference.partition("@")
    kb.database.check_writable()
    versions = [int(number)] if number else stored
    return Removal(name, versions, versions == stored)
