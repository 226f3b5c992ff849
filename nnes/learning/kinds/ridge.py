"""Ridge regression on a sparse matrix, by conjugate gradients."""

from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array

MOST_STEPS = 40
TOLERANCE = 1e-5  # of the squared gradient, as a share of its size at zero weights


@dataclass(frozen=True, eq=False)
class Sparse:
    """A matrix (cases, slots), given by the row and slot of each entry. An entry's value is its row's factor."""

    rows: Array  # (entries,)
    slots: Array  # (entries,)
    factors: Array  # (cases,)
    width: int

    def times(self, weights: Array) -> Array:
        """(slots,) to (cases,)."""
        return np.asarray(np.bincount(self.rows, weights[self.slots], len(self.factors)) * self.factors)

    def transposed_times(self, values: Array) -> Array:
        """(cases,) to (slots,)."""
        return np.bincount(self.slots, (values * self.factors)[self.rows], self.width)

    def take(self, kept: Array) -> "Sparse":
        """The rows that are marked in `kept` (cases,)."""
        entries = kept[self.rows]
        return Sparse((kept.cumsum() - 1)[self.rows[entries]], self.slots[entries], self.factors[kept], self.width)


class Covariates:
    """Other columns, fitted together with the sparse ones so that no term takes the credit for their effects."""

    def __init__(self, inputs: Array) -> None:
        """`inputs` is (cases, columns)."""
        self.inputs, size = inputs, inputs.shape[1]
        self.inverse = np.linalg.inv(inputs.T @ inputs + (1e-3 + 5 * size**2 / len(inputs) ** 2) * np.eye(size))

    def coefficients(self, values: Array) -> Array:
        return np.asarray(self.inverse @ (values @ self.inputs))

    def residuals(self, values: Array) -> Array:
        return np.asarray(values - self.inputs @ self.coefficients(values))


def ridge(
    matrix: Sparse, covariates: Covariates, desired: Array, penalties: Array, diagonal: Array, start: Array
) -> Array:
    """The weights (slots,) that minimise the squared error plus the sum of `penalties` times their squares.

    `diagonal` (slots,) is the sum of squares of each column, which serves as the preconditioner.
    """

    def curvature(weights: Array) -> Array:
        return np.asarray(matrix.transposed_times(covariates.residuals(matrix.times(weights))) + penalties * weights)

    weights, scale = start.copy(), 1 / (diagonal + penalties)
    descent = matrix.transposed_times(covariates.residuals(desired))
    enough = TOLERANCE * (descent @ (scale * descent))
    if weights.any():
        descent -= curvature(weights)
    direction = scale * descent
    size = descent @ direction
    for _ in range(MOST_STEPS):
        if size <= enough:
            break
        curved = curvature(direction)
        step = size / (direction @ curved)
        weights += step * direction
        descent -= step * curved
        size, last = descent @ (scale * descent), size
        direction = scale * descent + size / last * direction
    return weights
