"""What a model has still to explain, and how much of it a conjunction would."""

import numpy as np

from nnes.arrays import Array
from nnes.training.gradient import Likelihood

SHRINKAGE = 0.5  # of each step, which leaves room for a similar conjunction to soften it
RIDGE = 2.0  # added to the curvature, so that a few cases cannot earn a large weight


class Residuals:
    """A genome is a row of the numbers of conditions, as in `Vocabulary`."""

    def __init__(self, cost: Likelihood, holds: Array, outputs: Array, desired: Array) -> None:
        """`holds` is (conditions + 1, cases), and `outputs` (outputs, cases) are the model's."""
        self.cost, self.holds, self.outputs, self.desired = cost, holds, outputs, desired
        self._measure()

    def all_hold(self, genomes: Array) -> Array:
        """(genomes, cases)."""
        return np.logical_and.reduce(self.holds.take(genomes.T, 0))

    def fitness(self, genomes: Array, price: float) -> Array:
        """(genomes,): the score test's chi-squared on the output that each helps most, less its conditions' price."""
        sums = (self.all_hold(genomes).astype(np.float32) @ self._terms).T
        (errors, *inside), (_, *outside) = (each.reshape(3, -1, len(genomes)) for each in (sums, self._totals - sums))
        # The larger of the expected and the observed variance, so that a few wild cases do not pass for a pattern.
        gains = errors**2 * (1 / (np.maximum(*inside) + RIDGE) + 1 / (np.maximum(*outside) + RIDGE))
        return gains.max(axis=0) - price * np.maximum(np.count_nonzero(genomes, axis=1), 1)

    def absorb(self, genome: Array) -> None:
        """A Newton step on the conjunction and its single conditions, whose own effects it may have been hiding."""
        parts = self.holds[np.union1d(genome, 0)]
        inputs = np.vstack([parts, parts.all(axis=0)], dtype=np.float32)
        hessians = (inputs * self.curvature[:, None]) @ inputs.T + RIDGE * np.eye(len(inputs), dtype=np.float32)
        weights = np.linalg.solve(hessians, (self.errors @ inputs.T)[..., None])[..., 0]
        for span in self.cost.classes:  # softmax scores push against one another
            weights[span] *= 1 - 1 / (span.stop - span.start)
        self.outputs = self.outputs + SHRINKAGE * weights @ inputs
        self._measure()

    def _measure(self) -> None:
        beliefs, is_value = self.cost.beliefs(self.outputs), np.ones(len(self.outputs), bool)
        self.errors, self.curvature = self.desired - beliefs, np.ones_like(beliefs)  # the cost's two derivatives
        for span in self.cost.classes:
            self.curvature[span], is_value[span] = beliefs[span] * (1 - beliefs[span]), False
        offset = self.errors.sum(axis=1, keepdims=True) / (self.curvature.sum(axis=1, keepdims=True) + RIDGE)
        errors = self.errors - offset * self.curvature
        errors[is_value] /= errors[is_value].std(axis=1, keepdims=True) + 1e-6
        self._terms = np.vstack([errors, self.curvature, errors**2]).T  # (cases, 3 * outputs)
        self._totals = self._terms.sum(axis=0)[:, None]
