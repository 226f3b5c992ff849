"""Test on later cases. Each block is answered by a network learned afresh from the cases before it.

So no later case informs the scaling, the search or the ensemble that it is tested on.
"""

from collections.abc import Callable, Sequence

import numpy as np

from nnes.arrays import Array
from nnes.errors import TableError
from nnes.learning.preparation import Prepared, prepare
from nnes.metrics.scores import trivial_beliefs
from nnes.model.model import Model
from nnes.model.outputs import Verdicts, interpret
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Splits
from nnes.training.stage import Stage

UNSEEN = 1e-4  # the least probability of a class, so that one which first appears later has a finite output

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
            answers = interpret(model.targets, *model.reason(cases.take(test).recoded(model.attributes)))
            own[:, places] = np.vstack(list(map(_as_outputs, answers, targets)))
    return outputs


def _as_outputs(answers: Verdicts, target: Target) -> Array:
    """(target.width, cases): the outputs with which a network for `target` would give these answers."""
    if target.is_number:
        return (answers.values[None] - target.centre) / target.scale
    beliefs = np.zeros((target.width, answers.beliefs.shape[1]))
    beliefs[np.array([target.finder.find(label) for label in answers.target.labels])] = answers.beliefs
    return np.log(beliefs.clip(UNSEEN))
