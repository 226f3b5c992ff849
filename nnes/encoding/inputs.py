"""Facts to a network's inputs. Every input is a ramp or a flag on one attribute."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnes.encoding.columns import BLANK, Attribute
from nnes.network import Array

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
    def _ramp_columns(self) -> tuple[Array, ...]:
        _, origin, *rest = np.array(self.ramps, float).reshape(-1, 5).T[..., None]
        return origin.copy(), *(column.astype(np.float32) for column in rest)

    @cached_property
    def _codes(self) -> Array:
        return np.array([flag.code for flag in self.flags], float)[:, None]

    @cached_property
    def _stand_ins(self) -> Array | None:
        read = [self.attributes[ramp.attribute] for ramp in self.ramps]
        return np.array([each.typical for each in read])[:, None] if any(each.blank for each in read) else None

    def encode(self, facts: Array) -> Array:
        """Known facts (attributes, cases) to float32 inputs (size + 1, cases)."""
        count, read = len(self.ramps), facts.take(self.sources, axis=0)
        inputs = np.empty((len(read) + 1, facts.shape[1]), np.float32)
        inputs[-1] = 1
        if self.ramps:
            origin, gain, low, high = self._ramp_columns
            numbers, ramps = read[:count], inputs[:count]
            if self._stand_ins is not None:
                np.copyto(numbers, self._stand_ins, where=numbers == BLANK)
            # The origin comes off in float64, or a timestamp would lose its last digits.
            np.subtract(numbers, origin, out=ramps, casting="same_kind")
            ramps *= gain
            ramps.clip(low, high, out=ramps)
        if self.flags:
            np.equal(read[count:], self._codes, out=inputs[count:-1])
        return inputs

    def keeping(self, kept: Array) -> "Encoding":
        """The same encoding with only the inputs marked in `kept` (size,)."""
        ramps = tuple(ramp for ramp, keep in zip(self.ramps, kept, strict=False) if keep)
        flags = tuple(flag for flag, keep in zip(self.flags, kept[len(self.ramps) :], strict=True) if keep)
        return Encoding(self.attributes, ramps, flags)


def one_hot(attributes: Sequence[Attribute]) -> tuple[Flag, ...]:
    """A flag for each value of each category, and for each number's blank."""
    return tuple(
        Flag(index, code)
        for index, attribute in enumerate(attributes)
        for code in (range(len(attribute.labels)) if attribute.labels else [BLANK] * attribute.blank)
    )
