"""Cases to find rules on. What holds of them is packed as bits, so that counting is quick."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from nnes.network import Array
from nnes.reasoning.conditions import Condition

if TYPE_CHECKING:
    from nnes.reasoning.expert import Expert

SPECIMENS = 3000  # real cases, repeated where they are few, and as many imagined ones
MOST_REPEATS = 10
BEAM = 4
LONGEST = 5  # conditions in a rule
BOLDNESS = (0.004, 0.03)  # as shares of the specimens; a list is drafted with each
CONTENDERS = 3  # outcomes for which the next rule is sought
WORTH = 0.002  # the share of the specimens that a rule must put right
SPARE_RULES = 10  # drafted beyond the limit, for pruning to choose from

Body = tuple[int, ...]  # a rule's conditions, by their places


def specimen_facts(expert: "Expert", real: Array) -> Array:
    """The facts of real cases, and of imagined ones that show what the network does between them."""
    repeats = np.clip(SPECIMENS // max(1, real.shape[1]), 1, MOST_REPEATS)
    return np.hstack([np.tile(real, repeats), expert.background.imagine(SPECIMENS)])


def bits(truths: Array) -> Array:
    """Booleans (..., specimens) as words (..., specimens / 64)."""
    padding = [(0, 0)] * (truths.ndim - 1) + [(0, -truths.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(truths, padding), axis=-1)).view(np.uint64)


def tally(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Specimens:
    conditions: Sequence[Condition]
    holds: Array  # bits (conditions, specimens)
    outcomes: Array  # bits (outcomes, specimens)

    @classmethod
    def of(cls, facts: Array, conditions: Iterable[Condition], outcomes: Array) -> "Specimens":
        """`outcomes` (specimens,) numbers what the rules are to tell apart."""
        conditions = list(conditions)
        holds = np.array([each.holds(facts) for each in conditions], bool).reshape(-1, facts.shape[1])
        return cls(conditions, bits(holds), bits(outcomes == np.arange(max(2, outcomes.max() + 1))[:, None]))

    def best_rule(self, outcome: int, boldness: float, longest: int) -> tuple[Condition, ...]:
        return self._named(self._grow(self._all, outcome, boldness, longest)[1])

    def best_list(self, most: int) -> list[tuple[Condition, ...]]:
        """The conditions of at most `most` ordered rules, of which the last has none."""
        drafts = (self._pruned(list(self._cover(boldness, most + SPARE_RULES)), most) for boldness in BOLDNESS)
        return [self._named(body) for body in max(drafts, key=self._worth)]

    @property
    def _all(self) -> Array:
        return np.bitwise_or.reduce(self.outcomes)

    def _covered(self, body: Body, among: Array) -> Array:
        return np.bitwise_and.reduce(self.holds[list(body)], axis=0) & among

    def _grow(self, among: Array, outcome: int, boldness: float, longest: int) -> tuple[float, Body]:
        """Beam search for the conditions that best pick an outcome out from `among` (bits), and their merit.

        The merit is the m-estimate: the precision, were the rule also to cover a share of the specimens at random.
        """
        wanted, more = self.outcomes[outcome], boldness * tally(self._all)
        prior = tally(among & wanted) / tally(among)
        best: tuple[float, Body] = (float(prior), ())
        beam = [best[1]]
        for _ in range(longest if self.conditions else 0):
            merits: dict[Body, float] = {}
            for body in beam:
                covered = self.holds & self._covered(body, among)
                merit = (tally(covered & wanted) + more * prior) / (tally(covered) + more)
                for last in np.argsort(-merit, kind="stable")[:BEAM].tolist():
                    merits[tuple(sorted({*body, last}))] = merit[last]
            beam = sorted(merits, key=lambda body: -merits[body])[:BEAM]
            if merits[beam[0]] < best[0] + WORTH:
                break
            best = merits[beam[0]], beam[0]
        return best

    def _cover(self, boldness: float, most: int) -> Iterator[Body]:
        """Sequential covering: find the best rule, set aside the specimens that it covers, and go on with the rest."""
        left = self._all
        for _ in range(most - 1):
            contenders = np.argsort(-tally(self.outcomes & left))[:CONTENDERS]
            _, body = max(self._grow(left, outcome, boldness, LONGEST) for outcome in contenders)
            if not body:
                break
            yield body
            left = left & ~self._covered(body, left)
        yield ()

    def _pruned(self, draft: list[Body], most: int) -> list[Body]:
        """Drop the least useful rule, for as long as there are too many or it does not pay its way."""
        while len(draft) > 1:
            shorter = max((draft[:place] + draft[place + 1 :] for place in range(len(draft) - 1)), key=self._worth)
            if len(draft) <= most and self._worth(shorter) < self._worth(draft):
                break
            draft = shorter
        return draft

    def _worth(self, draft: list[Body]) -> float:
        """The share that a list gets right if each rule gives its commonest outcome, less the price of its rules."""
        left, right = self._all, 0
        for body in draft:
            decided = self._covered(body, left)
            right += tally(self.outcomes & decided).max()
            left = left & ~decided
        return float(right / tally(self._all)) - WORTH * len(draft)

    def _named(self, body: Body) -> tuple[Condition, ...]:
        """The conditions, without any bound that a tighter one makes idle."""
        tightest = {}
        for each in sorted((self.conditions[place] for place in body), key=_tightness):
            tightest[each.index, each.test, each.fact if each.test == "!=" else None] = each
        return tuple(sorted(tightest.values(), key=lambda each: (each.index, each.test == "<=")))


def _tightness(condition: Condition) -> float:
    return -condition.fact if condition.test == "<=" else condition.fact
