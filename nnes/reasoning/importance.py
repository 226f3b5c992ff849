"""How much each attribute matters to an expert's answers."""

from typing import TYPE_CHECKING

import numpy as np

from nnes.network import Array

if TYPE_CHECKING:
    from nnes.reasoning.expert import Expert

FEWEST_CASES, MOST_CASES = 32, 1024
MOST_SEARCHED = 60
TRIALS = 20_000  # cases times attributes


def importance(expert: "Expert") -> Array:
    """(attributes,): shares of how far the beliefs move, when one fact of an imagined case is swapped for another's."""
    used = np.flatnonzero(expert.encoding.used)
    facts = expert.background.imagine(int(np.clip(TRIALS // max(1, len(used)), FEWEST_CASES, MOST_CASES)))
    beliefs, moves = expert.believe(facts), np.zeros(len(facts))
    for index in used:
        own = facts[index].copy()
        facts[index] = np.roll(own, 1)
        moves[index] = abs(expert.believe(facts) - beliefs).sum()
        facts[index] = own
    return moves / (moves.sum() or 1)


def weightiest(expert: "Expert", among: Array | bool = True) -> list[int]:
    """The positions of the attributes that matter most, of those marked in `among`: enough to search through."""
    shares = expert.influence * among
    return [index for index in np.argsort(-shares, kind="stable")[:MOST_SEARCHED].tolist() if shares[index]]
