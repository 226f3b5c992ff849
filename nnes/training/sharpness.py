"""Temperature scaling: the factor that makes a class's probabilities as sure as they have earned."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import softmax

LEAST, MOST = 0.01, 100.0


def best_sharpness(scores: Array, desired: Array) -> float:
    """The factor with the least log loss on held-out scores (classes, cases): where the expected score is the true one.

    One imagined mistake is shared among the cases, so that a clean record on a few of them does not claim certainty.
    """
    doubt = 1 / (scores.shape[1] + 2)
    scores = scores - scores.max(axis=0)
    true_score = np.vdot(scores, (1 - doubt) * desired + doubt / len(scores))
    low, high = LEAST, MOST
    for _ in range(10):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if np.vdot(scores, softmax(scores * middle)) < true_score else (low, middle)
    return float((low * high) ** 0.5)
