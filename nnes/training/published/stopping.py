"""When the GA and BP stop."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnes.network import Array

GAIN = 0.01  # a smaller share off the cost is no progress

Clock = Callable[[float], bool]  # is told the share that is done, and says whether there is time for more


def unhurried(done: float) -> bool:
    return True


@dataclass
class Stall:
    """Watches one cost, or an array of them, for `patience` rounds in a row without a gain."""

    patience: int  # 0 waits for ever
    mark: Array | float = math.inf  # the cost that would be a gain
    idle: Array | int = 0

    def __call__(self, costs: Array) -> Array:
        if not self.patience:
            return np.zeros_like(costs, bool)
        gained = costs < self.mark
        self.mark = np.where(gained, costs - GAIN * abs(costs), self.mark)
        self.idle = np.where(gained, 0, self.idle + 1)
        return self.idle >= self.patience
