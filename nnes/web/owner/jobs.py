"""The owner's jobs: queued, run in worker processes, and remembered for a while."""

import secrets
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue

from fastapi import HTTPException, Request, Response

from nnes.errors import Error
from nnes.knowledge.store import KnowledgeBase
from nnes.progress import Progress, silent
from nnes.threads import CORES
from nnes.views.blocks import Block
from nnes.web.owner.workers import Result, Task, Worker, on_cores

AT_ONCE = 2  # jobs; and as many pages that are worked out apart
MOST_UNFINISHED = 20
MOST_REMEMBERED = 100
LIGHT_SECONDS = 10  # a worker that took longer is not used again, so that its memory is given back

Retry = Callable[[Request, Error], Response]  # the form that started a job, showing a problem


@dataclass(frozen=True)
class Outcome:
    """What a finished job shows."""

    heading: str
    expert: str
    blocks: Sequence[Block]
    download: str = ""  # the address of the file that it wrote
    lead: str = ""  # markup that goes before the blocks


@dataclass
class Job:
    title: str  # such as "Learning pumps"
    back: str  # the address of the form that started it
    retry: Retry
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    stage: str = "Waiting to start"
    done: float = 0
    cancelled: bool = False
    future: Future[Outcome] = field(default_factory=Future)

    def advance(self, stage: str, done: float) -> None:
        self.stage, self.done = stage, done

    def cancel(self) -> None:
        self.cancelled = True
        self.future.cancel()  # which works only while it is queued


class Jobs:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._closing = kb, False
        self._jobs, self._lock = dict[str, Job](), threading.RLock()
        self._queue, self._page_turns = ThreadPoolExecutor(AT_ONCE), threading.Semaphore(AT_ONCE)
        self._idle = SimpleQueue[Worker]()

    def start(self, job: Job, task: Task[Outcome], afterwards: Callable[[], None] = lambda: None) -> Job:
        """Queue a job, unless one with its title is under way, as after a double click. Gives the one that runs."""

        def work() -> Outcome:
            cores = CORES if len(self.unfinished()) == 1 else 1  # or each job would have a process on every core
            outcome = self._run(partial(on_cores, cores, task), job.advance, lambda: job.cancelled)
            afterwards()
            return outcome

        with self._lock:
            unfinished = self.unfinished()
            if same := next((each for each in unfinished if each.title == job.title), None):
                return same
            if len(unfinished) >= MOST_UNFINISHED:
                raise HTTPException(429, f"{MOST_UNFINISHED} jobs are under way, which is the limit. Wait, or cancel.")
            for old in [each for each in self._jobs.values() if each.future.done()][:-MOST_REMEMBERED]:
                del self._jobs[old.id]
            job.future, self._jobs[job.id] = self._queue.submit(work), job
        return job

    def result(self, task: Task[Result]) -> Result:
        """Work something out for a page, without queueing behind the jobs."""
        with self._page_turns:
            return self._run(task, silent, lambda: False)

    def start_worker(self) -> None:
        """Have one ready for the next job, unless one is. It takes most of a second to load."""
        with self._lock:
            if self._idle.empty() and not self.unfinished() and not self._closing:
                self._idle.put(Worker())

    def get(self, id: str) -> Job:
        if (job := self._jobs.get(id)) is None:
            raise HTTPException(404, "That job is no longer remembered. Whatever it stored is among your experts.")
        return job

    def unfinished(self) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs.values() if not job.future.done()]

    def close(self) -> None:
        self._closing = True
        self._queue.shutdown(cancel_futures=True)
        while not self._idle.empty():
            self._idle.get().stop()

    def _run(self, task: Task[Result], progress: Progress, cancelled: Callable[[], bool]) -> Result:
        worker, started = self._worker(), time.monotonic()
        try:
            return worker.run(task, self._kb, progress, lambda: self._closing or cancelled())
        finally:
            reusable = time.monotonic() - started < LIGHT_SECONDS and self._idle.empty() and not self._closing
            self._idle.put(worker) if reusable and worker.is_alive else worker.stop()

    def _worker(self) -> Worker:
        try:
            worker = self._idle.get_nowait()
        except Empty:
            return Worker()
        return worker if worker.is_alive else Worker()
