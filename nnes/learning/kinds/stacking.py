"""Fit the scores of a text or a code, and give each case the scores of a model that did not train on it (stacking).

Scores fitted to a case's own answer would look far more reliable than a new case's are, and the network would trust
them too much.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.learning.kinds.ridge import Covariates, Sparse, ridge
from nnes.learning.splits import stratified_folds
from nnes.model.columns import BLANK
from nnes.model.kinds.scored import Score
from nnes.model.rounding import significant
from nnes.model.targets import Target
from nnes.training.dataset import Dataset

FOLDS = 5
FEWER_FOLDS, MANY_ENTRIES = 3, 3_000_000  # for a large matrix, to save time
TUNING_CASES = 1500  # held out to choose the penalty
MOST_SCORES = 32  # for one target. More classes share that many scores, as random output codes
MOST_COVARIATES = 100
SOME_EVIDENCE, CLEAR_EVIDENCE = 1, 2  # standard errors
LARGEST_WEIGHT = 4000  # in its score's units

Prior = Callable[[Sparse, Array], Array]  # from the training rows and desired outputs, each weight's relative variance


@dataclass(frozen=True, eq=False)
class Problem:
    matrix: Sparse
    prior: Prior
    desired: Array  # (scores, cases)
    covariates: Array  # (cases, columns)
    folds: Array  # (cases,)
    # Each fold's own mean shows in its scores, and tells of the answers that it held out. So an intercept is safe
    # only where the folds are stratified by the answer.
    intercept: bool

    @cached_property
    def inputs(self) -> Array:
        return np.column_stack([self.covariates, np.ones((len(self.folds), int(self.intercept)))])


@dataclass(frozen=True, eq=False)
class Stacked:
    scores: tuple[Score, ...]
    weights: Array  # (scores, slots)
    facts: Array  # (scores, cases), out of fold
    evidence: float  # that the scores predict held-out cases, in standard errors

    def if_credible(self) -> "Stacked":
        """Scores with no evidence become constant, or their chance agreements would flatter the held-out figure."""
        if self.evidence > SOME_EVIDENCE:
            return self
        scores = tuple(replace(score, offset=0.0) for score in self.scores)
        return replace(self, scores=scores, weights=self.weights * 0, facts=np.zeros_like(self.facts))


class Fold:
    """The model of the cases that are not `held_out` (cases,). Each fit starts from the last one's weights."""

    def __init__(self, problem: Problem, held_out: Array) -> None:
        self.problem, self.held_out = problem, held_out
        self.weights = np.zeros((len(problem.desired), problem.matrix.width))

    def fit(self, penalty: float) -> None:
        problem, train = self.problem, ~self.held_out
        matrix, desired = problem.matrix.take(train), problem.desired[:, train]
        covariates, diagonal = Covariates(problem.inputs[train]), matrix.transposed_times(matrix.factors)
        variances = problem.prior(matrix, desired)
        penalties = penalty * ((variances @ diagonal) / train.sum() or 1) / variances
        self.weights = np.array(
            [
                ridge(matrix, covariates, row, penalties, diagonal, start)
                for row, start in zip(desired, self.weights, strict=True)
            ]
        )
        sums = np.array([problem.matrix.times(weights) for weights in self.weights])
        self.means = sums[:, train].mean(axis=1) * problem.intercept
        self.scores = sums[:, self.held_out] - self.means[:, None]
        # What the covariates leave unexplained of the held-out answers, and of their scores.
        self.unexplained, self.predicted = (
            np.array(
                [
                    row[self.held_out] - problem.inputs[self.held_out] @ covariates.coefficients(row[train])
                    for row in rows
                ]
            )
            for rows in (problem.desired, sums)
        )


