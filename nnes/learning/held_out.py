"""One set of held-out answers gives an expert its calibration, its intervals and its scores."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.errors import listing
from nnes.learning.backtest import widened_for_drift
from nnes.learning.blanks import allowing_for_blanks
from nnes.learning.calibration import calibrated
from nnes.learning.recall import carried_over
from nnes.metrics.scores import Score, score_beside, trivial_beliefs
from nnes.model.engine import Engine
from nnes.model.outputs import Verdicts, interpret, to_beliefs
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Splits, Trained
from nnes.training.truth_tables import is_truth_table

MOST_PAIRS = 1000  # of desired and held-out values, kept for plots
LEARNING_CURVE = 0.7  # the reducible part of the error falls as cases ** -LEARNING_CURVE
POOR_RECALL = 0.25


@dataclass(frozen=True, eq=False)
class HeldOut:
    dataset: Dataset
    splits: Splits
    trained: Trained

    @cached_property
    def truth(self) -> Array:
        """(targets, tested cases)."""
        return self.dataset.truth[:, self.splits.tested]

    @cached_property
    def verdicts(self) -> list[Verdicts]:
        targets = calibrated(self.trained.targets, self.trained.held_out, self.truth)
        verdicts = interpret(targets, to_beliefs(targets, self.trained.held_out.copy()))
        return [
            allowing_for_blanks(each, truth, self.trained.encoding, self.dataset.facts, self.splits.tested)
            for each, truth in zip(verdicts, self.truth, strict=True)
        ]

    def targets(self, exchangeable: bool) -> tuple[Target, ...]:
        """The calibrated targets of the final network.

        It trained on more cases than the folds' networks did, so it errs less on new cases that are `exchangeable`
        with them. Its intervals are narrowed to match, in step with the gap between training and held-out error.
        """
        targets = tuple(each.target for each in self.verdicts)
        if is_truth_table(self.dataset, covered=1):  # held-out answers say nothing here, so use the learned cases
            outputs = self.trained.network.forward(self.trained.encoding.encode(self.dataset.facts))[0]
            return calibrated(targets, outputs, self.dataset.truth)
        if not any(target.recall or (exchangeable and target.is_number) for target in targets):
            return targets
        engine = Engine(self.trained.encoding, self.trained.network, targets)
        fitted = interpret(targets, engine.believe(self.dataset.facts[:, self.splits.tested]))
        return tuple(
            self._narrowed(ours, final, truth) if exchangeable and ours.target.is_number else carried_over(ours, final)
            for ours, final, truth in zip(self.verdicts, fitted, self.truth, strict=True)
        )

    def targets_for_later_cases(self) -> tuple[Target, ...]:
        """The same, where the splits are blocks of later cases."""
        return tuple(
            widened_for_drift(ours, truth, self.splits) if target.is_number else target
            for target, ours, truth in zip(self.targets(exchangeable=False), self.verdicts, self.truth, strict=True)
        )

    def _narrowed(self, held_out: Verdicts, fitted: Verdicts, truth: Array) -> Target:
        target = held_out.target
        if not target.margin:
            return target
        reducible = max(0, 1 - abs(fitted.values - truth).mean() / abs(held_out.values - truth).mean())
        return replace(target, margin=float(target.margin * self.splits.train.mean() ** (LEARNING_CURVE * reducible)))

    def scores(self, linear: Trained) -> dict[str, Score]:
        baselines = replace(self, trained=linear).verdicts
        return {
            ours.target.name: score_beside(ours, truth[self.splits.tested], self._trivial(ours.target, truth), baseline)
            for ours, baseline, truth in zip(self.verdicts, baselines, self.dataset.truth, strict=True)
        }

    def _trivial(self, target: Target, truth: Array) -> Verdicts:
        guesses = np.hstack([trivial_beliefs(target, truth[train]) for train in self.splits.train])
        return Verdicts(target, guesses[:, self.splits.test[:, self.splits.tested].argmax(axis=0)])

    def pairs(self) -> dict[str, Array]:
        stride = -(-self.truth.shape[1] // MOST_PAIRS)
        return {
            each.target.name: np.stack([row, each.values])[:, ::stride]
            for each, row in zip(self.verdicts, self.truth, strict=True)
            if each.target.is_number
        }


def score_notes(scores: Mapping[str, Score], weighted: bool) -> Iterator[str]:
    for target, score in scores.items():
        recalls = {label: each["recall"] for label, each in score.get("classes", {}).items()}
        if untested := [label for label, recall in recalls.items() if recall is None]:
            yield f"{listing(untested)} could not be tested: too few cases to hold one out. All were learned from."
        if not score["skilled"]:
            yield f"On held-out cases the expert was no better at {target} than the trivial guess, beyond luck."
        if missed := [label for label, recall in recalls.items() if recall is not None and recall < POOR_RECALL]:
            commonest = max(missed, key=lambda label: score["classes"][label]["cases"])
            remedy = f" To find more, at the price of false alarms, try `recall={commonest + ':0.8'!r}`."
            yield f"Most held-out cases of {listing(missed)} were missed.{remedy * (not weighted)}"


def truth_table_notes(dataset: Dataset) -> Iterator[str]:
    if is_truth_table(dataset, covered=1):
        yield (
            "The cases are a truth table, or have only a pattern or two for each class, so holding some out says "
            "little. Confidence holds for cases like the learned ones."
        )
