"""Independent jobs, such as folds and runs: one after another, on local cores, or on a Dask cluster.

Each job carries its own seed, so the results are the same wherever it runs.
"""

import logging
import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, ProcessPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from nnes.errors import Error, UsageError, import_extra
from nnes.options import TEXT, option, updated
from nnes.progress import Progress, silent
from nnes.threads import cores_limited_to, one_thread
from nnes.training.parsers import whole

Job = TypeVar("Job")
Result = TypeVar("Result")

CONNECT_TIMEOUT = 10  # seconds for a scheduler to answer, and again for its first worker to join
MOST_ON_WINDOWS = 61  # processes in one pool


class WorkerError(Error):
    """The workers cannot be reached, or were lost."""


@dataclass(frozen=True)
class Workers:
    jobs: int | None = option(None, whole(1, 1024), "Cores to use: by default all, for one fold or run at a time")
    scheduler: str | None = option(None, TEXT, "A Dask scheduler's address, to share the work among its workers")


@contextmanager
def workers(jobs: Any = None, scheduler: str | None = None) -> Iterator[Executor | None]:
    """An executor for `jobs` local processes or for a Dask cluster; None where this process is to do the work.

    Within the block, this process's own work uses at most `jobs` cores.
    """
    asked = updated(Workers(), {"jobs": jobs, "scheduler": scheduler})
    several = asked.jobs if asked.jobs and asked.jobs > 1 else 0
    if asked.scheduler and several:
        raise UsageError("Give `jobs=` or `scheduler=`, not both: a cluster has its own number of workers.")
    pool = _cluster(asked.scheduler) if asked.scheduler else _local_processes(several) if several else nullcontext()
    with cores_limited_to(asked.jobs), pool as executor:
        yield executor


def cluster_of(executor: Executor | None) -> Executor | None:
    """The executor, unless it is only local processes, which start too slowly for tasks of a fraction of a second."""
    return None if isinstance(executor, ProcessPoolExecutor) else executor


def run_all(
    function: Callable[[Job], Result],
    jobs: Sequence[Job],
    executor: Executor | None = None,
    progress: Progress = silent,
    stage: str = "Training",
) -> list[Result]:
    """Each job's result, in the jobs' order. For an executor, the function and the jobs must be picklable."""
    call = partial(_on_one_thread, function, None if executor is None else 1)
    if executor is None:
        results = []
        for done, job in enumerate(jobs):
            progress(stage, done / len(jobs))
            results.append(call(job))
        return results
    futures = [executor.submit(call, job) for job in jobs]
    pending = set(futures)
    while pending:
        progress(stage, 1 - len(pending) / len(jobs))
        # With a timeout, because once polars is loaded, Ctrl-C cannot interrupt an endless wait.
        finished, pending = wait(pending, timeout=0.5, return_when=FIRST_COMPLETED)
        for future in finished | {each for each in pending if each.cancelled()}:
            future.result()  # raise the first failure at once
    return [future.result() for future in futures]


def _on_one_thread(function: Callable[[Job], Result], cores: int | None, job: Job) -> Result:
    with one_thread(), cores_limited_to(cores):
        return function(job)


@contextmanager
def _local_processes(count: int) -> Iterator[Executor]:
    # Spawned, because polars does not survive a fork. The workers ignore Ctrl-C, which this process handles.
    spawn, ignore_ctrl_c = multiprocessing.get_context("spawn"), (signal.SIGINT, signal.SIG_IGN)
    count = min(count, MOST_ON_WINDOWS) if sys.platform == "win32" else count
    with ProcessPoolExecutor(count, spawn, signal.signal, ignore_ctrl_c) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            raise WorkerError(
                "A worker process died. If memory ran out, use fewer jobs.\n"
                'A Python script that uses jobs must keep its work under: if __name__ == "__main__":'
            ) from error
        except BaseException:
            for process in list(pool._processes.values()):  # leaving the block would wait for their jobs
                process.terminate()
            raise


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "dask")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it would print each failure as a traceback
    try:
        client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(
            f"No Dask scheduler answers at {address}. Check that it runs, and its address, such as tcp://host:8786."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT)
        except TimeoutError as error:
            raise WorkerError(f"The scheduler has no workers. Start one with: dask worker {address}") from error
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker as error:
            raise WorkerError("A job killed each worker that tried it. Do they have nnes, and the memory?") from error
        except CancelledError as error:
            raise WorkerError(f"The scheduler at {address} was lost. Start it again, and run this again.") from error
