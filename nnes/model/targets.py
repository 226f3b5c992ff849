"""What an expert answers: a class or a value."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nnes.model.columns import Column


@dataclass(frozen=True)
class Target(Column):
    """A class has an output for each label. A value has one: value = centre + scale * output."""

    centre: float = 0.0
    scale: float = 1.0
    margin: float = 0.0  # half the width of a value's 90% interval
    sharpness: float = 1.0  # probabilities = softmax(sharpness * outputs)
    class_weights: tuple[float, ...] = ()  # the cost of missing each class, where they differ

    @property
    def task(self) -> str:
        return "value" if self.is_number else "class"

    @cached_property
    def label_array(self) -> NDArray[np.object_]:
        return np.array(self.labels, object)

    @property
    def width(self) -> int:
        return len(self.labels) or 1
