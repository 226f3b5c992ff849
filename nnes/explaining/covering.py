"""Learn a decision list by sequential covering, then refine it by hill climbing and prune it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.explaining.rule_search import MOST_CONDITIONS, Body, RuleSearch, popcount

SMOOTHINGS = (0.004, 0.03)  # of the m-estimate; a list is drafted with each, and the best is kept
CANDIDATES = 3  # the next rule is sought for this many of the commonest remaining outcomes
SPARE_RULES = 10  # drafted beyond the limit, for pruning to choose from
LEAST_GAIN = 0.002  # in a drafted rule's precision, from one more condition

Draft = list[tuple[Body, int]]  # each rule's conditions and outcome; the last has no conditions


@dataclass(frozen=True, eq=False)
class Covering:
    search: RuleSearch
    outcomes: Array  # for each outcome, the bitset of the cases where it is right
    penalty: float  # each rule and each condition must get this many more cases right
    tick: Callable[[], None]  # reports progress

    def best_list(self, most: int) -> list[Body]:
        drafts = [list(self._cover(smoothing, most + SPARE_RULES)) for smoothing in SMOOTHINGS]
        for limit in (most + SPARE_RULES, most, most):
            drafts = [self._pruned(self._refined(draft), limit) for draft in drafts]
        return [body for body, _ in max(drafts, key=self._score)]

    def _cover(self, smoothing: float, most: int) -> Iterator[tuple[Body, int]]:
        """Find the best rule, remove the cases that it covers, and repeat."""
        left, best_rule = self.search.all, self.search.best_rule
        for _ in range(most - 1):
            self.tick()
            candidates = np.argsort(-popcount(self.outcomes & left))[:CANDIDATES].tolist()
            rules = ((best_rule(self.outcomes[each], left, smoothing, LEAST_GAIN), each) for each in candidates)
            (_, body), outcome = max(rules)
            if not body:
                break
            yield body, outcome
            left = left & ~self.search.covered(body, left)
        yield (), int(popcount(self.outcomes & left).argmax())

    def _refined(self, draft: Draft) -> Draft:
        """Optimise each rule, last first, on the cases where it does better or worse than the later rules."""
        refined, right = draft[-1:], self.outcomes[draft[-1][1]]
        for (body, outcome), reached in reversed(list(zip(draft[:-1], self._reached(draft), strict=False))):
            own = self.outcomes[outcome]
            body = self._hill_climb(body, reached & own & ~right, reached & right & ~own)
            covered = self.search.covered(body, self.search.all)
            refined, right = [(body, outcome), *refined * bool(body)], covered & own | right & ~covered
        return refined

    def _hill_climb(self, body: Body, gains: Array, losses: Array) -> Body:
        """Drop, add or swap one condition at a time, to cover more of the `gains` and fewer of the `losses`."""

        def net(covered: Array) -> Array:
            return popcount(covered & gains) - popcount(covered & losses)

        def score(body: Body) -> float:
            return float(net(search.covered(body, search.all))) - self.penalty * len(body)

        def extended(stem: Body) -> Body:
            return *stem, int(net(search.holds & search.covered(stem, search.all)).argmax())

        search = self.search
        while True:
            stems = [body, *(body[:place] + body[place + 1 :] for place in range(len(body)))]
            grown = [extended(stem) for stem in stems if len(stem) < MOST_CONDITIONS]
            if (best := max(stems + grown, key=score)) == body:
                return body
            body = best

    def _pruned(self, draft: Draft, most: int) -> Draft:
        """Drop the least useful rule, while there are too many or dropping it does not lower the score."""
        while len(draft) > 1:
            self.tick()
            shorter = max((draft[:place] + draft[place + 1 :] for place in range(len(draft) - 1)), key=self._score)
            if len(draft) <= most and self._score(shorter) < self._score(draft):
                break
            draft = shorter
        decided = zip(draft, self._decided(draft), strict=True)
        return [(body, int(popcount(self.outcomes & own).argmax())) for (body, _), own in decided]

    def _score(self, draft: Draft) -> float:
        """The number of cases that a list gets right, with the best default outcome, less its size penalty."""
        decided, outcomes = self._decided(draft), [outcome for _, outcome in draft[:-1]]
        right = popcount(decided[:-1] & self.outcomes[outcomes]).sum() + popcount(decided[-1] & self.outcomes).max()
        return float(right) - self.penalty * sum(1 + len(body) for body, _ in draft)

    def _decided(self, draft: Draft) -> Array:
        reached = self._reached(draft)
        return reached[:-1] & ~reached[1:]

    def _reached(self, draft: Draft) -> Array:
        """For each rule, and after the last, the bitset of the cases that no earlier rule covers."""
        cases = self.search.all
        return np.bitwise_and.accumulate([cases, *(~self.search.covered(body, cases) for body, _ in draft)])
