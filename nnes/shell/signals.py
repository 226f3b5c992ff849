"""Ctrl-C and requests to end, as exceptions, so that drafts are removed and transactions rolled back."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from traceback import walk_stack
from types import FrameType

ENDINGS = [signal.SIGTERM] if sys.platform == "win32" else [signal.SIGTERM, signal.SIGHUP]
SIGNALLED = 128  # an exit code is this and the signal's number, as in a Unix shell
INTERRUPTED = SIGNALLED + signal.SIGINT.value
RETRY = 0.05  # seconds


class Terminated(BaseException):
    """Another program, or the closing of the terminal, has asked nnes to end. Its argument is the signal."""


def stop(number: int, frame: FrameType | None) -> None:
    """Wait out an import: a library cut short in one raises some other error, and stays half loaded."""
    if frame and _is_importing(frame):
        again = threading.Timer(RETRY, _signal_main_thread, [number])
        again.daemon = True
        again.start()
    else:
        raise KeyboardInterrupt if number == signal.SIGINT else Terminated(number)


def _is_importing(frame: FrameType) -> bool:
    modules = (each.f_globals.get("__name__") for each, _ in walk_stack(frame))
    return "importlib._bootstrap" in takewhile(lambda name: name != "nnes.shell.main", modules)


def _signal_main_thread(number: int) -> None:
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:  # only the thread that gets a signal is woken from a read
        signal.pthread_kill(threading.main_thread().ident or 0, number)


@contextmanager
def keeping_stops() -> Iterator[None]:
    """A library's clean-up can fail when it is cut short, as argparse's does. The stop is then what to report."""
    try:
        yield
    except Exception as error:
        behind = error.__context__
        while isinstance(behind, Exception):
            behind = behind.__context__
        if isinstance(behind, KeyboardInterrupt | Terminated):
            raise behind from None
        raise


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """A signal that the caller ignores, as `nohup` does, stays ignored."""
    heeded = [number for number in (signal.SIGINT, *ENDINGS) if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
