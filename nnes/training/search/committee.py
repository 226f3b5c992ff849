"""Judge trained genomes by their held-out answers, and choose those that answer best together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnes.network import Array
from nnes.training.examples import Examples
from nnes.training.gradient import Likelihood
from nnes.training.lesson import Splits
from nnes.training.search.genomes import Genome
from nnes.training.sharpness import best_sharpness

PARTS = 4
# A genome's cost is raised by this share for each doubling of its weights, so that the smaller of two equals wins.
SIZE_TAX, SIZE_TAX_CASES = 0.001, 1.0  # the second is divided by the held-out cases: a few of them prove little


@dataclass(frozen=True, eq=False)
class Candidate:
    genome: Genome
    factors: Array  # (outputs, 1): they calibrate its outputs, so that members have a fair say
    outputs: Array  # (outputs, tested cases): held out, and calibrated
    tax: float


def candidate(genome: Genome, examples: Examples, splits: Splits, desired: Array) -> Candidate:
    assert genome.network is not None
    outputs, factors = examples.held_out(genome.network, splits)[0], np.ones((examples.outputs, 1), np.float32)
    for span in examples.cost.classes:
        factors[span] = best_sharpness(outputs[span], desired[span])
    tax = (SIZE_TAX + SIZE_TAX_CASES / outputs.shape[1]) * np.log2(genome.network.shape.size)
    return Candidate(genome, factors, outputs * factors, float(tax))


def brier(cost: Likelihood, outputs: Array, desired: Array) -> Array:
    """The mean squared error of the beliefs, for outputs (..., outputs, cases). It is steadier than accuracy."""
    errors = cost.slope(outputs, desired)
    return np.einsum("...oc,...oc->...", errors, errors) / desired.shape[1]


def costs(candidates: Sequence[Candidate], cost: Likelihood, desired: Array) -> Array:
    return np.array([brier(cost, each.outputs, desired) * (1 + each.tax) for each in candidates])


def choose(candidates: Sequence[Candidate], seats: int, cost: Likelihood, desired: Array, cases: Array) -> list[int]:
    """Fill each seat in turn with whoever most improves the mean answer to `cases`. One genome may take several."""
    outputs, desired = np.stack([each.outputs[:, cases] for each in candidates]), desired[:, cases]
    taxes = np.array([each.tax for each in candidates])
    chosen: list[int] = []
    for seat in range(1, seats + 1):
        together = (outputs + outputs[chosen].sum(axis=0)) / seat
        chosen.append(int(np.argmin(brier(cost, together, desired) * (1 + (taxes + taxes[chosen].sum()) / seat))))
    return chosen


def honest_outputs(candidates: Sequence[Candidate], seats: int, cost: Likelihood, desired: Array) -> Array:
    """Held-out outputs (outputs, tested cases), each from a committee that was chosen without looking at that case."""
    outputs, parts = np.empty_like(desired), np.arange(desired.shape[1]) % PARTS
    for part in range(PARTS):
        judged = parts != part
        chosen = choose(candidates, seats, cost, desired, np.flatnonzero(judged if judged.any() else ~judged))
        outputs[:, ~judged] = np.mean([candidates[index].outputs[:, ~judged] for index in chosen], axis=0)
    return outputs
