"""Cases to find rules on. What holds of them is packed as bits, so that counting is quick."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.conditions import Condition
from nnes.model.model import Model

SPECIMENS = 3000  # real cases, repeated where they are few, and as many imagined ones
MOST_REPEATS = 10
BEAM = 4
LONGEST = 5  # conditions in a rule

Body = tuple[int, ...]  # a rule's conditions, by their places


def specimen_facts(expert: Model, real: Array) -> Array:
    """The facts of real cases, and of imagined ones that show what the network does between them."""
    repeats = np.clip(SPECIMENS // max(1, real.shape[1]), 1, MOST_REPEATS)
    return np.hstack([np.tile(real, repeats), expert.background.imagine(SPECIMENS)])


def bits(truths: Array) -> Array:
    """Booleans (rows, specimens) as words (rows, specimens / 64)."""
    padded = np.pad(truths, [(0, 0), (0, -truths.shape[1] % 64)])
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


def tally(words: Array) -> Array:
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int32)


class Specimens:
    def __init__(self, facts: Array, conditions: Sequence[Condition]) -> None:
        self.count, self.conditions = facts.shape[1], conditions
        self.holds = bits(np.array([each.holds(facts) for each in conditions], bool).reshape(-1, self.count))

    @cached_property
    def all(self) -> Array:
        return bits(np.ones((1, self.count), bool))[0]

    def covered(self, body: Body, among: Array) -> Array:
        return np.bitwise_and.reduce(self.holds[list(body)], axis=0) & among

    def grow(self, wanted: Array, among: Array, boldness: float, price: float) -> tuple[float, Body]:
        """Beam search for the conditions that best pick out the `wanted` from `among` (both bits), and their merit.

        The merit is the m-estimate: the precision, were the rule also to cover a share `boldness` of the specimens at
        random. Each condition has to raise it by `price`.
        """
        prior, more = tally(among & wanted) / tally(among), boldness * self.count
        best: tuple[float, Body] = (float(prior), ())
        beam = [best[1]]
        for _ in range(LONGEST if self.conditions else 0):
            merits: dict[Body, float] = {}
            for body in beam:
                covered = self.holds & self.covered(body, among)
                merit = (tally(covered & wanted) + more * prior) / (tally(covered) + more)
                for last in np.argsort(-merit, kind="stable")[:BEAM].tolist():
                    merits[tuple(sorted({*body, last}))] = merit[last]
            beam = sorted(merits, key=lambda body: -merits[body])[:BEAM]
            if merits[beam[0]] < best[0] + price:
                break
            best = merits[beam[0]], beam[0]
        return best

    def named(self, body: Body) -> tuple[Condition, ...]:
        """The conditions in the attributes' order, without any that the rest make idle."""
        for place in body:
            rest = tuple(each for each in body if each != place)
            if (self.covered(rest, self.all) == self.covered(body, self.all)).all():
                return self.named(rest)
        return tuple(sorted((self.conditions[place] for place in body), key=lambda each: (each.index, each.fact)))
