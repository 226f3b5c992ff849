"""Which weight each term of a text has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnes.arrays import Array
from nnes.model.kinds.words import SIGN, Words, normalised, role, terms_spelt

MOST_BITS = 16
COMMON = 10  # the fewest distinct cases or subjects that share a term which is spelt out


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A common term is spelt out, and has a slot of its own. Any other shares the slot of its short hash.

    Many words have each short hash, so a rare word, which may be a name, counts but cannot be read back.
    """

    common: tuple[str, ...] = ()
    bits: int = 0  # of a short hash

    def __post_init__(self) -> None:
        if not 0 <= self.bits <= MOST_BITS:
            raise ValueError(f"a word's hash has 0 to {MOST_BITS} bits")

    def __len__(self) -> int:
        return len(self.common) + (1 << self.bits)

    def slots(self, terms: Array) -> Array:
        """Those of the common terms come first. The search is fastest where `terms` are in order."""
        hashed = len(self.common) + (terms & ((1 << self.bits) - 1)).view(np.int64)
        if not self.common:
            return hashed
        known, slots = self._sorted
        places = known[:-1].searchsorted(terms)
        return np.where(known[places] == terms, slots[places], hashed)

    def entries(self, words: Words) -> tuple[Array, Array]:
        """The rows and columns of the ones in the sparse matrix (texts, slots)."""
        terms, rows = words.distinct()
        return rows, self.slots(terms)

    def is_strange(self, text: str) -> bool:
        """Whether a text has words, but none of the common terms. The first tests spare most texts a scan."""
        text = normalised(text)
        if not self.common or not self._spellings.isdisjoint(text.split()) or not self._signs.isdisjoint(text):
            return False
        slots = self.slots(Words([text]).terms)
        return bool(len(slots) and slots.min() >= len(self.common))

    @cached_property
    def _spellings(self) -> frozenset[str]:
        return frozenset(self.common)

    @cached_property
    def _signs(self) -> frozenset[str]:
        return frozenset(term for term in self.common if len(term) == 1 and role(term) == SIGN)

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        terms = terms_spelt(self.common)
        order = terms.argsort(kind="stable")
        return terms[order], order


def length_factors(word_counts: Array) -> Array:
    """What each text's sum of weights is multiplied by.

    This is halfway between a plain sum and cosine normalisation: a longer text is more evidence, but not in proportion.
    """
    return np.asarray(np.maximum(word_counts, 1) ** -0.25)
