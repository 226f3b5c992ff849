"""An interview, rebuilt from its replies. The server keeps no session; recent steps are cached only for speed."""

import threading
from typing import Any

from cachetools import LRUCache, cached

from nnes.consulting.consultation import Consultation
from nnes.expert import Answer, Expert
from nnes.model.columns import named

MOST_REPLAYED = 60  # replies; more than that count as facts given at the start
CACHE_ROWS = 16_000  # a step holds about 8 kB of samples for each feature and output

Facts = tuple[tuple[str, Any], ...]  # attributes and their values, in the order told; None is unknown


def _rows(talk: Consultation[Answer]) -> int:
    return 10 + len(talk.answer.facts) + len(talk.answer.beliefs)


@cached(LRUCache(CACHE_ROWS, _rows), condition=threading.Condition())  # so that people who start at once share the work
def resume(expert: Expert, given: Facts, replies: Facts) -> Consultation[Answer]:
    """Threads share the result, so nothing may be told to it.

    The replies are replayed one by one, since the interview counts those that only tested its conclusion.
    """
    if 0 < len(replies) <= MOST_REPLAYED:
        return resume(expert, given, replies[:-1]).after(*replies[-1])
    return expert.consult(dict(given) | _every_item(expert, dict(given)) | dict(replies))


def _every_item(expert: Expert, facts: dict[str, Any]) -> dict[str, Any]:
    """A list in a form is complete, as it is for `ask`. An interview would take it for what was noticed so far."""
    lists = [each for each in expert.attributes if each.kind == "list" and each.name in facts]
    parsed = expert.parse({each.name: facts[each.name] for each in lists})
    return named(expert.features, parsed[:, 0])
