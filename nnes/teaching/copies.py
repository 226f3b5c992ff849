"""Whether rows are a copy of stored cases, or only equal to them by chance. Rows are compared by their fingerprints."""

import math

import numpy as np

from nnes.arrays import Array

NEW = -1  # in place of a stored case's index
BEYOND_CHANCE = math.log(1000)  # evidence is the negative log of the probability of a coincidence


def paired(these: Array, those: Array) -> Array:
    """For each of `these`, the index of an equal among `those`, or NEW. None of `those` is used twice."""
    mine, theirs = np.argsort(these, kind="stable"), np.argsort(those, kind="stable")
    hashes, among = these[mine], those[theirs]
    place = np.searchsorted(among, hashes) + np.arange(len(hashes)) - np.searchsorted(hashes, hashes)
    found, partners = place < np.searchsorted(among, hashes, "right"), np.full(len(these), NEW)
    partners[mine[found]] = theirs[place[found]]
    return partners


def unpaired(these: Array, those: Array) -> Array:
    """Which of `these` have no partner in `paired`."""
    return paired(these, those) == NEW


def occurrences(hashes: Array, among: Array) -> Array:
    """How often each hash occurs in `among`."""
    among = np.sort(among)
    return np.searchsorted(among, hashes, "right") - np.searchsorted(among, hashes)


def repeated_share(hashes: Array) -> float:
    """The Good-Turing estimate of how often a new case equals one of these."""
    return float(np.mean(occurrences(hashes, hashes) > 1))


def match_evidence(rows: Array, stored: Array) -> float:
    """The evidence that more rows equal a stored case than would in a new batch (Chernoff's binomial bound)."""
    chance = (repeated_share(stored) * len(stored) + 1) / (len(stored) + 1)
    seen = float(np.isin(rows, stored).mean())
    if seen <= chance:
        return 0
    divergence = sum(p * math.log(p / q) for p, q in [(seen, chance), (1 - seen, 1 - chance)] if p)
    return len(rows) * divergence


def find_run(run: Array, among: Array) -> int | None:
    """The start of the last occurrence of `run` in `among`, as consecutive rows in the same order."""
    offset = among.tobytes().rfind(run.tobytes())
    return None if offset < 0 else offset // run.itemsize


def overlaps(stored: Array, rows: Array) -> list[int]:
    """Each n, longest first, for which the first n rows are the last n stored (Knuth-Morris-Pratt failure function)."""
    most = min(len(stored), len(rows))
    text, borders = [*rows[:most].tolist(), None, *stored[-most:].tolist()], [0]
    for value in text[1:]:
        length = borders[-1]
        while length and value != text[length]:
            length = borders[length - 1]
        borders.append(length + (value == text[length]))
    lengths = [borders[-1]]
    while lengths[-1]:
        lengths.append(borders[lengths[-1] - 1])
    return lengths[:-1]


def run_evidence(run: Array, stored: Array) -> Array:
    """(rows,): the evidence that the run, up to each row, is a copy. A repeat adds none, as a table may be sorted."""
    return np.cumsum(_surprisal(run, stored) * np.r_[True, run[1:] != run[:-1]])


def opens_with_copy(rows: Array, among: Array, stored: Array) -> bool:
    """Whether a prefix of `rows`, too long to match by chance, occurs in `among`."""
    enough = int(np.searchsorted(run_evidence(rows, stored), BEYOND_CHANCE + math.log(len(among))))
    return enough < len(rows) and find_run(rows[: enough + 1], among) is not None


def find_resorted(rows: Array, stored: Array) -> int | None:
    """The start of a block of stored cases that is these rows in any order, if that is beyond chance."""
    sums = np.cumsum(np.r_[np.uint64(0), stored])  # a block's sum does not depend on its order
    starts = np.flatnonzero(sums[len(rows) :] - sums[: -len(rows)] == rows.sum())
    start = next((int(at) for at in starts[::-1] if not unpaired(rows, stored[at : at + len(rows)]).any()), None)
    if start is None:  # equal sums alone are no proof
        return None
    kinds, counts = np.unique(rows, return_counts=True)
    surprisal = _surprisal(kinds, stored)
    orders = math.lgamma(len(rows) + 1) - sum(map(math.lgamma, counts + 1))
    evidence = min(counts @ surprisal - orders, surprisal.sum())  # multinomial; the cap is for sorted tables
    sure = evidence > BEYOND_CHANCE + math.log(len(stored) - len(rows) + 1)
    return start if sure else None


def _surprisal(hashes: Array, stored: Array) -> Array:
    """The negative log of each one's share of the stored cases."""
    return np.log(len(stored) / np.maximum(occurrences(hashes, stored), 1))
