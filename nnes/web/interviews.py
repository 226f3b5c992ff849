"""An interview, rebuilt from its replies. The server keeps no session; recent steps are cached only for speed."""

import threading
from typing import Any

from cachetools import LRUCache, cached

from nnes.consulting.consultation import Consultation
from nnes.expert import Answer, Expert

MOST_REPLAYED = 60  # replies; more than that count as facts given at the start
CACHE_ROWS = 16_000  # a step holds about 8 kB of samples for each feature and output

Facts = tuple[tuple[str, Any], ...]  # attributes and their values, in the order told; None is unknown


def resume(expert: Expert, given: Facts, replies: Facts) -> Consultation[Answer]:
    """Threads share the result, so nothing may be told to it.

    The replies are replayed one by one, since the interview counts those that only tested its conclusion.
    """
    return _step(expert, given + replies, ()) if len(replies) > MOST_REPLAYED else _step(expert, given, replies)


def _rows(talk: Consultation[Answer]) -> int:
    return 10 + len(talk.answer.facts) + len(talk.answer.beliefs)


@cached(LRUCache(CACHE_ROWS, _rows), lock=threading.Lock())
def _step(expert: Expert, given: Facts, replies: Facts) -> Consultation[Answer]:
    return _step(expert, given, replies[:-1]).after(*replies[-1]) if replies else expert.consult(dict(given))
