"""`nnes.learn`."""

from typing import Any

from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.reasoning.expert import Expert
from nnes.training.lesson import Progress, silent


def learn(table: Any, *, progress: Progress = silent, **options: Any) -> Expert:
    """Learn an expert from a file, a recipe, a polars or pandas frame, or a dict of columns.

    The keywords mirror the flags: `name`, `target`, `ignore` and `types`, any setting such as `effort` or `seed`, and
    any way of reading such as `sheet`. `progress` is called with what is going on and the share that is done.
    """
    return acquire(*gather(table, **options), progress)
