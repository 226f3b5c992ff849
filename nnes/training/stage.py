"""Dividing the progress bar and the time limit among the stages of training."""

import math
import time
from dataclasses import dataclass

from nnes.progress import Progress, silent


@dataclass(frozen=True)
class Stage:
    """A range of the progress bar, with a deadline."""

    progress: Progress = silent
    deadline: float = math.inf  # on time.time()
    name: str = ""

    def part(self, start: float, end: float, name: str = "", time_share: float | None = None) -> "Stage":
        """The part of this stage from `start` to `end`, two shares of it. The part begins now.

        It gets `time_share` of the time that is left: by default, its share of the progress that is left.
        """
        share = (end - start) / (1 - start) if time_share is None else time_share
        return Stage(
            lambda name, done: self.progress(name, start + (end - start) * done),
            time.time() + share * self.seconds_left(),
            name or self.name,
        )

    def report(self, done: float) -> None:
        self.progress(self.name, done)

    def seconds_left(self) -> float:
        return self.deadline - time.time()

    def is_late(self) -> bool:
        return self.seconds_left() < 0
