"""How nnes uses a machine's cores."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy  # noqa: F401  (the controller finds only the libraries that are already loaded)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_controller = cache(ThreadpoolController)
_lock, _limit, _users = threading.Lock(), ExitStack(), 0
_most_cores: ContextVar[int | None] = ContextVar("most_cores", default=None)


def allowed_cores() -> int:
    """All, unless limited. A worker process of multiprocessing, joblib or Dask has one: its peers have the rest."""
    return min(CORES, _most_cores.get() or (1 if multiprocessing.parent_process() else CORES))


@contextmanager
def cores_limited_to(count: int | None) -> Iterator[None]:
    """For this thread's work within the block. None keeps the present limit."""
    token = _most_cores.set(count or _most_cores.get())
    try:
        yield
    finally:
        _most_cores.reset(token)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep BLAS to one thread: small products are no faster on more, and far slower on a busy machine.

    Results then match on any number of workers. The limit is the whole process's, so the last caller lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def side_by_side(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`map`, with the first item in this thread and each other in its own. It pays for long NumPy calls."""
    others = _kept_threads(os.getpid()).map(work, items[1:])
    return [work(items[0]), *others]


@cache
def _kept_threads(process: int) -> ThreadPoolExecutor:
    """Starting a thread takes as long as thousands of answers in a batch. A forked process needs its own."""
    return ThreadPoolExecutor(thread_name_prefix="nnes-batch")


def map_in_background(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, but each item is worked on in another thread while the next is being made."""
    with ThreadPoolExecutor(1) as pool:
        pending = None
        for item in items:
            finished, pending = pending, pool.submit(work, item)
            if finished:
                yield finished.result()
        if pending:
            yield pending.result()
