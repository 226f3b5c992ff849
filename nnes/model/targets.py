"""What an expert answers: a class or a value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nnes.arrays import Array
from nnes.model.columns import Column


@dataclass(frozen=True)
class Target(Column):
    """A class has an output for each label. A value has one: value = centre + scale * output."""

    centre: float = 0.0
    scale: float = 1.0
    margin: float = 0.0  # half the mean width of a value's 90% interval
    sharpness: float = 1.0  # probabilities = softmax(sharpness * outputs)
    class_weights: tuple[float, ...] = ()  # the cost of missing each class, where they differ
    bands: tuple[tuple[float, float, float], ...] = ()  # a value, and its interval's reach below and above, in margins
    floor: float | None = None  # natural bounds, which no value or interval passes
    ceiling: float | None = None
    recall: tuple[str, float] | None = None  # a class, and the share of it that the class weights were chosen to find
    # A feature's index, and the standard deviation that its being blank adds to a value's error.
    blank_deviations: tuple[tuple[int, float], ...] = ()

    @property
    def task(self) -> str:
        return "value" if self.is_number else "class"

    @cached_property
    def label_array(self) -> NDArray[np.object_]:
        return np.array(self.labels, object)

    @property
    def width(self) -> int:
        return len(self.labels) or 1

    def reach(self, values: Array) -> tuple[Array | float, Array | float]:
        """How far the intervals of some values go below and above them, where every fact is known."""
        if not self.bands:
            return self.margin, self.margin
        knots, below, above = self.band_array
        both = np.interp(values, knots, below + 1j * above)  # as one complex number, so each band is searched for once
        return both.real, both.imag

    @cached_property
    def band_array(self) -> Array:
        """(3, bands): the values, and their reach below and above, all in the target's own units."""
        return np.ascontiguousarray((np.array(self.bands) * [1, self.margin, self.margin]).T)

    def bounded(self, values: Array) -> Array:
        """Clip values to the natural bounds, in place."""
        return _clip(values, self.floor, self.ceiling)

    def bounded_outputs(self, outputs: Array) -> Array:
        """Clip the network's outputs likewise, in place."""
        return _clip(outputs, *self._output_bounds)

    @cached_property
    def _output_bounds(self) -> tuple[float | None, float | None]:
        """Each is one float32 step outside, so that an output clipped to it gives exactly the bound as its value."""

        def output(bound: float | None, outward: float) -> float | None:
            if bound is None:
                return None
            return float(np.nextafter(np.float32((bound - self.centre) / self.scale), np.float32(outward)))

        return output(self.floor, -np.inf), output(self.ceiling, np.inf)


def _clip(numbers: Array, low: float | None, high: float | None) -> Array:
    """Several times as fast as NumPy's own clip on a single case."""
    if low is not None:
        np.maximum(numbers, low, out=numbers)
    if high is not None:
        np.minimum(numbers, high, out=numbers)
    return numbers
