"""Facts to a network's inputs. Every input is a ramp or a flag on one attribute."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from nnes.encoding.columns import BLANK, Attribute
from nnes.network import Array

LONG = 2000  # inputs a run of ramps, from which a clip for each run beats one with arrays for bounds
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
    """The ramps' and flags' fields as columns (ramps or flags, 1)."""

    origin: Array
    gain: Array
    low: Array
    high: Array
    stand_ins: Array | None  # for blank numbers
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
    def constants(self) -> "Constants":
        _, origin, gain, low, high = np.array(self.ramps, float).reshape(-1, 5).T[..., None]
        read = [self.attributes[ramp.attribute] for ramp in self.ramps]
        stand_ins = np.array([each.typical for each in read])[:, None] if any(each.blank for each in read) else None
        codes = np.array([flag.code for flag in self.flags], float)[:, None]
        gain, low, high = np.array([gain, low, high], np.float32)
        return Constants(origin.copy(), gain, low, high, stand_ins, codes)

    @cached_property
    def bounds(self) -> list[tuple[slice, np.float32, np.float32]]:
        """Each run of ramps with the same low and high, as all the bins have."""
        runs = [list(run) for _, run in groupby(enumerate(self.ramps), lambda each: each[1][-2:])]
        return [(slice(run[0][0], run[-1][0] + 1), *map(np.float32, run[0][1][-2:])) for run in runs]  # type: ignore[misc]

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
        self.encoding, self.long, count = (
            encoding,
            cases * len(encoding.ramps) >= LONG * len(encoding.bounds),
            len(encoding.ramps),
        )
        self.read, self.inputs = np.empty((encoding.size, cases)), np.empty((encoding.size + 1, cases), np.float32)
        self.inputs[-1] = 1
        self.numbers, self.ramps = self.read[:count], self.inputs[:count]
        self.categories, self.flags = self.read[count:], self.inputs[count:-1]

    def __call__(self, facts: Array) -> Array:
        origin, gain, low, high, stand_ins, codes = self.encoding.constants
        facts.take(self.encoding.sources, 0, self.read, "clip")  # the default mode would copy twice
        if len(ramps := self.ramps):
            if stand_ins is not None:
                np.copyto(self.numbers, stand_ins, where=self.numbers == BLANK)
            self.numbers -= origin  # in float64, or a timestamp would lose its last digits
            ramps[:] = self.numbers
            ramps *= gain
            self._clip(low, high)
        if len(codes):
            np.equal(self.categories, codes, out=self.flags)
        return self.inputs

    def _clip(self, lows: Array, highs: Array) -> None:
        if not self.long:
            np.minimum(np.maximum(self.ramps, lows, out=self.ramps), highs, out=self.ramps)
            return
        for run, low, high in self.encoding.bounds:
            self.ramps[run].clip(low, high, out=self.ramps[run])


def one_hot(attributes: Sequence[Attribute]) -> tuple[Flag, ...]:
    """A flag for each value of each category, and for each number's blank."""
    return tuple(
        Flag(index, code)
        for index, attribute in enumerate(attributes)
        for code in (range(len(attribute.labels)) if attribute.labels else [BLANK] * attribute.blank)
    )
