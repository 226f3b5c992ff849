"""Counterfactuals: the smallest change that alters an answer. Fewest facts come first, then the shortest move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.explaining.thresholds import candidate_values, rounded
from nnes.model.background.distribution import MOST_DRAWS
from nnes.model.conditions import blank_of
from nnes.model.inference import Inference
from nnes.model.outputs import Verdicts

MOST_CHANGES = 8
ROUGH_DRAWS = 32  # enough to rank moves; the one that is chosen is then checked in full
BUDGET = 4000  # attributes to try changing, times all the attributes
MOST_CHECKED = 12  # promising moves are checked in full: the shortest 12, then every 12th
LINE_STEPS = 16  # values tried between a number's original value and its changed one

Move = tuple[int, float]  # an attribute's position, and its new fact


@dataclass(frozen=True, eq=False)
class CounterfactualSearch:
    answer: Inference
    target: int  # its index among the expert's targets
    sample: Array  # facts (attributes, cases), from which new values are chosen
    free: Array  # bool (attributes,): the facts that may change

    def smallest(self) -> dict[int, float] | None:
        """Greedy search: make the move that most weakens the answer, until one alters it. None if none does."""
        made: dict[int, float] = {}
        for _ in range(MOST_CHANGES):
            if not (moves := [move for move in self._moves if move[0] not in made]):
                break
            margins = self._margins(made, moves, ROUGH_DRAWS)
            promising = [move for move, margin in zip(moves, margins, strict=True) if margin < 0]
            for index, fact in self._altering(made, promising[:MOST_CHECKED] + promising[MOST_CHECKED::MOST_CHECKED]):
                return self._shortened(made | {index: fact})
            made.update([moves[margins.argmin()]])
        return None

    @cached_property
    def _moves(self) -> list[Move]:
        """Every move worth trying, shortest first."""
        sizes: dict[Move, float] = {}
        for index in self.answer.expert.most_important(self.free)[: max(2 * MOST_CHANGES, BUDGET // len(self.free))]:
            facts = self._choices(index)
            sizes.update(zip(((index, fact) for fact in facts.tolist()), self._sizes(index, facts), strict=True))
        return sorted(sizes, key=sizes.__getitem__)

    def _choices(self, index: int) -> Array:
        attribute = self.answer.expert.features[index]
        ends = [attribute.low, attribute.high] * attribute.is_number
        facts = np.append(candidate_values(self.answer.expert, index, self.sample[index]), ends)
        return facts[facts != self.answer.facts[index, 0]]

    def _sizes(self, index: int, facts: Array) -> Array:
        """Each move's size: the change in percentile rank, or 1 for an unordered label. A blank costs most."""
        attribute, original, row = self.answer.expert.features[index], self.answer.facts[index, 0], self.sample[index]
        ranks = np.sort(row).searchsorted(np.append(facts, original)) / len(row)
        sizes = abs(ranks[:-1] - ranks[-1]) if attribute.is_number or attribute.ordered else np.ones(len(facts))
        return np.where(facts == blank_of(attribute), 3, sizes + np.isnan(original))

    def _shortened(self, made: dict[int, float]) -> dict[int, float]:
        """Shorten each move as much as possible, while the answer stays altered."""
        for index in list(made):
            original, steps = self.answer.facts[index, 0], []
            if self.answer.expert.features[index].is_number and np.isfinite([original, made[index]]).all():
                steps = rounded(self.answer.expert, index, np.linspace(original, made[index], LINE_STEPS)).tolist()
            made.update(
                [next(self._altering(made, [(index, fact) for fact in [original, *steps]]), (index, made[index]))]
            )
        original = self.answer.facts[:, 0]
        return {
            index: fact for index, fact in made.items() if not np.array_equal(fact, original[index], equal_nan=True)
        }

    def _altering(self, made: Mapping[int, float], moves: Sequence[Move]) -> Iterator[Move]:
        return (move for move in dict.fromkeys(moves) if self._margins(made, [move], MOST_DRAWS)[0] < 0)

    def _margins(self, made: Mapping[int, float], moves: Sequence[Move], draws: int) -> Array:
        """(moves,): the present answer's margin after each further move. Negative means that it is altered."""
        facts = self.answer.facts.repeat(len(moves), axis=1)
        facts[list(made)] = np.array(list(made.values()))[:, None]
        indices, values = zip(*moves, strict=True)
        facts[indices, range(len(moves))] = values
        return _margin(self.answer.verdicts[self.target], self.answer.expert.judge(facts, draws)[self.target])


def _margin(now: Verdicts, later: Verdicts) -> Array:
    if now.intervals is not None:
        low, high = now.intervals[0]
        # An end that lies on a bound cannot be passed, so it is no guide to the search.
        below = np.inf if low == now.target.floor else later.values - low
        above = np.inf if high == now.target.ceiling else high - later.values
        return np.minimum(below, above) + np.zeros_like(later.values)
    scores = np.log(later.beliefs.astype(float) * np.array(now.target.class_weights or [1])[:, None] + 1e-40)
    # The 0.01 keeps a near tie from counting as a change.
    return scores[now.codes[0]] - np.delete(scores, now.codes[0], axis=0).max(axis=0) + 0.01
