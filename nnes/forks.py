"""A forked process inherits polars without its threads. If they had been started, its first query waits for ever."""

import os
import threading
from functools import cache

from nnes.errors import UsageError

PATIENCE = 5  # seconds, for a query that takes a millisecond
_FIRST_PROCESS = os.getpid()


def check_tables_usable() -> None:
    """Refuse to read a table in a process where that would hang."""
    if os.getpid() != _FIRST_PROCESS and not _polars_answers(os.getpid()):
        raise UsageError(
            "This process was forked from one that had already read a table, and cannot read tables itself. "
            'Start it with multiprocessing.get_context("spawn"), or use threads, which may share an expert.'
        )


@cache
def _polars_answers(process: int) -> bool:
    """Polars cannot be asked whether its threads were started, so try them."""
    import polars as pl

    query = pl.LazyFrame({"x": [2, 1]}).select(pl.col("x").sort(), y=pl.col("x") + 1)
    trial = threading.Thread(target=query.collect, daemon=True)
    trial.start()
    trial.join(PATIENCE)
    return not trial.is_alive()
