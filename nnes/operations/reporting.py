"""All that an expert's page says: for its owner, or without its cases for a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.explaining.rule_lists import Rules
from nnes.knowledge.store import KnowledgeBase
from nnes.operations.diagrams import Diagram, diagram
from nnes.operations.effects import Effect, effects
from nnes.progress import Progress, silent

MOST_RULES = 10  # a page is read, where `rules` is searched


@dataclass(frozen=True, eq=False)
class Report:
    expert: Expert
    created: str  # ISO 8601, in UTC
    # These describe the network, where there is one.
    effects: Sequence[Effect] = ()
    rules: Rules | None = None
    diagram: Diagram | None = None


def report(kb: KnowledgeBase, reference: str, private: bool = False, progress: Progress = silent) -> Report:
    """Unless it is `private`, it is made from the expert as it would be exported, and so can show no case."""
    expert = kb.load(reference)
    (stored,) = (each for each in kb.versions(expert.name) if each.version == expert.version)
    expert = expert if private else without_cases(expert)
    if not expert.has_network:
        return Report(expert, stored.created)
    progress("Measuring each attribute's effect", 0)
    return Report(expert, stored.created, list(effects(expert)), expert.rules(MOST_RULES, progress), diagram(expert))
