"""Calibrate confidences (temperature scaling) and intervals on held-out answers, and set class weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError, choices
from nnes.model.outputs import COVERAGE, desired_outputs, spans
from nnes.model.targets import Target
from nnes.training.dataset import Dataset
from nnes.training.sharpness import best_sharpness


def calibrated(targets: Sequence[Target], outputs: Array, truth: Array) -> tuple[Target, ...]:
    """`outputs` (outputs, cases) are held-out ones, and `truth` is (targets, cases)."""
    desired = desired_outputs(targets, truth)
    return tuple(
        replace(target, margin=target.scale * _margin(abs(outputs[span] - desired[span])[0]))
        if target.is_number
        else replace(target, sharpness=best_sharpness(outputs[span], desired[span]))
        for target, span in zip(targets, spans(targets), strict=True)
    )


def _margin(errors: Array) -> float:
    """The error that a new case stays within as often as promised (split conformal prediction)."""
    return float(np.quantile(errors, COVERAGE, method="weibull"))


def with_class_weights(dataset: Dataset, class_weight: Any) -> Dataset:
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
