"""The `nnes` program's entry. It takes charge of signals before anything slow is imported."""

import sys
from collections.abc import Sequence

from nnes.shell.signals import INTERRUPTED, SIGNALLED, Terminated, stopping_cleanly


def main(argv: Sequence[str] | None = None) -> int:
    try:
        with stopping_cleanly():
            from nnes.shell.dispatch import start

            return start(argv)
    except KeyboardInterrupt:
        print("Error: Interrupted.", file=sys.stderr)
        return INTERRUPTED
    except Terminated as request:
        return SIGNALLED + request.args[0]
