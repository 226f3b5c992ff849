"""The smallest change to the facts that alters an answer: fewest facts first, then the shortest move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.explaining.thresholds import landmarks, rounded
from nnes.model.answers import Inference
from nnes.model.background import MOST_DRAWS
from nnes.model.conditions import blank_of
from nnes.model.outputs import Verdicts

MOST_CHANGES = 8
ROUGH_DRAWS = 32  # enough to rank moves; the one that is chosen is then checked in full
WORK = 4000  # attributes to try changing, times all the attributes
MOST_CHECKED = 12
EASING = 16  # stops on the way back from a changed number to its own

Move = tuple[int, float]  # an attribute's position, and its new fact


@dataclass(frozen=True, eq=False)
class CounterfactualSearch:
    answer: Inference
    place: int  # of the target
    imagined: Array  # (attributes, cases)
    free: Array  # bool (attributes,): the facts that may change

    def smallest(self) -> dict[int, float] | None:
        """Take the move that most weakens the answer, until one more can alter it. None if that never comes."""
        made: dict[int, float] = {}
        for _ in range(MOST_CHANGES):
            if not (moves := [move for move in self._moves if move[0] not in made]):
                break
            leads = self._leads(made, moves, ROUGH_DRAWS)
            hopeful = [move for move, lead in zip(moves, leads, strict=True) if lead < 0]
            for index, fact in self._altering(made, hopeful[:MOST_CHECKED] + hopeful[MOST_CHECKED::MOST_CHECKED]):
                return self._eased(made | {index: fact})
            made.update([moves[leads.argmin()]])
        return None

    @cached_property
    def _moves(self) -> list[Move]:
        """Every move worth trying, shortest first."""
        sizes: dict[Move, float] = {}
        for index in self.answer.expert.most_important(self.free)[: max(2 * MOST_CHANGES, WORK // len(self.free))]:
            facts = self._choices(index)
            sizes.update(zip(((index, fact) for fact in facts.tolist()), self._sizes(index, facts), strict=True))
        return sorted(sizes, key=sizes.__getitem__)

    def _choices(self, index: int) -> Array:
        attribute = self.answer.expert.attributes[index]
        ends = [attribute.low, attribute.high] * attribute.is_number
        facts = np.append(landmarks(self.answer.expert, index, self.imagined[index]), ends)
        return facts[facts != self.answer.facts[index, 0]]

    def _sizes(self, index: int, facts: Array) -> Array:
        """A move along a scale is as large as the share of the cases that it passes. A blank is the last resort."""
        attribute, own, row = self.answer.expert.attributes[index], self.answer.facts[index, 0], self.imagined[index]
        ranks = np.sort(row).searchsorted(np.append(facts, own)) / len(row)
        sizes = abs(ranks[:-1] - ranks[-1]) if attribute.is_number or attribute.ordered else np.ones(len(facts))
        return np.where(facts == blank_of(attribute), 3, sizes + np.isnan(own))

    def _eased(self, made: dict[int, float]) -> dict[int, float]:
        """Take each move back as far as it can go with the answer still altered."""
        for index in list(made):
            own, stops = self.answer.facts[index, 0], []
            if self.answer.expert.attributes[index].is_number and np.isfinite([own, made[index]]).all():
                stops = rounded(self.answer.expert, index, np.linspace(own, made[index], EASING)).tolist()
            made.update([next(self._altering(made, [(index, fact) for fact in [own, *stops]]), (index, made[index]))])
        own = self.answer.facts[:, 0]
        return {index: fact for index, fact in made.items() if not np.array_equal(fact, own[index], equal_nan=True)}

    def _altering(self, made: Mapping[int, float], moves: Sequence[Move]) -> Iterator[Move]:
        return (move for move in dict.fromkeys(moves) if self._leads(made, [move], MOST_DRAWS)[0] < 0)

    def _leads(self, made: Mapping[int, float], moves: Sequence[Move], draws: int) -> Array:
        """(moves,): how firmly the answer stands after each further move. Below nought, it is altered."""
        facts = self.answer.facts.repeat(len(moves), axis=1)
        facts[list(made)] = np.array(list(made.values()))[:, None]
        indices, values = zip(*moves, strict=True)
        facts[indices, range(len(moves))] = values
        return _lead(self.answer.verdicts[self.place], self.answer.expert.judge(facts, draws)[self.place])


def _lead(now: Verdicts, later: Verdicts) -> Array:
    if now.intervals is not None:
        return (now.intervals[0, 1] - now.values) - abs(later.values - now.values)
    scores = np.log(later.beliefs.astype(float) * np.array(now.target.stakes or [1])[:, None] + 1e-40)
    return scores[now.codes[0]] - np.delete(scores, now.codes[0], axis=0).max(axis=0) + 0.01  # by more than a hair
