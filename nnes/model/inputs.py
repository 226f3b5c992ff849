"""Facts to a network's inputs. Every input is a ramp or a flag on one attribute, or a conjunction of conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Final, NamedTuple, TypeVar

import numpy as np

from nnes.arrays import Array, aligned_empty
from nnes.model.columns import BLANK, Attribute
from nnes.model.conjunctions import Conjunction, ConjunctionTests

LONG_ROWS = 256  # cases; from here on, NumPy is fastest unbuffered, and its clip beats its minimum and maximum
UNBOUNDED = 1e6  # in effect no bound, but it keeps every product finite
UNCHECKED: Final = "clip"  # a mode of `take`; the default one copies its output first, in case an index is bad

Item = TypeVar("Item")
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
    def arrays(self) -> "EncodingArrays":
        return EncodingArrays(self)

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


class EncodingArrays:
    """An encoding as arrays. Constants are columns (rows, 1), and None stands for a step that would change nothing.

    The rows of facts to read are the numbers, once for each origin that their ramps have; then the attributes that
    flags compare; then those that conjunctions test. So a fact is read only a few times, however many inputs it feeds.
    """

    def __init__(self, encoding: Encoding) -> None:
        numbers, of_ramps = _distinct([(ramp.attribute, ramp.origin) for ramp in encoding.ramps])
        flagged, of_flags = _distinct([flag.attribute for flag in encoding.flags])
        tested, self.of_conditions = _distinct(encoding.tests.sources.tolist() if encoding.tests else [])
        self.read = np.array([index for index, _ in numbers] + flagged + tested, np.intp)
        self.numbers, self.first_tested = len(numbers), len(numbers) + len(flagged)
        self.of_inputs = np.concatenate([of_ramps, self.numbers + of_flags])  # the row behind each ramp and flag

        attributes = [encoding.attributes[index] for index, _ in numbers]
        has_blanks = any(each.blank for each in attributes)
        self.fill_values = np.array([[each.typical] for each in attributes]) if has_blanks else None
        origins = np.array([[origin] for _, origin in numbers], float)
        self.origins = origins if origins.any() else None
        _, _, gain, self.low, self.high = np.array(encoding.ramps).reshape(-1, 5).T[..., None].astype(np.float32, "C")
        self.gain = gain if (gain != 1).any() else None
        self.codes = np.array([flag.code for flag in encoding.flags], np.float32)[:, None]


def _distinct(items: Sequence[Item]) -> tuple[list[Item], Array]:
    """The different items, and each item's index among them."""
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    return list(places), np.array([places[item] for item in items], np.intp)


class Encoder:
    """Encodes a fixed number of cases. Each call overwrites the last one's result."""

    def __init__(self, encoding: Encoding, cases: int) -> None:
        self.arrays, self.tests, self.cases = encoding.arrays, encoding.tests, cases
        self.rows = aligned_empty((len(self.arrays.read), cases), float)
        self.numbers, self.tested = self.rows[: self.arrays.numbers], self.rows[self.arrays.first_tested :]
        self.narrowed = aligned_empty((self.arrays.first_tested, cases), np.float32)
        self.inputs = aligned_empty((encoding.size + 1, cases), np.float32)
        self.inputs[-1] = 1
        count, end = len(encoding.ramps), len(encoding.sources)
        self.ramps, self.flags, self.conjunctions = self.inputs[:count], self.inputs[count:end], self.inputs[end:-1]
        self.ramps_and_flags = self.inputs[:end]

    def __call__(self, facts: FactRows, start: int = 0) -> Array:
        """The inputs (size + 1, cases) of the cases from `start` on."""
        self._read(facts, slice(start, start + self.cases))
        if self.cases < LONG_ROWS:
            return self._encode()
        with np.errstate():  # which restores the buffer size
            np.setbufsize(LONG_ROWS)  # NumPy copies shorter rows than this into a buffer when it broadcasts
            return self._encode()

    def _read(self, facts: FactRows, cases: slice) -> None:
        if isinstance(facts, np.ndarray):
            facts[:, cases].astype(float, copy=False).take(self.arrays.read, 0, self.rows, UNCHECKED)
        elif self.rows.size:
            np.concatenate([facts[index][cases] for index in self.arrays.read.tolist()], out=self.rows.reshape(-1))

    def _encode(self) -> Array:
        arrays, numbers = self.arrays, self.numbers
        if arrays.fill_values is not None:
            np.copyto(numbers, arrays.fill_values, where=numbers == BLANK)
        if arrays.origins is not None:
            numbers -= arrays.origins  # in float64, or a timestamp would lose its last digits
        self.narrowed[:] = self.rows[: arrays.first_tested]
        self.narrowed.take(arrays.of_inputs, 0, self.ramps_and_flags, UNCHECKED)
        if len(self.ramps):
            self._scale_ramps()
        if len(self.flags):
            np.equal(self.flags, arrays.codes, out=self.flags)
        if self.tests:
            self.conjunctions[:] = self.tests(self.tested.take(arrays.of_conditions, 0))
        return self.inputs

    def _scale_ramps(self) -> None:
        arrays, ramps = self.arrays, self.ramps
        if arrays.gain is not None:
            ramps *= arrays.gain
        if self.cases >= LONG_ROWS:
            ramps.clip(arrays.low, arrays.high, out=ramps)
        else:
            np.minimum(np.maximum(ramps, arrays.low, out=ramps), arrays.high, out=ramps)


def one_hot(attributes: Sequence[Attribute]) -> tuple[Flag, ...]:
    """A flag for each value of each category, and for each number's blank."""
    return tuple(
        Flag(index, code)
        for index, attribute in enumerate(attributes)
        for code in (range(len(attribute.labels)) if attribute.labels else [BLANK] * attribute.blank)
    )
