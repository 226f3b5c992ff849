"""From an ensemble to the expert's one network, with a check that each step keeps the held-out answers' skill."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.examples import Examples, chunks
from nnes.training.search.editing import scaled, summed, with_inputs
from nnes.training.search.ensemble import Candidate
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.trainer import Trainer
from nnes.training.stage import Stage

# The members train once on all the cases, not on each split, so steps cost less here than in the search.
# Where more generations helped, more steps help too.
FINAL_STEPS = (1.5, 2.5, 4, 5)  # times a first genome's, after two generations, three, four, and more
# On cases that it has learned from, a network may be worse than the held-out answers by no more than these shares:
SKILL_LOST, ERROR_GAINED = 0.25, 0.1  # of their lead over the trivial guess, and of their Brier score
LEEWAY = 0.003  # of the trivial guess's Brier score, for where either of those is near zero


@dataclass(frozen=True, eq=False)
class Ensemble:
    features: Features
    members: list[Candidate]
    held_out_error: float  # the Brier score

    @cached_property
    def splits(self) -> Array:
        """(members,): the split that each starts from. They take turns, but all share the last split's conjunctions."""
        count = len(self.features.splits)
        reads = np.array([each.genome.inputs.conjunctions for each in self.members])
        return np.where(reads, count - 1, np.arange(len(reads)) % count)

    @cached_property
    def columns(self) -> Array:
        """(inputs,): those of the features that any member reads."""
        pairs = zip(self.members, self.splits, strict=True)
        return np.any([self.features.allowed(member.genome.inputs)[split] for member, split in pairs], axis=0)

    @property
    def examples(self) -> Examples:
        return self.features.examples(self.columns)

    def merged(self, trainer: Trainer, generations: int, stage: Stage) -> Network:
        """Train each member on all the cases, and join them. If that loses skill, join them as they were tested."""
        tested = [
            replace(member.genome, network=Network(member.network.shape, member.network.weights[[split]]))
            for member, split in zip(self.members, self.splits, strict=True)
        ]
        fine_tuned = bool(trainer.plan.fine_tuning_steps)
        share = 1 if fine_tuned else np.take(FINAL_STEPS, generations - 2, mode="clip")
        steps = round(share * trainer.plan.steps)
        network = self._joined(trainer.train(tested, steps, stage, self.splits, converged=fine_tuned))
        return network if self.is_matched_by(network) else self._joined(tested)

    def is_matched_by(self, network: Network) -> bool:
        """Whether a network on these inputs answers the tested cases about as well as the held-out networks did."""
        examples, tested, error = self.examples, self.features.splits.tested, self.held_out_error
        parts = [network.forward(examples.centred(examples.facts.take(each, axis=1)))[0] for each in chunks(tested)]
        desired = examples.desired(tested)
        trivial = float(desired.var(axis=1).sum())
        slack = max(0, min(SKILL_LOST * (trivial - error), ERROR_GAINED * error)) + LEEWAY * trivial
        return bool(examples.cost.brier(np.hstack(parts), desired) <= error + slack)

    def _joined(self, genomes: list[Genome]) -> Network:
        networks = [
            with_inputs(each.network, self.features.columns(each.inputs), self.columns)
            for each in genomes
            if each.network
        ]
        return summed(list(map(scaled, networks, [each.sharpness / len(networks) for each in self.members])))
