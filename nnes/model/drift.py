"""Drift: which columns of some new rows are distributed unlike the learned cases.

Each column is cut into ranges, such as "above 35" or one label. A column has shifted when some range's share of the
rows differs from its share of the cases, both by much and beyond luck. The cases' shares come from the background's
histograms and the learned ranges, so the cases themselves are not needed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.errors import listing
from nnes.model.background.bins import midway
from nnes.model.background.fitting import SMALLEST_CLUSTER
from nnes.model.columns import BLANK, LARGEST, Column, is_withheld, plain
from nnes.model.model import Model

FALSE_ALARMS = 0.01  # the most that luck may flag, as a share of tables
SMALLEST_EFFECT = 0.35  # Cohen's h: from 50% to 67%, from 10% to 23%, or from none to 3%
FEWEST_ROWS = 5
MOST_DESIGN_EFFECT = 10  # so that a few large groups, such as sites, do not blind the check
MOST_SAMPLED = 2000  # rows of a batch
MOST_DESCRIBED = 5  # columns


@dataclass(frozen=True)
class Shift:
    """How one column has shifted: `share` of the new rows are `where`, against `learned_share` of the cases."""

    column: str
    where: str  # such as "above 35"
    share: float
    learned_share: float
    outside: bool  # whether that is beyond the learned range

    def __str__(self) -> str:
        shares = f"{self.share:.0%} of these rows, against {self.learned_share:.0%} of the learned cases"
        return f"{self.column} is {self.where} in {shares}." + " Check its unit." * (self.outside and self.share > 0.5)


class _Range(NamedTuple):
    """The facts from `low` to `high`, and how many of the learned cases had one."""

    where: str
    low: float
    high: float
    cases: float
    outside: bool = False


class _Tally:
    """One column's ranges, with the new rows counted in each."""

    def __init__(self, name: str, ranges: Sequence[_Range], learned_total: float) -> None:
        self.name, self.ranges, self.learned_total = name, ranges, learned_total
        self.lows, self.highs, self.learned = np.array([(each.low, each.high, each.cases) for each in ranges]).T
        self.inside = np.zeros(len(ranges))
        self.total = 0.0  # the rows in which the fact is known
        self.sampled = 0  # those of them that were looked at

    def add(self, facts: Array, weight: float) -> None:
        known = np.sort(facts[~np.isnan(facts)])
        self.inside += weight * (known.searchsorted(self.highs, "right") - known.searchsorted(self.lows, "left"))
        self.total += weight * len(known)
        self.sampled += len(known)

    def shift(self, least_evidence: float, design_effect: float) -> tuple[float, Shift] | None:
        """The range that shows a shift most clearly, with its evidence. One that grew reads better, so is preferred."""
        if self.sampled < FEWEST_ROWS:
            return None
        new, old = np.minimum(self.inside / self.total, 1), self.learned / self.learned_total
        large = 2 * abs(np.arcsin(np.sqrt(new)) - np.arcsin(np.sqrt(old))) >= SMALLEST_EFFECT
        if not large.any():
            return None
        evidence = _log_likelihood_ratio(new, self.sampled, old, self.learned_total)
        # Most rows lying outside the learned range is worth saying, however few subjects they come from.
        mostly_outside = np.array([each.outside for each in self.ranges]) & (new > 0.5)
        flagged = np.flatnonzero(large & (evidence > least_evidence * np.where(mostly_outside, 1, design_effect)))
        if not len(flagged):
            return None
        best = max(flagged.tolist(), key=lambda at: (mostly_outside[at], new[at] > old[at], evidence[at]))
        found = self.ranges[best]
        return evidence.max(), Shift(self.name, found.where, new.item(best), old.item(best), found.outside)


class DriftCheck:
    """Takes new rows a batch at a time, and keeps only counts."""

    def __init__(self, expert: Model) -> None:
        self._columns = (*expert.features, *expert.targets)
        self._tallies = {index: tally for index, tally in enumerate(_tallies(expert)) if tally}
        self._rng = np.random.default_rng(0)
        # One subject's rows are alike, so together they weigh little more than one row does.
        subjects = expert.record.work.get("subjects")
        self._design_effect = min(expert.record.rows / subjects, MOST_DESIGN_EFFECT) if subjects else 1

    def add(self, facts: Sequence[Array] | Array, rejected: Mapping[int, Mapping[int, str]] | None = None) -> None:
        """`facts` has a row for each attribute, and may go on to the targets. `rejected` is as `Cells` gives it."""
        rows = len(facts[0])
        sample = self._rng.choice(rows, min(rows, MOST_SAMPLED), replace=False)
        for index, tally in self._tallies.items():
            if rows and index < len(facts):
                sampled, labels = facts[index][sample].astype(float), self._columns[index].labels
                if labels and rejected and rejected.get(index):
                    sampled[np.isin(sample, list(rejected[index]))] = len(labels)
                tally.add(sampled, rows / len(sample))

    def shifts(self) -> list[Shift]:
        """The columns that have shifted, the clearest first."""
        tests = sum(len(tally.ranges) for tally in self._tallies.values())
        least_evidence = np.log(max(tests, 1) / FALSE_ALARMS)  # Chernoff's bound, with Bonferroni's correction
        found = filter(None, (tally.shift(least_evidence, self._design_effect) for tally in self._tallies.values()))
        return [shift for _, shift in sorted(found, key=lambda pair: -pair[0])]


