"""How well a class's probability ranks its cases above the others: ROC-AUC, and the bins that its curves need."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.rounding import SHARED_BY, significant

MOST_BINS = 30
MOST_CURVES = 6  # classes
CALIBRATION_POINTS = 10
CASES_A_POINT = 50  # on average, in a calibration curve


def auc(probabilities: Array, positive: Array) -> float | None:
    """The chance that a case of the class gets a higher probability than another case does. A tie counts as half."""
    own, others = np.sort(probabilities[positive]), np.sort(probabilities[~positive])
    if not len(own) or not len(others):
        return None
    wins = others.searchsorted(own, "left").sum() + others.searchsorted(own, "right").sum()
    return float(wins / 2 / len(own) / len(others))


@dataclass(frozen=True, eq=False)
class RiskBins:
    """Cases grouped by the probability that they were given for one class, highest first.

    A bin has at least SHARED_BY cases and a rounded mean, so it can be stored without giving a case away.
    """

    cases: Array  # (bins,)
    positives: Array  # (bins,): the cases that were of the class
    probability: Array  # (bins,): the mean

    @classmethod
    def of(cls, probabilities: Array, positive: Array) -> "RiskBins":
        order = np.argsort(-probabilities)
        probabilities, positive = probabilities[order].astype(float), positive[order]
        starts = _bin_starts(probabilities, positive)
        cases = np.diff(starts, append=len(order))
        means = np.add.reduceat(probabilities, starts) / cases
        rounded = np.array([significant(mean, 2) for mean in means])
        return cls(cases, np.add.reduceat(positive, starts, dtype=int), rounded)

    def as_dict(self) -> dict[str, list[float]]:
        return {name: array.tolist() for name, array in vars(self).items()}

    @property
    def base_rate(self) -> float:
        return float(self.positives.sum() / self.cases.sum())

    @property
    def recall(self) -> Array:
        """(bins,): if every case up to the end of each bin were answered with the class. Likewise the next three."""
        return np.asarray(self.positives.cumsum() / self.positives.sum())

    @property
    def precision(self) -> Array:
        return np.asarray(self.positives.cumsum() / self.cases.cumsum())

    @property
    def false_positive_rate(self) -> Array:
        negatives = self.cases - self.positives
        return np.asarray(negatives.cumsum() / negatives.sum())

    @property
    def flagged(self) -> Array:
        """The share of all the cases."""
        return np.asarray(self.cases.cumsum() / self.cases.sum())

    def calibration(self) -> tuple[Array, Array]:
        """The mean probability given and the rate observed, lowest first, in bins that are merged to lessen noise."""
        points = min(CALIBRATION_POINTS, len(self.cases), 2 + self.cases.sum() // CASES_A_POINT)
        merged = np.arange(len(self.cases)) * points // len(self.cases)
        cases, expected, observed = (
            np.bincount(merged, each)[::-1] for each in (self.cases, self.cases * self.probability, self.positives)
        )
        return expected / cases, observed / cases


def stored_bins(score: Mapping[str, Any]) -> dict[str, RiskBins]:
    """By class. A value's score has none, and nor has one that was stored in format 1."""
    return {
        label: RiskBins(**{name: np.array(row) for name, row in bins.items()})
        for label, bins in score.get("risk_bins", {}).items()
    }


def curve_classes(classes: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The classes that get curves: the rarer of two, or else those with the lowest AUC. Each needs enough cases."""
    total = sum(each["cases"] for each in classes.values())
    enough = [label for label, each in classes.items() if SHARED_BY <= each["cases"] <= total - SHARED_BY]
    if len(classes) == 2:
        return sorted(enough, key=lambda label: -classes[label]["cases"])[-1:]
    hardest = sorted(enough, key=lambda label: classes[label]["auc"])[:MOST_CURVES]
    return [label for label in enough if label in hardest]


def _bin_starts(probabilities: Array, positive: Array) -> Array:
    """Cut sorted cases at even steps along the ROC curve, so that a rare class gets half the bins. Ties stay whole."""
    travelled = np.where(positive, 0.5 / positive.sum(), 0.5 / (~positive).sum()).cumsum()
    possible = np.append(np.flatnonzero(np.diff(probabilities)) + 1, len(positive))
    wanted = travelled.searchsorted(np.arange(1, MOST_BINS) / MOST_BINS) + 1
    starts = [0]
    for cut in possible[possible.searchsorted(wanted)].tolist():
        if starts[-1] + SHARED_BY <= cut <= len(positive) - SHARED_BY:
            starts.append(cut)
    return np.array(starts)
