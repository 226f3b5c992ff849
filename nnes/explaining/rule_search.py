"""Beam search for one rule. A set of cases is a bitset, so that counting is fast."""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import Condition
from nnes.model.model import Model

SAMPLE_SIZE = 3000  # real cases, repeated where they are few, and as many synthetic ones
MOST_REPEATS = 10
BEAM_WIDTH = 4
MOST_CONDITIONS = 5  # conditions in a rule

Body = tuple[int, ...]  # a rule's conditions, as indices into RuleSearch.conditions


def sample_facts(expert: Model, real: Array) -> Array:
    """The facts of real cases, and of synthetic ones that show what the network does between them."""
    repeats = np.clip(SAMPLE_SIZE // max(1, real.shape[1]), 1, MOST_REPEATS)
    return np.hstack([np.tile(real, repeats), expert.background.sample(SAMPLE_SIZE)])


def bitset(truths: Array) -> Array:
    """Booleans (rows, cases) as 64-bit words (rows, cases / 64)."""
    padded = np.pad(truths, [(0, 0), (0, -truths.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def popcount(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int32)


class RuleSearch:
    def __init__(self, facts: Array, conditions: Sequence[Condition]) -> None:
        self.count, self.conditions = facts.shape[1], conditions
        self.holds = bitset(np.array([each.holds(facts) for each in conditions], bool).reshape(-1, self.count))
        self.all = bitset(np.ones((1, self.count), bool))[0]

    def covered(self, body: Body, among: Array) -> Array:
        return np.bitwise_and.reduce(self.holds[list(body)], axis=0) & among

    def best_rule(self, wanted: Array, among: Array, smoothing: float, penalty: float) -> tuple[float, Body]:
        """The score and body of the rule that best picks out the `wanted` cases from `among` (both bitsets).

        The score is the m-estimate of precision, with m = `smoothing` times the number of cases. A larger m favours
        wider rules. Each further condition must raise the score by `penalty`.
        """
        prior, m = popcount(among & wanted) / popcount(among), smoothing * self.count
        best: tuple[float, Body] = (float(prior), ())
        beam = [best[1]]
        for _ in range(MOST_CONDITIONS if self.conditions else 0):
            scores: dict[Body, float] = {}
            for body in beam:
                covered = self.holds & self.covered(body, among)
                score = (popcount(covered & wanted) + m * prior) / (popcount(covered) + m)
                for last in np.argsort(-score, kind="stable")[:BEAM_WIDTH].tolist():
                    scores[tuple(sorted({*body, last}))] = score[last]
            beam = sorted(scores, key=lambda body: -scores[body])[:BEAM_WIDTH]
            if scores[beam[0]] < best[0] + penalty:
                break
            best = scores[beam[0]], beam[0]
        return best

    def named(self, body: Body) -> tuple[Condition, ...]:
        """The conditions in the attributes' order, without redundant ones."""
        for place in body:
            rest = tuple(each for each in body if each != place)
            if (self.covered(rest, self.all) == self.covered(body, self.all)).all():
                return self.named(rest)
        return tuple(sorted((self.conditions[place] for place in body), key=lambda each: (each.index, each.fact)))
