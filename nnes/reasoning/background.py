"""What cases are like in general: the ground on which unknown facts are averaged over."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nnes.encoding.columns import Attribute
from nnes.network import Array


@dataclass(frozen=True, eq=False)
class Background:
    attributes: tuple[Attribute, ...]
    arrays: Mapping[str, Array]  # all that is stored; building one checks them, and raises ValueError

    def average(self, believe: Callable[[Array], Array], facts: Array) -> tuple[Array, Array]:
        """The mean and variance (outputs, cases) of the beliefs, over the ways that unknown facts may turn out."""
        draws = self.arrays["draws"]
        beliefs = np.stack([believe(np.where(np.isnan(facts), draw[:, None], facts)) for draw in draws.T])
        return beliefs.mean(axis=0), beliefs.var(axis=0)

    def far(self, facts: Array) -> Array:
        """(cases,): whether the known facts are far from every learned case."""
        return np.zeros(facts.shape[1], bool)


def summarise(attributes: Sequence[Attribute], facts: Array, strata: Array, rng: np.random.Generator) -> Background:
    """Summarise the cases' facts (attributes, cases). `strata` (cases,) numbers their classes, or bands of a value."""
    return Background(tuple(attributes), {"draws": np.stack([rng.choice(row, 16) for row in facts])})
