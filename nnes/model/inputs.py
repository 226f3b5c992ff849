"""Facts to a network's inputs. Every input is a ramp or a flag on one attribute, or a conjunction of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, Attribute
from nnes.model.conjunctions import Conjunction, ConjunctionTests

LONG_ROWS = 256  # cases; from here on, NumPy is fastest unbuffered, and its clip beats its minimum and maximum
UNBOUNDED = 1e6  # in effect no bound, but it keeps every product finite

FactRows = Array | Sequence[Array]  # (attributes, cases); a sequence lets a table's columns be read without a copy


class Ramp(NamedTuple):
    """clip((fact - origin) * gain, low, high): a scaled number, or one piecewise-linear bin of it."""

    attribute: int
    origin: float
    gain: float
    low: float = -UNBOUNDED
    high: float = UNBOUNDED


class Flag(NamedTuple):
    """1 where the fact equals `code`: one value of a category, or a number's blank."""

    attribute: int
    code: float


class Constants(NamedTuple):
    """The ramps' and flags' fields as columns (ramps or flags, 1). None stands for a step that would change nothing."""

    fill_values: Array | None  # for blank numbers
    origin: Array | None
    gain: Array | None
    low: Array
    high: Array
    codes: Array


@dataclass(frozen=True, eq=False)
class Encoding:
    """The inputs are the ramps, the flags, the conjunctions, and then a row of ones for the thresholds."""

    attributes: tuple[Attribute, ...]
    ramps: tuple[Ramp, ...]
    flags: tuple[Flag, ...]
    conjunctions: tuple[Conjunction, ...] = ()  # each is 1 where all its conditions hold

    @property
    def size(self) -> int:
        return len(self.ramps) + len(self.flags) + len(self.conjunctions)

    @cached_property
    def sources(self) -> Array:
        """(ramps + flags,): the attribute behind each."""
        return np.array([each.attribute for each in self.ramps] + [each.attribute for each in self.flags], np.intp)

    @cached_property
    def used(self) -> Array:
        """(attributes,): whether any input reads the attribute."""
        used = np.bincount(self.sources, minlength=len(self.attributes)) > 0
        used[[condition.index for conjunction in self.conjunctions for condition in conjunction]] = True
        return used

    @cached_property
    def tests(self) -> ConjunctionTests | None:
        return ConjunctionTests(self.conjunctions) if self.conjunctions else None

    @cached_property
    def constants(self) -> Constants:
        _, origin, gain, low, high = np.array(self.ramps, float).reshape(-1, 5).T[..., None]
        read = [self.attributes[ramp.attribute] for ramp in self.ramps]
        return Constants(
            np.array([each.typical for each in read])[:, None] if any(each.blank for each in read) else None,
            origin.copy() if origin.any() else None,
            gain.astype(np.float32) if (gain != 1).any() else None,
            low.astype(np.float32),
            high.astype(np.float32),
            np.array([flag.code for flag in self.flags], float if origin.any() else np.float32)[:, None],
        )

    def encode(self, facts: Array) -> Array:
        """Known facts (attributes, cases) to float32 inputs (size + 1, cases)."""
        return Encoder(self, facts.shape[1])(facts)

    def keeping(self, kept: Array) -> "Encoding":
        """The same encoding with only the inputs marked in `kept` (size,)."""
        ramps, flags, conjunctions = np.split(kept, np.cumsum([len(self.ramps), len(self.flags)]))
        return Encoding(
            self.attributes,
            tuple(compress(self.ramps, ramps)),
            tuple(compress(self.flags, flags)),
            tuple(compress(self.conjunctions, conjunctions)),
        )


class Encoder:
    """Encodes a fixed number of cases. Each call overwrites the last one's result."""

    def __init__(self, encoding: Encoding, cases: int) -> None:
        self.constants, self.tests = encoding.constants, encoding.tests
        count, end = len(encoding.ramps), len(encoding.sources)
        # Each attribute is read once, however many inputs it feeds. `sources` and `tested` are rows of `facts`.
        self.read, rows = np.flatnonzero(encoding.used), encoding.used.cumsum() - 1
        self.sources, self.tested = rows[encoding.sources], rows[self.tests.sources if self.tests else []]
        self.facts = np.empty((len(self.read), cases))
        self.inputs = np.empty((encoding.size + 1, cases), np.float32)
        self.inputs[-1] = 1
        # The fact behind each input. An origin is subtracted in float64, or a timestamp would lose its last digits.
        self.raw = self.inputs[:end] if self.constants.origin is None else np.empty((end, cases))
        self.numbers, self.ramps = self.raw[:count], self.inputs[:count]
        self.categories, self.flags = self.raw[count:], self.inputs[count:end]
        self.conjunctions = self.inputs[end:-1]

    def __call__(self, facts: FactRows, start: int = 0) -> Array:
        """The inputs (size + 1, cases) of the cases from `start` on."""
        cases = slice(start, start + self.raw.shape[1])
        if self.raw.shape[1] < LONG_ROWS:
            return self._encode(facts, cases)
        with np.errstate():  # which restores the buffer size
            np.setbufsize(LONG_ROWS)  # NumPy copies shorter rows than this into a buffer when it broadcasts
            return self._encode(facts, cases)

    def _encode(self, facts: FactRows, cases: slice) -> Array:
        own = self.facts
        if isinstance(facts, np.ndarray):
            own = facts[:, cases].take(self.read, 0)
        elif own.size:
            np.concatenate([facts[index][cases] for index in self.read.tolist()], out=own.reshape(-1))
        own.astype(self.raw.dtype, copy=False).take(self.sources, 0, self.raw, "clip")  # other modes copy `out` first
        if len(self.ramps):
            self._scale_numbers()
        if len(self.flags):
            np.equal(self.categories, self.constants.codes, out=self.flags)
        if self.tests:
            self.conjunctions[:] = self.tests(own.take(self.tested, 0))
        return self.inputs

    def _scale_numbers(self) -> None:
        ramps, (fill_values, origin, gain, low, high, _) = self.ramps, self.constants
        if fill_values is not None:
            np.copyto(self.numbers, fill_values, where=self.numbers == BLANK)
        if origin is not None:
            self.numbers -= origin
            ramps[:] = self.numbers
        if gain is not None:
            ramps *= gain
        if ramps.shape[1] >= LONG_ROWS:
            ramps.clip(low, high, out=ramps)
        else:
            np.minimum(np.maximum(ramps, low, out=ramps), high, out=ramps)


def one_hot(attributes: Sequence[Attribute]) -> tuple[Flag, ...]:
    """A flag for each value of each category, and for each number's blank."""
    return tuple(
        Flag(index, code)
        for index, attribute in enumerate(attributes)
        for code in (range(len(attribute.labels)) if attribute.labels else [BLANK] * attribute.blank)
    )
