"""Warnings that an answer may be unreliable."""

from collections.abc import Iterator, Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, plain
from nnes.model.model import Model
from nnes.model.outputs import Verdicts

WEAK = 0.6  # an answer with less confidence gets a warning


def cautions(expert: Model, facts: Array, verdicts: Sequence[Verdicts]) -> Iterator[tuple[Array, str]]:
    """Each caution that applies to some of the cases, with the indices of those cases."""
    for applies, note in [*_extrapolation(expert, facts), *_weak_answers(expert, verdicts)]:
        if applies.any():
            yield np.flatnonzero(applies), note


def _extrapolation(expert: Model, facts: Array) -> Iterator[tuple[Array, str]]:
    figure = " or ".join(sorted({"interval" if target.is_number else "confidence" for target in expert.targets}))
    warned = np.zeros(facts.shape[1], bool)
    for attribute, row in zip(expert.attributes, facts, strict=True):
        if attribute.is_number:
            outside = (row < attribute.low) | ((row > attribute.high) & (row != BLANK))
            warned |= outside
            span = f"{plain(attribute.low, 10)} to {plain(attribute.high, 10)}"
            yield outside, f"{attribute.name} is outside the learned range, {span}; the {figure} does not hold there."
    yield expert.background.far(facts) & ~warned, f"This is far from every learned case; the {figure} may not hold."


def _weak_answers(expert: Model, verdicts: Sequence[Verdicts]) -> Iterator[tuple[Array, str]]:
    for verdict in verdicts:
        name = verdict.target.name
        if not expert.record.held_out.get(name, {}).get("skilled", True):
            everywhere = np.ones(verdict.beliefs.shape[1], bool)
            yield everywhere, f"On held-out cases this expert was no better at {name} than the trivial guess."
        elif verdict.confidences is not None:
            yield verdict.confidences < WEAK, f"This is a weak answer for {name}: its confidence is under {WEAK:.0%}."
