"""Judge trained genomes by their held-out answers, and choose those that answer best together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.dataset import Splits
from nnes.training.gradient import Likelihood
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.plan import Plan
from nnes.training.sharpness import best_sharpness

PARTS = 4
SIZE_TAX = 0.001  # the share added to a cost for each doubling of the weights, so that the smaller of two equals wins


@dataclass(frozen=True, eq=False)
class Candidate:
    genome: Genome
    network: Network  # the genome's, with a member for each split
    factors: Array  # (outputs, 1): they calibrate its outputs, so that members have a fair say
    outputs: Array  # (outputs, tested cases): held out, and calibrated
    tax: float
    cost: float  # its Brier score, taxed


def brier(cost: Likelihood, outputs: Array, desired: Array) -> Array:
    """The mean squared error of the beliefs, for outputs (..., outputs, cases). It is steadier than accuracy."""
    errors = cost.slope(outputs, desired)
    return np.einsum("...oc,...oc->...", errors, errors) / desired.shape[1]


class Jury:
    def __init__(self, features: Features, splits: Splits, plan: Plan) -> None:
        self.features, self.splits, self.seats, self.by_heart = features, splits, plan.members, plan.by_heart
        self.cost, self.desired = features.full.cost, features.full.desired(splits.tested)

    def error(self, outputs: Array) -> float:
        return float(brier(self.cost, outputs, self.desired))

    def judge(self, genome: Genome) -> Candidate:
        assert genome.network is not None
        outputs = self.features.examples(genome.binned).held_out(genome.network, self.splits)[0]
        factors = np.ones((len(outputs), 1), np.float32)
        for span in () if self.by_heart else self.cost.classes:
            factors[span] = best_sharpness(outputs[span], self.desired[span])
        outputs *= factors
        # A few held-out cases prove little, so with them a large network must win by more.
        tax = float((SIZE_TAX + 1 / outputs.shape[1]) * np.log2(genome.network.shape.size))
        return Candidate(genome, genome.network, factors, outputs, tax, self.error(outputs) * (1 + tax))

    def choose(self, candidates: Sequence[Candidate], cases: Array | None = None) -> list[Candidate]:
        """Fill each seat in turn with whoever most improves the mean answer to `cases`. One may take several."""
        cases = cases if cases is not None and cases.any() else np.ones(self.desired.shape[1], bool)
        outputs = np.stack([each.outputs.compress(cases, axis=1) for each in candidates])
        desired, taxes = self.desired.compress(cases, axis=1), np.array([each.tax for each in candidates])
        chosen: list[int] = []
        for seat in range(1, self.seats + 1):
            errors = brier(self.cost, (outputs + outputs[chosen].sum(axis=0)) / seat, desired)
            chosen.append(int(np.argmin(errors * (1 + (taxes + taxes[chosen].sum()) / seat))))
        return [candidates[index] for index in chosen]

    def honest_outputs(self, candidates: Sequence[Candidate]) -> Array:
        """Held-out outputs (outputs, tested cases), each from a committee that was chosen without seeing that case."""
        outputs, parts = np.empty_like(self.desired), np.arange(self.desired.shape[1]) % PARTS
        for part in range(PARTS):
            others = parts != part
            committee = self.choose(candidates, others)
            outputs[:, ~others] = np.mean([member.outputs[:, ~others] for member in committee], axis=0)
        return outputs
