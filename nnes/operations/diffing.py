"""`nnes.diff_versions`."""

from typing import Any

from nnes.errors import UsageError
from nnes.evaluation.diff import Difference, diff
from nnes.expert import Expert
from nnes.knowledge.store import KnowledgeBase


def diff_versions(
    kb: KnowledgeBase, reference: str, other: str | None = None, **options: Any
) -> tuple[Expert, Expert, Difference]:
    """The old expert, the new one, and how they differ. The keywords are those of `nnes.diff`.

    Without `other`, an earlier version is compared with the current one, and the current with the one before it.
    """
    old = kb.load(reference)
    new = kb.load(other or old.name)
    if not other and new.version == old.version:
        numbers = [each.version for each in kb.versions(new.name)]
        if numbers[0] == new.version:
            raise UsageError(
                f"{new.name}@{new.version} has no earlier version. Name another expert or version to compare it with."
            )
        old = kb.load(f"{new.name}@{numbers[numbers.index(new.version or 0) - 1]}")
    return old, new, diff(old, new, **options)
