"""Temperature scaling: the factor on class scores (1 / temperature) that calibrates their probabilities."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import softmax

LEAST, MOST = 0.01, 100.0


def best_sharpness(scores: Array, desired: Array) -> float:
    """The factor with the least log loss on held-out scores (classes, cases).

    Bisection finds where the loss's derivative is zero: there the expected score equals the true class's score. The
    labels are smoothed by about one mistake in all, so that a few cases, all right, do not give certainty.
    """
    smoothing = 1 / (scores.shape[1] + 2)
    scores = scores - scores.max(axis=0)
    true_score = np.vdot(scores, (1 - smoothing) * desired + smoothing / len(scores))
    low, high = LEAST, MOST
    for _ in range(10):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if np.vdot(scores, softmax(scores * middle)) < true_score else (low, middle)
    return float((low * high) ** 0.5)