def find_drift(
    expert: Model, facts: Sequence[Array] | Array, rejected: Mapping[int, Mapping[int, str]] | None = None
) -> list[Shift]:
    """The shifts in a single batch. The arguments are those of `DriftCheck.add`."""
    check = DriftCheck(expert)
    check.add(facts, rejected)
    return check.shifts()


def drift_notes(shifts: Sequence[Shift], consequence: str = "The answers may be less reliable.") -> list[str]:
    if not shifts:
        return []
    names = listing((shift.column for shift in shifts), most=12)
    some = "A column has" if len(shifts) == 1 else f"{len(shifts):,} columns have"
    return [f"{some} shifted since the expert learned: {names}. {consequence}", *map(str, shifts[:MOST_DESCRIBED])]


def _log_likelihood_ratio(new: Array, rows: float, old: Array, cases: float) -> Array:
    """Half the G-test's statistic, for whether a share of some rows and a share of the cases differ."""
    pooled = (new * rows + old * cases) / (rows + cases)
    return (rows + cases) * _entropy(pooled) - rows * _entropy(new) - cases * _entropy(old)


def _entropy(shares: Array) -> Array:
    shares = shares.clip(1e-12, 1 - 1e-12)
    return np.asarray(-shares * np.log(shares) - (1 - shares) * np.log1p(-shares))


def _tallies(expert: Model) -> Iterator[_Tally | None]:
    """One for each attribute, then each target; None where nothing is known of how its cases were distributed."""
    bins, counts = expert.background.bins, expert.background.mixture.counts.sum(axis=0)
    for index, attribute in enumerate(expert.features):
        comparable = expert.layout.having("askable")[index] and not is_withheld(attribute)  # dates always move on
        comparable &= attribute.origin == "cases"
        histogram = counts[bins.of(index)]
        yield _tally(attribute, histogram, bins.centres[bins.along(index)], expert.record.rows) if comparable else None
    for target in expert.targets:
        classes = expert.record.held_out.get(target.name, {}).get("classes", {})
        histogram = np.array([classes.get(label, {}).get("cases", 0) for label in target.labels])
        yield _tally(target, histogram, np.empty(0), expert.record.rows)


def _tally(column: Column, histogram: Array, centres: Array, rows: int) -> _Tally | None:
    total = float(histogram.sum())
    if total < 2 * SMALLEST_CLUSTER:  # the network does not read it, or the background is made up to hide a few cases
        return _Tally(column.name, _beyond_range(column), rows) if column.is_number and rows else None
    if column.labels:
        return _Tally(column.name, list(_label_ranges(column, histogram)), total)
    return _Tally(column.name, [*_beyond_range(column), *_number_ranges(centres, histogram)], total)


def _beyond_range(column: Column) -> list[_Range]:
    return [
        _Range(f"above {plain(column.high)}", np.nextafter(column.high, np.inf), LARGEST, 0, outside=True),
        _Range(f"below {plain(column.low)}", -LARGEST, np.nextafter(column.low, -np.inf), 0, outside=True),
    ]


def _number_ranges(centres: Array, histogram: Array) -> Iterator[_Range]:
    for place, edge in enumerate(midway(centres).tolist(), 1):
        yield _Range(f"{plain(edge)} or more", edge, LARGEST, histogram[place : len(centres)].sum())
        yield _Range(f"below {plain(edge)}", -LARGEST, np.nextafter(edge, -np.inf), histogram[:place].sum())
    if len(histogram) > len(centres):
        yield _Range("blank", BLANK, BLANK, histogram[-1])


def _label_ranges(column: Column, histogram: Array) -> Iterator[_Range]:
    for code, label in enumerate(column.labels):
        yield _Range(f"'{label}'" if label else "blank", code, code, histogram[code])
    # Fresh rows bring new labels about as often as a case had a label of its own (the Good-Turing estimate).
    yield _Range("a new value", len(column.labels), LARGEST, (histogram == 1).sum())
