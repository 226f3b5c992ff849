"""Calibrate confidences (temperature scaling) and intervals on held-out answers, and set what they depend on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError, choices
from nnes.learning.bounds import with_bounds
from nnes.learning.intervals import with_intervals
from nnes.learning.recall import weights_for_recall, with_recall
from nnes.model.outputs import Verdicts, desired_outputs, spans
from nnes.model.targets import Target
from nnes.training.dataset import Dataset
from nnes.training.sharpness import best_sharpness


def prepared_for_calibration(dataset: Dataset, class_weight: Any, recall: Any) -> Dataset:
    """Give the targets their natural bounds, and their class weights or the recall that is to set those."""
    if class_weight and recall:
        raise UsageError("`recall=` chooses the class weights itself, so it cannot go with `class_weight=`. Give one.")
    return with_bounds(with_recall(dataset, recall) if recall else _with_class_weights(dataset, class_weight))


def calibrated(targets: Sequence[Target], outputs: Array, truth: Array) -> tuple[Target, ...]:
    """`outputs` (outputs, cases) are held-out ones, and `truth` is (targets, cases)."""
    return tuple(map(_calibrated, targets, (outputs[span] for span in spans(targets)), truth))


def _calibrated(target: Target, outputs: Array, truth: Array) -> Target:
    if target.is_number:
        return with_intervals(target, Verdicts(target, outputs).values, truth)
    target = replace(target, sharpness=best_sharpness(outputs, desired_outputs([target], truth[None])))
    return replace(target, class_weights=weights_for_recall(target, outputs, truth)) if target.recall else target


def _with_class_weights(dataset: Dataset, class_weight: Any) -> Dataset:
    """Give the targets the cost of missing each class: as given, or `balanced` (inverse to its frequency)."""
    if not class_weight:
        return dataset
    labels = [label for target in dataset.targets for label in target.labels]
    if not labels:
        raise UsageError("class_weight needs classes, and the target is a value.")
    for label in () if class_weight == "balanced" else class_weight:
        if all(target.finder.find(label) is None for target in dataset.targets):
            raise UsageError(f"class_weight names '{label}', which is not a class. {choices(label, labels)}")
    targets = [
        replace(target, class_weights=_class_weights(target, row, class_weight)) if target.labels else target
        for target, row in zip(dataset.targets, dataset.truth, strict=True)
    ]
    return replace(dataset, targets=tuple(targets))


def _class_weights(target: Target, truth: Array, class_weight: Any) -> tuple[float, ...]:
    if class_weight == "balanced":
        return tuple((len(truth) / target.width / np.bincount(truth.astype(int))).tolist())
    by_code = {target.finder.find(label): weight for label, weight in class_weight.items()}
    return tuple(by_code.get(code, 1.0) for code in range(target.width))
