"""Charts as plain data, which a terminal, a page and a picture file all draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array


@dataclass(frozen=True, eq=False)
class Series:
    label: str
    x: Array
    y: Array
    style: str = "line"  # or "points", or "guide" for a faint line to judge the others by


@dataclass(frozen=True, eq=False)
class Graph:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    errors: bool = False  # whether the heights are errors, which may span orders of magnitude
    x_ticks: Sequence[tuple[float, str]] = ()  # places and their labels, such as dates; round numbers by default

    @property
    def heights(self) -> Array:
        return np.concatenate([each.y for each in self.series])

    @property
    def log_ticks(self) -> list[float]:
        """Round heights to mark on a logarithmic axis; none where an even one serves."""
        low, high = float(self.heights.min()), float(self.heights.max())
        if not (self.errors and 0 < low < high / 10):
            return []
        powers = range(int(np.floor(np.log10(low))), int(np.log10(high)) + 1)
        ticks = [factor * 10.0**power for power in powers for factor in ((1, 2, 5) if len(powers) < 4 else (1,))]
        return [tick for tick in ticks if low <= tick <= high]

    def as_dict(self) -> dict[str, Any]:
        series = {each.label: {"x": each.x.tolist(), "y": each.y.tolist()} for each in self.series}
        return {"title": self.title, "x": self.x_label, "y": self.y_label, "series": series}


@dataclass(frozen=True, eq=False)
class Confusion:
    title: str
    labels: Sequence[str]
    counts: Array  # (true classes, answers)

    @classmethod
    def of(cls, title: str, score: Mapping[str, Any]) -> "Confusion":
        return cls(title, list(score["classes"]), np.array(score["confusion"]))

    def mistakes(self, most: int) -> list[tuple[str, str, int]]:
        """The commonest mistakes, each as the true class, the answer and the number of cases."""
        wrong = self.counts - np.diag(self.counts.diagonal())
        worst = np.argsort(-wrong, axis=None, kind="stable")[: min(most, np.count_nonzero(wrong))]
        pairs = zip(*np.unravel_index(worst, wrong.shape), strict=True)
        return [(self.labels[true], self.labels[said], wrong.item(true, said)) for true, said in pairs]

    def as_dict(self) -> dict[str, Any]:
        return {"title": self.title, "labels": self.labels, "confusion": self.counts.tolist()}


Chart = Graph | Confusion


def round_ticks(numbers: Array) -> Array:
    """Three to seven multiples of 1, 2 or 5 times a power of ten, within the numbers' range."""
    low, high = float(numbers.min()), float(numbers.max())
    least = max((high - low) / 6 or 1, 1 if numbers.dtype.kind == "i" else 0)
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10 ** np.floor(np.log10(least))) >= least)
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0
