"""A Python subprocess that calls functions for this process.

Unlike a `multiprocessing` worker, it never imports the user's script, which therefore needs no `__main__` guard. It
ends when its input closes, so it cannot outlive this process.
"""

import os
import pickle
import subprocess
import sys
import weakref
from contextlib import suppress
from typing import Any

from nnes.threads import one_thread

START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
LOST = (OSError, EOFError, pickle.UnpicklingError)  # what a call raises if the process, or the function, has failed


class Subprocess:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", START, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # starting a thread for each core would only delay it
        )
        weakref.finalize(self, _close, self.process)

    def load(self, function: bytes) -> None:
        """Set the pickled function that `call` calls. It is sent once, since it may hold a whole dataset."""
        self._ask(function)

    def call(self, *arguments: Any) -> Any:
        return self._ask(arguments)

    def _ask(self, request: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)


def _close(process: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), process:  # leaving the block closes the pipes, and waits for the process
        process.kill()


def serve() -> None:
    """The subprocess's side."""
    function: Any = None
    while True:
        request, reply = pickle.load(sys.stdin.buffer), None
        if isinstance(request, bytes):
            function = pickle.loads(request)
        else:
            with one_thread():
                reply = function(*request)
        pickle.dump(reply, sys.stdout.buffer)
        sys.stdout.buffer.flush()
