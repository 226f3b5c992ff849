"""Whether rows are a copy of stored cases, or only equal to them by chance. Rows are compared by their fingerprints."""

import math
from collections.abc import Iterable

import numpy as np
import polars as pl

from nnes.arrays import Array

NEW = -1  # in place of a stored case's index
BEYOND_CHANCE = math.log(1000)  # evidence is the negative log of the probability of a coincidence


def fingerprints(columns: Iterable[pl.Series | Array]) -> Array:
    """(cases,): equal for cases that are equal in all of the columns."""
    return pl.DataFrame({str(index): column for index, column in enumerate(columns)}).hash_rows().to_numpy()


def paired(these: Array, those: Array) -> Array:
    """For each of `these`, the index of an equal among `those`, or NEW. None of `those` is used twice."""
    mine, theirs = np.argsort(these, kind="stable"), np.argsort(those, kind="stable")
    marks, among = these[mine], those[theirs]
    place = np.searchsorted(among, marks) + np.arange(len(marks)) - np.searchsorted(marks, marks)
    found, partners = place < np.searchsorted(among, marks, "right"), np.full(len(these), NEW)
    partners[mine[found]] = theirs[place[found]]
    return partners


def unpaired(these: Array, those: Array) -> Array:
    """Which of `these` are left over when equal marks pair off, one to one."""
    return paired(these, those) == NEW


def occurrences(marks: Array, among: Array) -> Array:
    """For each mark, how many equals it has."""
    among = np.sort(among)
    return np.searchsorted(among, marks, "right") - np.searchsorted(among, marks)


def repeated_share(marks: Array) -> float:
    """The Good-Turing estimate of how often a new case equals one of these."""
    return float(np.mean(occurrences(marks, marks) > 1))


def match_evidence(rows: Array, stored: Array) -> float:
    """The evidence that more rows equal a stored case than would in a new batch (Chernoff's binomial bound)."""
    chance = (repeated_share(stored) * len(stored) + 1) / (len(stored) + 1)
    seen = float(np.isin(rows, stored).mean())
    if seen <= chance:
        return 0
    divergence = sum(p * math.log(p / q) for p, q in [(seen, chance), (1 - seen, 1 - chance)] if p)
    return len(rows) * divergence


def find_run(run: Array, among: Array) -> int | None:
    """Where the marks last stand together, in this order."""
    offset = among.tobytes().rfind(run.tobytes())
    return None if offset < 0 else offset // run.itemsize


def overlaps(stored: Array, rows: Array) -> list[int]:
    """Each n, longest first, for which the first n rows are the last n stored (Knuth-Morris-Pratt failure function)."""
    most = min(len(stored), len(rows))
    text, borders = [*rows[:most].tolist(), None, *stored[-most:].tolist()], [0]
    for mark in text[1:]:
        length = borders[-1]
        while length and mark != text[length]:
            length = borders[length - 1]
        borders.append(length + (mark == text[length]))
    lengths = [borders[-1]]
    while lengths[-1]:
        lengths.append(borders[lengths[-1] - 1])
    return lengths[:-1]


def run_evidence(run: Array, stored: Array) -> Array:
    """(rows,): the evidence that the run, up to each row, is a copy. A repeat adds none, as a table may be sorted."""
    return np.cumsum(_surprise(run, stored) * np.r_[True, run[1:] != run[:-1]])


def opens_with_copy(rows: Array, among: Array, stored: Array) -> bool:
    """Whether the first rows stand somewhere in `among`, and are too many to do so by chance."""
    enough = int(np.searchsorted(run_evidence(rows, stored), BEYOND_CHANCE + math.log(len(among))))
    return enough < len(rows) and find_run(rows[: enough + 1], among) is not None


def find_resorted(rows: Array, stored: Array) -> int | None:
    """Where just these rows stand together in any order, if that is beyond chance."""
    sums = np.cumsum(np.r_[np.uint64(0), stored])  # a sum of fingerprints is one that ignores order
    starts = np.flatnonzero(sums[len(rows) :] - sums[: -len(rows)] == rows.sum())
    if not len(starts):
        return None
    kinds, counts = np.unique(rows, return_counts=True)
    surprise = _surprise(kinds, stored)
    orders = math.lgamma(len(rows) + 1) - sum(map(math.lgamma, counts + 1))
    evidence = min(counts @ surprise - orders, surprise.sum())  # multinomial; the cap is for sorted tables
    sure = evidence > BEYOND_CHANCE + math.log(len(stored) - len(rows) + 1)
    return int(starts[-1]) if sure else None


def _surprise(marks: Array, stored: Array) -> Array:
    return np.log(len(stored) / np.maximum(occurrences(marks, stored), 1))
