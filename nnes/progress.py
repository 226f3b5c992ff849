"""How a long job reports its progress. The library never prints."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # what is going on, and the share of the job that is done; 0 where unknown


def silent(stage: str, done: float) -> None:
    """The default, which reports nothing."""
