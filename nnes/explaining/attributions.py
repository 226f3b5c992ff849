"""How far each known fact pushed the beliefs: its Shapley value, estimated by permutation sampling."""

import numpy as np

from nnes.arrays import Array
from nnes.model.background.distribution import FEWEST_DRAWS, MOST_DRAWS
from nnes.model.inference import Inference

BUDGET = 2_000_000  # permutations times known facts times attributes


def pushes(answer: Inference) -> tuple[Array, Array]:
    """The beliefs (outputs,) with no fact known, and the pushes (attributes, outputs) that sum to the rest."""
    start = answer.expert.reason(answer.expert.parse({}))[0][:, 0].astype(float)
    values = _contributions(answer)
    sizes = abs(values).sum(axis=0)
    # Spread the sampling error over the facts, in proportion to their size, so that the sum is exact.
    values += (answer.beliefs[:, 0] - start - values.sum(axis=0)) * abs(values) / np.where(sizes > 0, sizes, 1)
    return answer.beliefs[:, 0] - values.sum(axis=0), values


def _contributions(answer: Inference) -> Array:
    """Mean marginal contributions: set the known facts of synthetic cases one by one, redrawing the unknown ones."""
    expert, facts, background = answer.expert, answer.facts[:, 0], answer.expert.background
    known, unknown = (np.flatnonzero(expert.needed & (np.isnan(facts) == gap)) for gap in (False, True))
    count = int(np.clip(BUDGET // (1 + len(known) * len(facts)), FEWEST_DRAWS, MOST_DRAWS))
    samples, revealed = np.arange(count), np.full((len(facts), count), np.nan)
    cases = background.draw(revealed[:, :1], count)[:, 0]
    beliefs, values = expert.believe(cases), np.zeros((len(facts), len(answer.beliefs)))
    for step in np.random.default_rng(0).permuted(known[:, None].repeat(count, axis=1), axis=0):
        cases[step, samples] = revealed[step, samples] = facts[step]
        if len(unknown):
            cases[unknown] = background.draw(revealed, count, samples[:, None])[unknown, :, 0]
        before, beliefs = beliefs, expert.believe(cases)
        np.add.at(values, step, (beliefs - before).T / count)
    return values
