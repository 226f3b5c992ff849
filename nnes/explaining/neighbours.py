"""Case-based reasoning: the stored cases that are most like a new one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, named
from nnes.model.model import Model
from nnes.model.outputs import desired_outputs

VOTERS = 5
MOST_VOTERS = 20_000  # of the stored cases, evenly spread, so that answering a table does not take quadratic time
ROOM = 200_000  # distances at a time
TIE_BREAK = 1e-4  # the weight of a fact that the network ignores
APART = 3  # standard deviations between two numbers that have nothing in common


@dataclass(frozen=True)
class SimilarCase:
    case: int  # its place among the stored cases, from 1
    similarity: float  # 1 where every known fact is the same
    targets: dict[str, Any]  # how it was solved
    differences: dict[str, Any]  # its facts, where they differ from the known ones; most telling first
    notes: dict[str, str]  # its cells in the columns set aside, such as an id


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Cases differ by the mean of their facts' differences, each from 0 to 1, weighted by importance."""

    expert: Model

    def beliefs(self, facts: Array) -> Array:
        """Facts (attributes, cases) to beliefs (outputs, cases): the nearest cases vote, the nearer the louder."""
        solved, stride = self.expert.solved, -(-len(self.expert.solved) // MOST_VOTERS)
        stored = np.ascontiguousarray(solved.facts[:, ::stride])
        desired = desired_outputs(self.expert.targets, solved.truth[:, ::stride])
        size = 1 + ROOM // stored.shape[1]
        parts = (facts[:, start : start + size] for start in range(0, facts.shape[1], size))
        return np.hstack([_vote(self._distances(part, stored), desired) for part in parts])

    def most_like(self, facts: Array, count: int = 3) -> list[SimilarCase]:
        """The stored cases nearest to one case's facts (attributes, 1)."""
        if np.isnan(facts).all():
            return []
        distances = self._distances(facts, self.expert.solved.facts)[0]
        nearest = np.argsort(distances, kind="stable")[:count].tolist()
        return [self._describe(case, 1 - float(distances[case]), facts[:, 0]) for case in nearest]

    def _distances(self, facts: Array, stored: Array) -> Array:
        """(cases, stored cases), over the known facts."""
        total = np.zeros((facts.shape[1], stored.shape[1]), np.float32)
        for index in np.flatnonzero(~np.isnan(facts).all(axis=1)).tolist():
            total += self._weights[index] * self._differences(index, facts[index, :, None], stored[index])
        return total / (self._weights @ ~np.isnan(facts)).clip(1e-9)[:, None]

    def _differences(self, index: int, given: Array, stored: Array) -> Array:
        attribute, known = self.expert.attributes[index], ~np.isnan(given)
        if attribute.labels and (attribute.blank or not attribute.ordered):
            return (given != stored) & known
        span = APART * np.append(stored[stored != BLANK][:MOST_VOTERS], attribute.low).std() or 1
        here, there = (((row - attribute.low) / span).clip(-1e9, 1e9).astype(np.float32) for row in (given, stored))
        return np.minimum(abs(np.nan_to_num(here) - there), known)  # a blank lies far out, beside the other blanks

    def _describe(self, case: int, similarity: float, given: Array) -> SimilarCase:
        expert, solved = self.expert, self.expert.solved
        facts = solved.facts[:, case]
        sizes = {
            index: self._weights[index] * self._differences(index, given[[index]], solved.facts[index])[case]
            for index in np.flatnonzero(~np.isnan(given) & (given != facts)).tolist()
        }
        order = sorted(sizes, key=lambda index: -sizes[index])
        differences = named([expert.attributes[index] for index in order], facts[order])
        targets = named(expert.targets, solved.truth[:, case])
        return SimilarCase(case + 1, similarity, targets, differences, solved.notes(case))

    @cached_property
    def _weights(self) -> Array:
        return (self.expert.influence + TIE_BREAK).astype(np.float32)


def _vote(distances: Array, desired: Array) -> Array:
    nearest = np.argpartition(distances, min(VOTERS, distances.shape[1]) - 1, axis=1)[:, :VOTERS]
    loudness = 1 / (np.take_along_axis(distances, nearest, axis=1) + 0.01) ** 2
    return np.vecdot(desired[:, nearest], loudness / loudness.sum(axis=1, keepdims=True)).astype(np.float32)
