"""All that an expert's page says: for its owner, or without its cases for a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from nnes.exchange.contents import contents
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.explaining.rule_lists import Rules, extract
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
    shown = expert if private else without_cases(expert)
    if not expert.has_network:
        return Report(shown, stored.created)
    rare = {} if private else contents(expert).rare_labels  # each may point to someone
    progress("Measuring each attribute's effect", 0)
    found = list(effects(shown, rare))
    return Report(shown, stored.created, found, extract(shown, MOST_RULES, progress, rare), diagram(shown))
