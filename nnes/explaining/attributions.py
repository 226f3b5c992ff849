"""How far each known fact pushed the beliefs: its Shapley value, sampled over orders of learning the facts."""

import numpy as np

from nnes.arrays import Array
from nnes.model.answers import Inference
from nnes.model.background import FEWEST_DRAWS, MOST_DRAWS

WORK = 2_000_000  # orders times known facts times attributes


def pushes(answer: Inference) -> tuple[Array, Array]:
    """The beliefs (outputs,) with no fact known, and the pushes (attributes, outputs) that lead on to the answer's."""
    start = answer.expert.reason(answer.expert.parse({}))[0][:, 0].astype(float)
    moves = _sampled_moves(answer)
    sizes = abs(moves).sum(axis=0)
    # Sampling leaves a little over. Those facts that moved anything share it.
    moves += (answer.beliefs[:, 0] - start - moves.sum(axis=0)) * abs(moves) / np.where(sizes > 0, sizes, 1)
    return answer.beliefs[:, 0] - moves.sum(axis=0), moves


def _sampled_moves(answer: Inference) -> Array:
    """Turn imagined cases into this one, a fact at a time. The unknown facts follow what is known at each step."""
    expert, facts, background = answer.expert, answer.facts[:, 0], answer.expert.background
    known, unknown = (np.flatnonzero(expert.encoding.used & (np.isnan(facts) == gap)) for gap in (False, True))
    count = int(np.clip(WORK // (1 + len(known) * len(facts)), FEWEST_DRAWS, MOST_DRAWS))
    turns, told = np.arange(count), np.full((len(facts), count), np.nan)
    cases = background.draw(told[:, :1], count)[:, 0]
    beliefs, moves = expert.believe(cases), np.zeros((len(facts), len(answer.beliefs)))
    for step in np.random.default_rng(0).permuted(known[:, None].repeat(count, axis=1), axis=0):
        cases[step, turns] = told[step, turns] = facts[step]
        if len(unknown):
            cases[unknown] = background.draw(told, count, turns[:, None])[unknown, :, 0]
        before, beliefs = beliefs, expert.believe(cases)
        np.add.at(moves, step, (beliefs - before).T / count)
    return moves