class Tuned:
    """The problem with the best of some penalties, which are tried from the strongest down while they improve."""

    def __init__(self, problem: Problem, penalties: Sequence[float]) -> None:
        self.problem, self.penalty, self.correlation = problem, penalties[0], -math.inf
        self.folds = [Fold(problem, problem.folds == number) for number in np.unique(problem.folds)]
        tested = self.folds[: math.ceil(TUNING_CASES * len(self.folds) / len(problem.folds))]
        for penalty in penalties:
            for fold in tested:
                fold.fit(penalty)
            if (correlation := _correlation(tested)) <= self.correlation:
                break
            self.penalty, self.correlation = penalty, correlation

    def stacked(self, names: Sequence[str], groups: Array) -> Stacked:
        facts, agreement = np.empty_like(self.problem.desired), np.empty(len(groups))
        for fold in self.folds:
            fold.fit(self.penalty)
            facts[:, fold.held_out] = fold.scores
            agreement[fold.held_out] = (fold.unexplained * fold.predicted).sum(axis=0)
        final = Fold(self.problem, np.zeros(len(groups), bool))
        final.weights = np.mean([fold.weights for fold in self.folds], axis=0)
        final.fit(self.penalty)
        scales = np.maximum(facts.std(axis=1), 1e-3 * self.problem.desired.std(axis=1) + 1e-9)
        facts /= scales[:, None]
        weights = final.weights / scales[:, None]
        scores = tuple(map(_score, names, weights, -final.means / scales, facts))
        weights /= np.array([score.unit for score in scores])[:, None]
        by_group = np.bincount(np.unique(groups, return_inverse=True)[1], agreement)
        # Two alike cases each predict the other, so a chance agreement counts twice, which doubles the variance.
        evidence = float(by_group.sum() / (math.sqrt(2) * np.linalg.norm(by_group) or 1))
        return Stacked(scores, weights.round().astype(np.int16), facts, evidence)


def _correlation(folds: Sequence[Fold]) -> float:
    """The measure of a penalty. Unlike the squared error it ignores the scores' scale, which the network sets."""
    unexplained = np.hstack([fold.unexplained for fold in folds])
    predicted = np.hstack([fold.predicted for fold in folds])
    return float(np.vdot(unexplained, predicted) / (np.linalg.norm(unexplained) * np.linalg.norm(predicted) or 1))


def _score(name: str, weights: Array, offset: float, facts: Array) -> Score:
    unit = significant(abs(weights).max() / LARGEST_WEIGHT, 3) or 1.0
    low, high = float(math.floor(facts.min()) - 1), float(math.ceil(facts.max()) + 1)
    return Score(name, unit, significant(offset, 4), low, high)


def desired_outputs(targets: Sequence[Target], truth: Array, seed: int) -> tuple[list[str], Array]:
    """The scores' names, and what each should be for each case (scores, cases). Every target has a variance of 1."""
    names, outputs = list[str](), []
    for target, row in zip(targets, truth, strict=True):
        own_names, own = _outputs(target, row, seed)
        own = own - own.mean(axis=1, keepdims=True)
        names += (f"score for {target.name} {name}".strip() for name in own_names)
        outputs.append(own / (np.sqrt(own.var(axis=1).sum()) or 1))
    return names, np.vstack(outputs)


def _outputs(target: Target, truth: Array, seed: int) -> tuple[Sequence[str], Array]:
    if target.is_number:
        return [""], truth[None]
    classes = len(target.labels)
    if classes > MOST_SCORES:
        codes = np.linalg.qr(np.random.default_rng(seed).normal(size=(classes, MOST_SCORES)))[0].T
        return [str(number + 1) for number in range(MOST_SCORES)], codes[:, truth.astype(int)]
    first = int(classes == 2)  # of two classes, one's score says it all
    return target.labels[first:], np.eye(classes)[first:, truth.astype(int)]


def covariates_of(plain: Dataset) -> Array:
    """(cases, columns): the standardised numbers, and flags for the commonest values of the categories."""
    columns = [np.empty((len(plain), 0))]
    for column in _inputs(plain):
        if len(columns) <= MOST_COVARIATES and (spread := column.std()):
            columns.append((column - column.mean()) / spread)
    return np.column_stack(columns)


def _inputs(plain: Dataset) -> Iterator[Array]:
    categories = []
    for attribute, row in zip(plain.attributes, plain.facts, strict=True):
        if attribute.labels:
            categories.append((row.astype(int), np.bincount(row.astype(int))))
        else:
            yield np.where(row == BLANK, attribute.typical, row)
    for codes, counts in sorted(categories, key=lambda each: len(each[1])):
        yield from ((codes == code).astype(float) for code in np.argsort(-counts, kind="stable")[1:MOST_COVARIATES])


def spread_folds(values: Array, groups: Array, entries: int, seed: int) -> Array:
    """(cases,): each one's fold. A group stays together, and the cases of one value are spread over the folds."""
    count = FEWER_FOLDS if entries > MANY_ENTRIES else FOLDS
    return stratified_folds(values, groups, count, np.random.default_rng(seed))
