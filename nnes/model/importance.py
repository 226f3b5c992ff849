"""How much each attribute matters to an expert's answers."""

from collections.abc import Callable

import numpy as np

from nnes.arrays import Array
from nnes.model.background import Background

FEWEST_CASES, MOST_CASES = 32, 1024
TRIALS = 20_000  # cases times attributes


def importance(believe: Callable[[Array], Array], background: Background, read: Array) -> Array:
    """(attributes,): shares of how far the beliefs move, when one fact of an imagined case is swapped for another's."""
    used = np.flatnonzero(read)
    facts = background.imagine(int(np.clip(TRIALS // max(1, len(used)), FEWEST_CASES, MOST_CASES)))
    beliefs, moves = believe(facts), np.zeros(len(facts))
    for index in used:
        own = facts[index].copy()
        facts[index] = np.roll(own, 1)
        moves[index] = abs(believe(facts) - beliefs).sum()
        facts[index] = own
    return moves / (moves.sum() or 1)
