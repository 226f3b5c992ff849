"""The search for an ordered rule list: draft it by sequential covering, then polish and prune it as a whole."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.explaining.rule_search import LONGEST, Body, Specimens, tally

BOLDNESS = (0.004, 0.03)  # as shares of the specimens; a list is drafted with each
CONTENDERS = 3  # outcomes for which the next rule is sought
SPARE_RULES = 10  # drafted beyond the limit, for pruning to choose from
LEAST_GAIN = 0.002  # in a drafted rule's precision, from one more condition

Draft = list[tuple[Body, int]]  # each rule's conditions and outcome; the last has no conditions


@dataclass(frozen=True, eq=False)
class Covering:
    specimens: Specimens
    outcomes: Array  # bits (outcomes, specimens): those for which each outcome is right
    price: float  # of each rule and each condition, in specimens put right
    tick: Callable[[], None]  # called now and then, to show that the search goes on

    def best_list(self, most: int) -> list[Body]:
        drafts = [list(self._cover(boldness, most + SPARE_RULES)) for boldness in BOLDNESS]
        for limit in (most + SPARE_RULES, most, most):
            drafts = [self._pruned(self._polished(draft), limit) for draft in drafts]
        return [body for body, _ in max(drafts, key=self._worth)]

    def _cover(self, boldness: float, most: int) -> Iterator[tuple[Body, int]]:
        """Find the best rule, set aside the specimens that it covers, and go on with the rest."""
        left, grow = self.specimens.all, self.specimens.grow
        for _ in range(most - 1):
            self.tick()
            contenders = np.argsort(-tally(self.outcomes & left))[:CONTENDERS].tolist()
            rivals = ((grow(self.outcomes[each], left, boldness, LEAST_GAIN), each) for each in contenders)
            (_, body), outcome = max(rivals)
            if not body:
                break
            yield body, outcome
            left = left & ~self.specimens.covered(body, left)
        yield (), int(tally(self.outcomes & left).argmax())

    def _polished(self, draft: Draft) -> Draft:
        """From the last rule up, suit each one's conditions to what those after it would get right anyway."""
        polished, right = draft[-1:], self.outcomes[draft[-1][1]]
        for (body, outcome), reached in reversed(list(zip(draft[:-1], self._reached(draft), strict=False))):
            own = self.outcomes[outcome]
            body = self._climbed(body, reached & own & ~right, reached & right & ~own)
            covered = self.specimens.covered(body, self.specimens.all)
            polished, right = [(body, outcome), *polished * bool(body)], covered & own | right & ~covered
        return polished

    def _climbed(self, body: Body, gains: Array, losses: Array) -> Body:
        """Drop, add or swap one condition at a time, to cover more of the `gains` and fewer of the `losses`."""

        def net(covered: Array) -> Array:
            return tally(covered & gains) - tally(covered & losses)

        def worth(body: Body) -> float:
            return float(net(specimens.covered(body, specimens.all))) - self.price * len(body)

        def extended(stem: Body) -> Body:
            return *stem, int(net(specimens.holds & specimens.covered(stem, specimens.all)).argmax())

        specimens = self.specimens
        while True:
            stems = [body, *(body[:place] + body[place + 1 :] for place in range(len(body)))]
            grown = [extended(stem) for stem in stems if len(stem) < LONGEST]
            if (best := max(stems + grown, key=worth)) == body:
                return body
            body = best

    def _pruned(self, draft: Draft, most: int) -> Draft:
        """Drop the least useful rule, for as long as there are too many or it does not pay its way."""
        while len(draft) > 1:
            self.tick()
            shorter = max((draft[:place] + draft[place + 1 :] for place in range(len(draft) - 1)), key=self._worth)
            if len(draft) <= most and self._worth(shorter) < self._worth(draft):
                break
            draft = shorter
        decided = zip(draft, self._decided(draft), strict=True)
        return [(body, int(tally(self.outcomes & own).argmax())) for (body, _), own in decided]

    def _worth(self, draft: Draft) -> float:
        """How many a list gets right, with the best outcome for its last rule, less the price of its parts."""
        decided, outcomes = self._decided(draft), [outcome for _, outcome in draft[:-1]]
        right = tally(decided[:-1] & self.outcomes[outcomes]).sum() + tally(decided[-1] & self.outcomes).max()
        return float(right) - self.price * sum(1 + len(body) for body, _ in draft)

    def _decided(self, draft: Draft) -> Array:
        reached = self._reached(draft)
        return reached[:-1] & ~reached[1:]

    def _reached(self, draft: Draft) -> Array:
        """Bits (rules + 1, specimens): those that no earlier rule has decided."""
        everyone = self.specimens.all
        return np.bitwise_and.accumulate([everyone, *(~self.specimens.covered(body, everyone) for body, _ in draft)])
