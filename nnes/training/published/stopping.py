"""Early stopping for the GA and BP."""

import math
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array

GAIN = 0.01  # the cost must fall by this share to count as a gain


@dataclass
class Stall:
    """Watches one cost, or an array of them, for `patience` rounds in a row without a gain."""

    patience: int  # 0 never stops
    to_beat: Array | float = math.inf  # a cost below this is a gain
    idle: Array | int = 0

    def __call__(self, costs: Array | float) -> Array:
        if not self.patience:
            return np.zeros_like(costs, bool)
        gained = costs < self.to_beat
        self.to_beat = np.where(gained, costs - GAIN * np.abs(costs), self.to_beat)
        self.idle = np.where(gained, 0, self.idle + 1)
        return self.idle >= self.patience
