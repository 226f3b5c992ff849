"""Warnings that an answer may be unreliable."""

from collections.abc import Iterator, Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute, plain
from nnes.model.model import Model
from nnes.model.outputs import Verdicts

WEAK = 0.6  # an answer with less confidence gets a warning
UNFAMILIAR = "This looks like nothing that I have learned: it may be a new kind of case, or a fact may be wrong."


def cautions(
    expert: Model, facts: Array, verdicts: Sequence[Verdicts], unfamiliar: Array
) -> Iterator[tuple[Array, str]]:
    """Each caution that applies to some of the cases, with the indices of those cases."""
    learned = rests_on_cases(expert, verdicts) if expert.written else None
    for cases, note in [*_extrapolation(expert, facts, unfamiliar), *_weak_answers(expert, verdicts)]:
        if len(cases := cases if learned is None else cases[learned[cases]]):
            yield cases, note


def unfamiliar_cases(expert: Model, facts: Array, verdicts: Sequence[Verdicts]) -> Array:
    """(cases,): whether an answer rests on learned cases, and its facts look like none of them."""
    if not expert.written:
        return expert.background.unfamiliar(facts)
    learned = rests_on_cases(expert, verdicts)
    return learned & expert.background.unfamiliar(facts) if learned.any() else learned


def rests_on_cases(expert: Model, verdicts: Sequence[Verdicts]) -> Array:
    """(cases,): whether the network has a part in the answer. No caution applies to what a certain rule decides."""
    return np.any([each.answered & ~each.certain for each in verdicts], axis=0) & expert.has_network


def _extrapolation(expert: Model, facts: Array, unfamiliar: Array) -> Iterator[tuple[Array, str]]:
    cases, farthest, counts = expert.ranges.exceeded(facts)
    if not len(cases) and not np.count_nonzero(unfamiliar):
        return
    figure = " or ".join(sorted({"interval" if target.is_number else "confidence" for target in expert.targets}))
    kinds = farthest * (len(facts) + 1) + counts  # cases of one kind share a note
    order = kinds.argsort(kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1) if len(cases) else ():
        outside = _outside(expert.features[farthest[alike[0]]], counts[alike[0]] - 1)
        yield cases[alike], f"{outside}; the {figure} does not hold there."
    doubted = np.flatnonzero(unfamiliar)
    if expert.background.novelty:
        yield doubted, UNFAMILIAR
    else:
        yield np.setdiff1d(doubted, cases, True), f"This is far from every learned case; the {figure} may not hold."


def _outside(attribute: Attribute, others: int) -> str:
    rest = "" if not others else ", as is 1 other fact" if others == 1 else f", as are {others:,} other facts"
    span = f"{plain(attribute.low, 10)} to {plain(attribute.high, 10)}"
    return f"{attribute.name} is outside the learned range, {span}{rest}"


def _weak_answers(expert: Model, verdicts: Sequence[Verdicts]) -> Iterator[tuple[Array, str]]:
    for verdict in verdicts:
        name = verdict.target.name
        if not expert.record.held_out.get(name, {}).get("skilled", True):
            everywhere = np.arange(verdict.beliefs.shape[1])
            yield everywhere, f"On held-out cases this expert was no better at {name} than the trivial guess."
        elif verdict.confidences is not None and np.count_nonzero(unsure := verdict.confidences < WEAK):
            weak = np.flatnonzero(unsure & ~_favoured(verdict))
            yield weak, f"This is a weak answer for {name}: its confidence is under {WEAK:.0%}."


def _favoured(verdict: Verdicts) -> Array:
    """(cases,): whether the answer has more class weight than its likeliest rival, so is meant to win on less."""
    if not verdict.target.class_weights:
        return np.zeros(len(verdict.codes), bool)
    weights = np.array(verdict.target.class_weights)
    rivals = np.where(np.arange(len(weights))[:, None] == verdict.codes, -1, verdict.beliefs).argmax(axis=0)
    return weights[verdict.codes] > weights[rivals]
