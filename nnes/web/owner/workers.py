"""A process that does heavy work, so that the server's own stays free to answer, whatever becomes of that work."""

import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeAlias, TypeVar

from nnes.errors import Error
from nnes.expert import Expert
from nnes.knowledge.database import Database
from nnes.knowledge.store import KnowledgeBase
from nnes.progress import Progress
from nnes.threads import cores_limited_to

Result = TypeVar("Result")
Task: TypeAlias = Callable[[KnowledgeBase, Progress], Result]  # it and its result must be picklable

POLL_SECONDS = 0.1
NICENESS = 5
TOO_HEAVY = "The work stopped unexpectedly, perhaps because memory ran out. Try a smaller table, or less effort."


class CancelledError(Error):
    """The work was stopped before it had stored anything."""


class CrashError(Error):
    """The worker died, or failed in a way that nobody foresaw."""


class Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # polars does not survive a fork
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=[theirs], daemon=True)
        self._process.start()
        theirs.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def run(self, task: Task[Result], kb: KnowledgeBase, progress: Progress, cancelled: Callable[[], bool]) -> Result:
        """Once the task has begun to store an expert it is left to finish, so a cancelled one has changed nothing."""
        kind, content = self._exchange(task, kb, progress, cancelled)
        if kind == "error":
            raise content
        return content

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _exchange(
        self, task: Task[Any], kb: KnowledgeBase, progress: Progress, cancelled: Callable[[], bool]
    ) -> tuple[str, Any]:
        storing = False
        try:
            self._pipe.send((task, kb.database))
            while storing or not cancelled():
                match self._pipe.recv() if self._pipe.poll(POLL_SECONDS) else None:
                    case ("progress", (stage, done)):
                        progress(stage, done)
                    case ("storing", _):
                        storing = True
                        self._pipe.send(None)
                    case (kind, content):
                        return kind, content
            failure: Error = CancelledError("It was cancelled, and nothing has changed.")
        except (EOFError, OSError):
            failure = CrashError(TOO_HEAVY)
        self.stop()
        return "error", failure


def on_cores(cores: int, task: Task[Result], kb: KnowledgeBase, progress: Progress) -> Result:
    """Do a task on that many cores. A worker process otherwise keeps to one."""
    with cores_limited_to(cores):
        return task(kb, progress)


class _AskingKnowledgeBase(KnowledgeBase):
    """It stores an expert only once the server has agreed to cancel no more."""

    def __init__(self, database: Database, pipe: Connection) -> None:
        self.database, self._pipe = database, pipe

    def save(self, name: str, expert: Expert, *, replacing: int | None = None) -> Expert:
        self._pipe.send(("storing", None))
        self._pipe.recv()
        return super().save(name, expert, replacing=replacing)


def _serve(pipe: Connection) -> None:
    """Do task after task. If the server is killed, the next use of the pipe ends this process too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if sys.platform != "win32":
        os.nice(NICENESS)
    with suppress(EOFError, OSError):
        while True:
            task, database = pipe.recv()
            pipe.send(_attempt(task, _AskingKnowledgeBase(database, pipe), pipe))


def _attempt(task: Task[Any], kb: KnowledgeBase, pipe: Connection) -> tuple[str, Any]:
    try:
        return "result", task(kb, lambda stage, done: pipe.send(("progress", (stage, done))))
    except (EOFError, ConnectionError):
        raise
    except Error as error:
        return "error", error
    except MemoryError:
        return "error", CrashError(TOO_HEAVY)
    except Exception:
        logging.exception("A job failed")
        return "error", CrashError("Something unforeseen went wrong. The server's window shows where.")
