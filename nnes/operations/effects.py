"""How the answer moves with one fact, averaged over synthetic cases (partial dependence). No stored case is read."""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.model.columns import Attribute
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target

CASES = 256
STEPS = 20  # along a number
MIDDLE = (0.05, 0.95)  # of a number's cases; beyond these quantiles a curve would rest on very few
MOST_VALUES = 8  # of a category
MOST_CLASSES = 4
MOST_EFFECTS = 12


class Effect(NamedTuple):
    attribute: Attribute
    target: Target
    facts: Array  # (steps,): numbers, or indices of labels
    answers: dict[str, Array]  # each (steps,): the probability by class, most moved first; or the value, by target


def effects(expert: Expert, unnamed: Mapping[str, Container[str]]) -> Iterator[Effect]:
    """Those of the most important attributes, on each target. `unnamed` holds, by attribute, labels to leave out."""
    sample = expert.background.sample(CASES)
    usual = expert.judge(sample)
    for index in expert.most_important()[: max(1, MOST_EFFECTS // len(expert.targets))]:
        attribute = expert.features[index]
        steps = _steps(attribute, sample[index], unnamed.get(attribute.name, ()))
        if len(steps) > 1:
            facts = np.tile(sample, len(steps))
            facts[index] = steps.repeat(CASES)
            for verdicts, before in zip(expert.judge(facts), usual, strict=True):
                yield Effect(attribute, verdicts.target, steps, _mean_answers(verdicts, before))


def _steps(attribute: Attribute, drawn: Array, unnamed: Container[str]) -> Array:
    """The facts to try."""
    values, counts = np.unique(drawn[np.isfinite(drawn)], return_counts=True)
    if not attribute.is_number:
        commonest = values[np.argsort(-counts, kind="stable")]
        return np.sort([fact for fact in commonest if attribute.spell(fact) not in unnamed][:MOST_VALUES])
    if len(values) <= STEPS:
        return values
    low, high = np.quantile(values.repeat(counts), MIDDLE)
    return np.linspace(low, high, STEPS)


def _mean_answers(verdicts: Verdicts, usual: Verdicts) -> dict[str, Array]:
    target = verdicts.target
    if target.is_number:
        return {target.name: verdicts.values.reshape(-1, CASES).mean(axis=1)}
    chances = verdicts.beliefs.reshape(target.width, -1, CASES).mean(axis=2)
    if target.width == 2:  # one curve is the other upside down, so keep the rarer class
        shown = [int(usual.beliefs.sum(axis=1).argmin())]
    else:
        shown = np.argsort(-np.ptp(chances, axis=1), kind="stable")[:MOST_CLASSES].tolist()
    return {target.labels[code]: chances[code] for code in shown}
