"""Answer one class readily enough to find a given share of it, by giving it a class weight."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError, choices
from nnes.model.outputs import Verdicts
from nnes.model.rounding import significant
from nnes.model.targets import Target
from nnes.training.dataset import Dataset

MOST_WEIGHT = 1e30  # well within a float32
HEADROOM = 1.01  # so that rounding the weight cannot lose the last case that it has to find


def with_recall(dataset: Dataset, recall: Mapping[str, float]) -> Dataset:
    """Record the share to find on each target that has the class."""
    ((label, share),) = recall.items()
    labels = [each for target in dataset.targets for each in target.labels]
    if not labels:
        raise UsageError("recall needs classes, and the target is a value.")
    codes = [target.finder.find(label) for target in dataset.targets]
    if all(code is None for code in codes):
        raise UsageError(f"recall names '{label}', which is not a class. {choices(label, labels)}")
    targets = tuple(
        target if code is None else replace(target, recall=(target.labels[code], share))
        for target, code in zip(dataset.targets, codes, strict=True)
    )
    return replace(dataset, targets=targets)


def weights_for_recall(target: Target, outputs: Array, truth: Array) -> tuple[float, ...]:
    """The class weights that find `target.recall`, or none if the likeliest class already does.

    `outputs` (classes, cases) are held-out ones. As in conformal prediction, a new case counts as one more, so that
    the share holds on average for new cases, and not only for these.
    """
    assert target.recall is not None
    code, share = target.labels.index(target.recall[0]), target.recall[1]
    needed = _log_weights_needed(target.sharpness * outputs[:, truth == code].astype(float), code)
    to_find = min(len(needed), math.ceil(round((len(needed) + 1) * share, 9)))
    return _weights(target, code, needed[to_find - 1]) if to_find else ()


def carried_over(held_out: Verdicts, final: Verdicts) -> Target:
    """The target, with its weight raised until the final network answers the class for as many of the same cases.

    That network may be sharper than the folds' ones, as when their training was cut short, and would then find less.
    """
    target = held_out.target
    if not (target.recall and target.class_weights):
        return target
    code = target.labels.index(target.recall[0])
    needed = _log_weights_needed(np.log(final.beliefs.astype(float) + 1 / MOST_WEIGHT), code)
    raised = _weights(target, code, needed[max(0, int(np.sum(held_out.codes == code)) - 1)])
    return replace(target, class_weights=max(raised, target.class_weights))


def _log_weights_needed(scores: Array, code: int) -> Array:
    """(cases,), ascending: the log of the weight at which each case is answered with the class."""
    return np.sort(np.delete(scores, code, axis=0).max(axis=0) - scores[code])


def _weights(target: Target, code: int, log_weight: float) -> tuple[float, ...]:
    if log_weight < 0:
        return ()
    weight = significant(HEADROOM * math.exp(min(log_weight, math.log(MOST_WEIGHT))), 3)
    return tuple(weight if each == code else 1.0 for each in range(target.width))
