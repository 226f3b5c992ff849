"""Share the tasks of one training stage among the cores.

The calling thread works through the tasks, longest first. Each spare core has a thread that takes tasks from the same
queue, and hands them to a subprocess: BP is many short NumPy calls, which would contend for the interpreter lock. A
task carries its own seed, so its result is the same wherever it runs.
"""

import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache, partial
from typing import Any, Generic, TypeVar

from nnes.threads import CORES, allowed_cores
from nnes.training.stage import Stage
from nnes.training.subprocesses import LOST, Subprocess

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_STARTING = 0.1  # estimated seconds of work, for which a subprocess is started; it is then kept for later stages
MOST_COPIED = 3_000_000  # facts; a larger table is not copied to subprocesses, and its long NumPy calls suit threads

_own = threading.local()  # each spare thread's subprocess
_running: set[Any] = set()  # the queues now at work, each of which has a core for its calling thread


@cache
def _spare_threads() -> ThreadPoolExecutor:
    """One pool for the whole process, so that learning in several threads at once does not multiply the workers."""
    return ThreadPoolExecutor(max(1, CORES - 1), "nnes")


def _forget_threads() -> None:
    _spare_threads.cache_clear()
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def map_on_cores(
    work: Callable[[Task, Stage], Result], tasks: Sequence[Task], seconds: Sequence[float], stage: Stage, facts: int = 0
) -> list[Result]:
    """Each task's result. `seconds` estimates each one's length, and `facts` counts the facts that `work` holds.

    `work` and the tasks must be picklable. Each call gets a stage with its share of the time that is left.
    """
    queue = _Queue(work, tasks, seconds, stage)
    _running.add(queue)
    try:
        pickled = pickle.dumps(work) if queue.cores > 1 and facts <= MOST_COPIED else None
        for core in range(1, queue.cores):
            _spare_threads().submit(queue.work_on_spare_core, core, pickled)
        return queue.work_and_wait()
    finally:
        _running.remove(queue)
        queue.stop()


class _Queue(Generic[Task, Result]):
    def __init__(
        self, work: Callable[[Task, Stage], Result], tasks: Sequence[Task], seconds: Sequence[float], stage: Stage
    ) -> None:
        self.work, self.tasks, self.seconds, self.stage = work, tasks, seconds, stage
        self.cores = min(allowed_cores(), len(tasks))
        self.waiting = deque(sorted(range(len(tasks)), key=lambda index: -seconds[index]))
        self.results: list[Future[Result]] = [Future() for _ in tasks]
        self.busy: set[Subprocess] = set()
        self.lock, self.stopped, self.reported = threading.Lock(), False, 0.0

    def work_and_wait(self) -> list[Result]:
        while taken := self._take():
            index, deadline = taken
            stage = Stage(partial(self._report, self.seconds[index]), deadline)
            self.results[index].set_result(self.work(self.tasks[index], stage))
        # With a timeout, because once polars is loaded, Ctrl-C cannot interrupt an endless wait.
        while wait(self.results, timeout=0.2).not_done:
            self._report(0, "", 0)
        return [each.result() for each in self.results]

    def work_on_spare_core(self, core: int, pickled: bytes | None) -> None:
        process = self._loaded(pickled) if pickled and self._has_work_for(core) else None
        while (process or not pickled) and self._has_work_for(core) and (taken := self._take(process)):
            index, deadline = taken
            try:
                self.results[index].set_result(self._run(self.tasks[index], deadline, process))
            except BaseException as error:
                self.results[index].set_exception(error)
        if process:
            with suppress(*LOST):
                process.load(pickle.dumps(None))  # so that an idle subprocess holds no cases

    def stop(self) -> None:
        """After an error or Ctrl-C, end the tasks that are still running."""
        with self.lock:
            self.stopped = True
            self.waiting.clear()
            for each in self.busy:
                each.process.kill()
                each.process.wait()

    def _has_work_for(self, core: int) -> bool:
        return bool(self.waiting) and core <= CORES - len(_running)

    def _loaded(self, pickled: bytes) -> Subprocess | None:
        """This thread's subprocess, ready to work. The calling thread does not wait for it, and can do without it."""
        process: Subprocess | None = getattr(_own, "process", None)
        try:
            if process is None or process.process.poll() is not None:
                process = _own.process = Subprocess() if sum(self.seconds) >= WORTH_STARTING else None
            if process:
                process.load(pickled)
        except LOST:
            process = _own.process = None
        return process

    def _take(self, process: Subprocess | None = None) -> tuple[int, float] | None:
        """The next task's index and deadline."""
        with self.lock:
            if not self.waiting:
                return None
            left, index = sum(self.seconds[each] for each in self.waiting), self.waiting.popleft()
            self.busy.update([process] if process else [])
        return index, time.time() + self.stage.seconds_left() * min(1, self.cores * self.seconds[index] / left)

    def _run(self, task: Task, deadline: float, process: Subprocess | None) -> Result:
        if process:
            try:
                result: Result = process.call(task, Stage(deadline=deadline))
                return result
            except LOST:
                pass  # the task is run again here, where an error of its own reaches the caller
            finally:
                with self.lock:
                    self.busy.remove(process)
        self._refuse_if_stopped()
        return self.work(task, Stage(self._refuse_if_stopped, deadline))

    def _refuse_if_stopped(self, *_: Any) -> None:
        if self.stopped:
            raise CancelledError

    def _report(self, length: float, name: str, done: float) -> None:
        """Progress, where the calling thread has done the share `done` of a task of this `length`."""
        finished = sum(seconds for seconds, each in zip(self.seconds, self.results, strict=True) if each.done())
        self.reported = max(self.reported, (finished + done * length) / sum(self.seconds))
        self.stage.report(self.reported)
