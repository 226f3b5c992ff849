"""Test on later cases. Each block is answered by a network learned afresh from the cases before it.

So no later case informs the scaling, the search or the ensemble that it is tested on.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.preparation import Prepared, prepare
from nnes.metrics.scores import trivial_beliefs
from nnes.model.model import Model
from nnes.model.outputs import COVERAGE, Verdicts
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Splits
from nnes.training.stage import Stage

UNSEEN = 1e-4  # the least probability of a class, so that one which first appears later has a finite output
# A block's cases share one drift, so three blocks are only three observations of it. This is how much wider Student's
# 90% interval is, with three degrees of freedom, than the normal one.
FEW_BLOCKS = 2.353 / 1.645
FURTHER_AHEAD = 2**0.5  # how much further a random walk strays in two blocks' time than in one

Learner = Callable[[Dataset, Array, Stage], Sequence[Model]]  # from earlier cases and their indices; uncalibrated


def backtest(
    prepared: Prepared, blocks: Splits, learn: Learner, scales: Sequence[Sequence[Target]], stage: Stage
) -> list[Array]:
    """For each model that `learn` gives, its held-out outputs (outputs, tested cases), coded as its `scales` are."""
    cases, truth = prepared.typed_cases(), prepared.dataset.truth
    outputs = [np.empty((sum(each.width for each in targets), len(blocks.tested)), np.float32) for targets in scales]
    for number, (train, test) in enumerate(blocks):
        part, places = stage.part(number / len(blocks), (number + 1) / len(blocks)), blocks.tested.searchsorted(test)
        try:
            models = learn(prepare(cases.take(train), prepared.recipe).dataset, train, part)
        except TableError:  # such as a single class among the earlier cases
            for own, targets in zip(outputs, scales, strict=True):
                guesses = map(Verdicts, targets, map(trivial_beliefs, targets, truth[:, train]))
                own[:, places] = np.vstack(list(map(_as_outputs, guesses, targets)))
            continue
        for own, targets, model in zip(outputs, scales, models, strict=True):
            answers = model.judge(cases.take(test).recoded(model.features))
            own[:, places] = np.vstack(list(map(_as_outputs, answers, targets)))
    return outputs


def _as_outputs(answers: Verdicts, target: Target) -> Array:
    """(target.width, cases): the outputs with which a network for `target` would give these answers."""
    if target.is_number:
        return (answers.values[None] - target.centre) / target.scale
    beliefs = np.zeros((target.width, answers.beliefs.shape[1]))
    beliefs[np.array([target.finder.find(label) for label in answers.target.labels])] = answers.beliefs
    return np.log(beliefs.clip(UNSEEN))


def widened_for_drift(held_out: Verdicts, truth: Array, blocks: Splits) -> Target:
    """A value's target, with intervals that would have held in the worst block, and that allow for a worse one.

    They reach equally far each way, since the next period may drift in the other direction.
    """
    target = held_out.target
    if not target.margin:
        return target
    target = replace(target, bands=tuple((value, max(reach), max(reach)) for value, *reach in target.bands))
    misses = abs(truth - held_out.values) / np.maximum(target.reach(held_out.values)[0], 1e-6 * target.margin)
    worst = max(np.quantile(misses[test], COVERAGE) for test in blocks.test[:, blocks.tested] if test.any())
    return replace(target, margin=float(target.margin * worst * FEW_BLOCKS * FURTHER_AHEAD))
