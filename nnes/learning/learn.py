"""`nnes.learn`."""

from typing import Any

from nnes.expert import Expert
from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.progress import Progress, silent
from nnes.training.workers import workers


def learn(table: Any, *, progress: Progress = silent, **options: Any) -> Expert:
    """Learn an expert from a file, a recipe, a polars or pandas frame, or a dict of columns.

    The keywords mirror the flags: `name`, `target`, `ignore` and `types`, any setting such as `effort` or `seed`, any
    reading option such as `sheet`, and `jobs` or `scheduler`.
    `progress` is called with what is going on and the share that is done.
    """
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        return acquire(*gather(table, **options), progress, executor)
