"""Facts to a network's inputs. Every input is a ramp or a flag on one attribute."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import BLANK, LARGEST, Attribute

LONG = 4096  # cases, from which NumPy clips whole rows at full speed; on fewer, two comparisons are quicker
UNBOUNDED = 1e6  # as good as no bound, yet it keeps every product finite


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

    stand_ins: Array | None  # for blank numbers
    origin: Array | None
    gain: Array | None
    low: Array
    high: Array
    codes: Array


@dataclass(frozen=True, eq=False)
class Encoding:
    """The inputs are the ramps, then the flags, then a row of ones for the thresholds."""

    attributes: tuple[Attribute, ...]
    ramps: tuple[Ramp, ...]
    flags: tuple[Flag, ...]

    @property
    def size(self) -> int:
        return len(self.ramps) + len(self.flags)

    @cached_property
    def sources(self) -> Array:
        """(inputs,): the attribute behind each input."""
        return np.array([each.attribute for each in self.ramps] + [each.attribute for each in self.flags], np.intp)

    @cached_property
    def used(self) -> Array:
        """(attributes,): whether any input reads the attribute. The network is deaf to the others."""
        return np.bincount(self.sources, minlength=len(self.attributes)) > 0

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

    @cached_property
    def leeway(self) -> float:
        """No ramp clips a fact that is nearer to zero than this."""
        ends = ((-ramp.low / ramp.gain - ramp.origin, ramp.high / ramp.gain + ramp.origin) for ramp in self.ramps)
        return min(map(min, ends), default=math.inf)

    def encode(self, facts: Array) -> Array:
        """Known facts (attributes, cases) to float32 inputs (size + 1, cases)."""
        return Encoder(self, facts.shape[1])(facts)

    def keeping(self, kept: Array) -> "Encoding":
        """The same encoding with only the inputs marked in `kept` (size,)."""
        ramps = tuple(ramp for ramp, keep in zip(self.ramps, kept, strict=False) if keep)
        flags = tuple(flag for flag, keep in zip(self.flags, kept[len(self.ramps) :], strict=True) if keep)
        return Encoding(self.attributes, ramps, flags)


class Encoder:
    """Encodes a fixed number of cases. Each call overwrites the last one's result."""

    def __init__(self, encoding: Encoding, cases: int) -> None:
        self.sources, self.constants, count = encoding.sources, encoding.constants, len(encoding.ramps)
        self.leeway, self.inputs = encoding.leeway, np.empty((encoding.size + 1, cases), np.float32)
        self.inputs[-1] = 1
        # Each input's fact. An origin comes off in float64, or a timestamp would lose its last digits.
        self.read = self.inputs[:-1] if self.constants.origin is None else np.empty((encoding.size, cases))
        self.numbers, self.ramps = self.read[:count], self.inputs[:count]
        self.categories, self.flags = self.read[count:], self.inputs[count:-1]

    def __call__(self, facts: Array) -> Array:
        if self.read.dtype == facts.dtype:
            facts.take(self.sources, 0, self.read, "clip")  # the default mode would copy twice
        else:
            self.read[:] = facts.take(self.sources, 0)
        return self._encode(clipping=True)

    def from_columns(self, columns: Sequence[Array], start: int) -> Array | None:
        """The cases from `start` on, straight from a table's columns. None unless all are moderate numbers."""
        cases, flat = slice(start, start + self.read.shape[1]), self.read.reshape(-1)
        np.concatenate([columns[source][cases] for source in self.sources.tolist()], out=flat)
        length = math.sqrt(flat.dot(flat))  # no fact is larger
        return self._encode(clipping=length >= self.leeway) if length < LARGEST else None

    def _encode(self, clipping: bool) -> Array:
        stand_ins, origin, gain, low, high, codes = self.constants
        if len(ramps := self.ramps):
            if stand_ins is not None:
                np.copyto(self.numbers, stand_ins, where=self.numbers == BLANK)
            if origin is not None:
                self.numbers -= origin
                ramps[:] = self.numbers
            if gain is not None:
                ramps *= gain
            if clipping and ramps.shape[1] >= LONG:
                ramps.clip(low, high, out=ramps)
            elif clipping:
                np.minimum(np.maximum(ramps, low, out=ramps), high, out=ramps)
        if len(codes):
            np.equal(self.categories, codes, out=self.flags)
        return self.inputs


def one_hot(attributes: Sequence[Attribute]) -> tuple[Flag, ...]:
    """A flag for each value of each category, and for each number's blank."""
    return tuple(
        Flag(index, code)
        for index, attribute in enumerate(attributes)
        for code in (range(len(attribute.labels)) if attribute.labels else [BLANK] * attribute.blank)
    )
