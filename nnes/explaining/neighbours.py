"""Case-based reasoning: the stored cases that are most like a new one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nnes.arrays import Array
from nnes.model.columns import BLANK, Column, named
from nnes.model.kinds.compound import Compound, Feature
from nnes.model.model import Model
from nnes.model.outputs import desired_outputs

NEIGHBOURS = 5
MOST_COMPARED = 20_000  # of the stored cases, evenly spread, so that answering a table does not take quadratic time
BATCH = 200_000  # distances at a time
TIE_BREAK = 1e-4  # the weight of a fact that the network ignores
FAR = 3  # standard deviations at which the difference between two numbers reaches 1


@dataclass(frozen=True)
class SimilarCase:
    case: int  # its place among the stored cases, from 1
    similarity: float  # 1 where every known fact is the same
    targets: dict[str, Any]  # how it was solved
    differences: dict[str, Any]  # its facts, where they differ from the known ones; largest weighted difference first
    notes: dict[str, str]  # its cells in the columns set aside, such as an id


@dataclass(frozen=True, eq=False)
class Neighbours:
    """k nearest neighbours, by Gower distance with each attribute weighted by its importance."""

    expert: Model

    def beliefs(self, facts: Array) -> Array:
        """Facts (attributes, cases) to beliefs (outputs, cases): a vote weighted by inverse squared distance."""
        solved, stride = self.expert.solved, -(-len(self.expert.solved) // MOST_COMPARED)
        stored = np.ascontiguousarray(solved.facts[:, ::stride])
        desired = desired_outputs(self.expert.targets, solved.truth[:, ::stride])
        size, spans = 1 + BATCH // stored.shape[1], self._spans(stored)
        facts = self._comparable(facts)
        parts = (facts[:, start : start + size] for start in range(0, facts.shape[1], size))
        return np.hstack([_vote(self._distances(part, stored, spans), desired) for part in parts])

    def most_like(self, facts: Array, count: int = 3, cells: Mapping[str, str] | None = None) -> list[SimilarCase]:
        """The stored cases nearest to one case's facts (attributes, 1), and to the words in its `cells`."""
        facts = self._comparable(facts)
        if np.isnan(facts).all():
            return []
        spans = self._spans(self.expert.solved.facts)
        distances = self._distances(facts, self.expert.solved.facts, spans)[0]
        for column in self.expert.layout.compounds:
            distances = self._with_wording(distances, column, (cells or {}).get(column.name), facts[:, 0])
        nearest = np.argsort(distances, kind="stable")[:count].tolist()
        return [self._describe(case, 1 - float(distances[case]), facts[:, 0], spans) for case in nearest]

    def _with_wording(self, distances: Array, column: Compound, cell: str | None, facts: Array) -> Array:
        """Two texts with equal scores may be about different things, so their words count as much again."""
        weights = self._weights * ~np.isnan(facts)
        if not cell or not (share := weights[self.expert.layout.rows(column)].sum() / weights.sum()):
            return distances
        stored = column.cells(self.expert.solved.table.column(column.name)).fill_null("").to_list()
        apart = column.distances(cell, stored)
        return distances if apart is None else (distances + share * apart) / (1 + share)

    def _comparable(self, facts: Array) -> Array:
        """Without the declared facts, which no case has."""
        return np.where([[each.origin == "cases"] for each in self.expert.features], facts, np.nan)

    def _distances(self, facts: Array, stored: Array, spans: Sequence[float]) -> Array:
        return gower_distances(self.expert.features, facts, stored, spans, self._weights)

    def _spans(self, stored: Array) -> list[float]:
        return [
            0
            if attribute.labels and (attribute.blank or not attribute.ordered)
            else FAR * np.append(row[row != BLANK][:MOST_COMPARED], attribute.low).std() or 1
            for attribute, row in zip(self.expert.features, stored, strict=True)
        ]

    def _describe(self, case: int, similarity: float, given: Array, spans: Sequence[float]) -> SimilarCase:
        expert, solved = self.expert, self.expert.solved
        facts, is_imputed = solved.facts[:, case], np.isnan(solved.given[:, case])
        sizes = {
            index: self._weights[index] * _differences(expert.features[index], given[index], facts[index], spans[index])
            for index in np.flatnonzero(~np.isnan(given) & ((given != facts) | is_imputed)).tolist()
        }
        differences: dict[str, Any] = {}
        for index in sorted(sizes, key=lambda index: -sizes[index]):
            if isinstance(feature := expert.features[index], Feature):
                differences[feature.source.name] = solved.table.column(feature.source.name)[case]
            elif is_imputed[index]:
                differences[feature.name] = ""
            else:
                differences |= named([feature], [facts[index]])
        targets = named(expert.targets, solved.truth[:, case])
        return SimilarCase(case + 1, similarity, targets, differences, solved.notes(case))

    @cached_property
    def _weights(self) -> Array:
        return (self.expert.influence + TIE_BREAK).astype(np.float32)


def gower_distances(
    columns: Sequence[Column], cases: Array, others: Array, spans: Sequence[float], weights: Array
) -> Array:
    """(cases, others): the weighted mean of the differences in each case's known facts, each from 0 to 1.

    A column's difference reaches 1 at its span. With a span of 0, as a category has, any two values differ by 1.
    """
    known, total = ~np.isnan(cases), np.zeros((cases.shape[1], others.shape[1]), weights.dtype)
    for at in np.flatnonzero(known.any(axis=1)).tolist():
        total += weights[at] * _differences(columns[at], cases[at, :, None], others[at], spans[at], weights.dtype)
    return total / (weights @ known).clip(1e-9)[:, None]


def _differences(column: Column, given: Array, others: Array, span: float, dtype: DTypeLike = np.float32) -> Array:
    known = ~np.isnan(given)
    if not span:
        return (given != others) & known
    # A blank is infinite. Clipped, it is far from every number and equal to other blanks.
    here, there = (((row - column.low) / span).clip(-1e9, 1e9).astype(dtype) for row in (given, others))
    return np.minimum(abs(np.nan_to_num(here) - there), known)


def _vote(distances: Array, desired: Array) -> Array:
    nearest = np.argpartition(distances, min(NEIGHBOURS, distances.shape[1]) - 1, axis=1)[:, :NEIGHBOURS]
    weights = 1 / (np.take_along_axis(distances, nearest, axis=1) + 0.01) ** 2
    return np.vecdot(desired[:, nearest], weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
