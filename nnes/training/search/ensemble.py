"""Ensemble selection: score trained genomes on held-out cases, and choose those that answer best together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.plan import Plan
from nnes.training.sharpness import best_sharpness

SELECTION_FOLDS = 4
SIZE_PENALTY = 0.001  # the share added to a cost for each doubling of the weights, so that a tie goes to the smaller
# The held-out cases chose a child's parents, so its score on them is too good. This is divided by their number.
BRED_PENALTY = 4


@dataclass(frozen=True, eq=False)
class Candidate:
    genome: Genome
    network: Network  # the genome's, with a member for each split
    sharpness: Array  # (outputs, 1): calibrates the outputs, so that an overconfident member cannot dominate the mean
    outputs: Array  # (outputs, tested cases): held out, and calibrated
    penalty: float  # for its size, and for being bred
    cost: float  # the held-out Brier score, times 1 + penalty


def mean_outputs(members: Sequence[Candidate]) -> Array:
    return np.mean([member.outputs for member in members], axis=0)


class EnsembleSelection:
    def __init__(self, features: Features, plan: Plan) -> None:
        self.features, self.plan = features, plan
        self.cost, self.desired = features.plain.cost, features.plain.desired(features.splits.tested)

    def error(self, outputs: Array) -> float:
        return float(self.cost.brier(outputs, self.desired))

    def score(self, genome: Genome, bred: bool = False) -> Candidate:
        assert genome.network is not None
        examples = self.features.examples(self.features.columns(genome.inputs))
        outputs = examples.held_out(genome.network, self.features.splits)
        sharpness = np.ones((len(outputs), 1), np.float32)
        for span in () if self.plan.truth_table else self.cost.classes:
            sharpness[span] = best_sharpness(outputs[span], self.desired[span])
        outputs *= sharpness
        # A score on few held-out cases is noisy, so there a large network must win by more.
        penalty = float((SIZE_PENALTY + 1 / outputs.shape[1]) * np.log2(genome.network.shape.size))
        penalty += bred * BRED_PENALTY / outputs.shape[1]
        return Candidate(genome, genome.network, sharpness, outputs, penalty, self.error(outputs) * (1 + penalty))

    def select(self, candidates: Sequence[Candidate], cases: Array | None = None) -> list[Candidate]:
        """Greedy ensemble selection, with replacement, on the tested cases that `cases` marks, or else on all."""
        cases = cases if cases is not None and cases.any() else np.ones(self.desired.shape[1], bool)
        outputs = np.stack([each.outputs.compress(cases, axis=1) for each in candidates])
        desired, penalties = self.desired.compress(cases, axis=1), np.array([each.penalty for each in candidates])
        chosen: list[int] = []
        for size in range(1, self.plan.members + 1):
            errors = self.cost.brier((outputs + outputs[chosen].sum(axis=0)) / size, desired)
            chosen.append(int(np.argmin(errors * (1 + (penalties + penalties[chosen].sum()) / size))))
        return [candidates[index] for index in chosen]

    def cross_validated_outputs(self, candidates: Sequence[Candidate]) -> Array:
        """Held-out outputs (outputs, tested cases), each from an ensemble that was selected without that case."""
        outputs, folds = np.empty_like(self.desired), np.arange(self.desired.shape[1]) % SELECTION_FOLDS
        for fold in range(SELECTION_FOLDS):
            tested = folds == fold
            outputs[:, tested] = mean_outputs(self.select(candidates, ~tested))[:, tested]
        return outputs
