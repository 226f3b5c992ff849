"""When the GA and BP stop."""

import math
import time
from dataclasses import dataclass

import numpy as np

from nnes.arrays import Array
from nnes.progress import Progress, silent

GAIN = 0.01  # a smaller share off the cost is no progress


@dataclass(frozen=True)
class Stage:
    """A part of the progress bar, and of the time allowed."""

    progress: Progress = silent
    deadline: float = math.inf  # on time.time()
    name: str = ""
    start: float = 0.0
    end: float = 1.0

    def part(self, start: float, end: float, name: str = "") -> "Stage":
        """The part between two shares of this stage. It begins now, and gets its share of the time that is left."""
        now = time.time()
        deadline = now + (self.deadline - now) * (end - start) / (1 - start)
        return Stage(self.progress, deadline, name or self.name, self._overall(start), self._overall(end))

    def report(self, done: float) -> None:
        self.progress(self.name, self._overall(done))

    def is_late(self) -> bool:
        return time.time() > self.deadline

    def _overall(self, done: float) -> float:
        return self.start + (self.end - self.start) * done


@dataclass
class Stall:
    """Watches one cost, or an array of them, for `patience` rounds in a row without a gain."""

    patience: int  # 0 waits for ever
    mark: Array | float = math.inf  # the cost that would be a gain
    idle: Array | int = 0

    def __call__(self, costs: Array | float) -> Array:
        if not self.patience:
            return np.zeros_like(costs, bool)
        gained = costs < self.mark
        self.mark = np.where(gained, costs - GAIN * np.abs(costs), self.mark)
        self.idle = np.where(gained, 0, self.idle + 1)
        return self.idle >= self.patience
