"""A category with many values, such as a postcode or a part number. Its features are each value's learned scores."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnes.arrays import Array
from nnes.cells import excerpt, fold, is_gap
from nnes.model.kinds.scored import Scored

MOST_BITS = 48
WHOLE_NUMBER = re.compile(r"0*([0-9]+)(?:\.0+)?")
SEPARATORS = re.compile(r"(?<![0-9])[\s_./-]+|[\s_./-]+(?![0-9])")  # those between digits stay: 1-23 is not 12-3


@dataclass(frozen=True, eq=False, kw_only=True)
class Code(Scored):
    """The codes are kept only as hashes, so that an export lists none of them."""

    KIND = "category"
    TAG = "code"

    digits: int = 0  # where all the codes are whole numbers, the most that one has. A spreadsheet drops leading zeros
    prefixes: tuple[int, ...] = ()  # the lengths of those that have weights, as a postcode's district may
    bits: int = MOST_BITS
    hashes: Array = field(default_factory=lambda: np.zeros(0, np.int64))  # (slots,), in order
    example: str = ""  # a code that many cases share, if any does

    def __post_init__(self) -> None:
        if not (0 < self.bits <= MOST_BITS and 0 <= self.digits <= 100 and self.hashes.ndim == 1):
            raise ValueError(f"{self.name} has impossible hashes")
        if self.scores and not (len(self.hashes) and (np.diff(self.hashes) > 0).all()):
            raise ValueError(f"{self.name} needs its hashes in order")
        self.check_weights(len(self.hashes))

    @property
    def hint(self) -> str:
        return f"a code or name, such as {self.example}" if self.example else "a code or name"

    @property
    def disclosure(self) -> str:
        return f"The effect of each {self.name}, under a hash. No rare one is spelt out, but anyone can try one."

    def encode(self, cells: Sequence[str]) -> Array:
        """A code that no case had is unknown, unless a prefix of it has a weight."""
        slots, found = self._find(cells)
        return self.scored(self.summed(np.nonzero(found)[1], slots[found], len(cells)), found.max(axis=0))

    def normal(self, cell: str) -> str:
        if is_gap(cell):
            return "" if not cell.strip() else "?"
        code = fold(cell)
        number = WHOLE_NUMBER.fullmatch(code) if self.digits else None
        return number[1].zfill(self.digits) if number else SEPARATORS.sub("", code) or code

    def notes(self, cell: str) -> list[str]:
        found = self._find([cell])[1][:, 0]
        if found[0] or is_gap(cell):
            return []
        outcome = "it is judged by the codes that start like it" if found.any() else "it counts as unknown"
        return [f"No case has {self.name} '{excerpt(cell)}', so {outcome}."]

    def details(self, cell: str, pushes: Array, slopes: Array) -> dict[str, float]:
        return {}

    def terms(self, cells: Sequence[str]) -> Array:
        """(1 + prefixes, cells): the hash of each whole code, and of each of its prefixes."""
        codes = [self.normal(cell) for cell in cells]
        texts = [codes, *([f"{code[:length]}\0{length}" for code in codes] for length in self.prefixes)]
        hashes = {text: _hash(text) for text in set().union(*texts)}
        return np.array([[hashes[text] for text in row] for row in texts], np.int64) >> (MOST_BITS - self.bits)

    def _find(self, cells: Sequence[str]) -> tuple[Array, Array]:
        """The slot of each of `terms`, and whether it has one."""
        terms = self.terms(cells)
        slots = self.hashes[:-1].searchsorted(terms)
        usable = np.array([not is_gap(cell) or (self.blank and not cell.strip()) for cell in cells], bool)
        return slots, (self.hashes[slots] == terms) & usable


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=MOST_BITS // 8).digest(), "big")
