"""Timing calls and whole processes, and judging a figure against its target."""

import compileall
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import nnes

THREADS = len(os.sched_getaffinity(0))  # which is what BLAS and polars take
NNES = Path(sys.executable).with_name("nnes")
HERE = Path(__file__).parent

ROUNDS = 3
SPELL = 0.05  # seconds that one contender has at a time
ENOUGH = 1.0  # seconds; a call this long needs no repeating


def timed(call, *arguments, **keywords):
    """The seconds that one call takes, and its result."""
    started = time.perf_counter()
    result = call(*arguments, **keywords)
    return time.perf_counter() - started, result


def race(*contenders):
    """Each call's best seconds. They take turns, so that a busy moment falls on all of them."""
    times = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for call, own in zip(contenders, times, strict=True):
            if sum(own) < ENOUGH:
                own += _spell(call)
    return [min(own) for own in times]


def _spell(call):
    times, end = [], time.perf_counter() + SPELL
    while (started := time.perf_counter()) < end or not times:
        call()
        times.append(time.perf_counter() - started)
    return times


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def process(*command, typed=""):
    """What a command costs as a process of its own. `typed` is its standard input."""
    watched = [sys.executable, "-I", "-S", HERE / "stopwatch.py", *map(str, command)]
    done = subprocess.run(watched, input=typed, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))[:200]} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def race_processes(*commands, rounds):
    """Each command's quickest run. They take turns."""
    costs = [[process(*command) for command in commands] for _ in range(rounds)]
    return [min(own) for own in zip(*costs, strict=True)]


@contextlib.contextmanager
def workbench():
    """Work in a temporary folder and knowledge base, with nnes's bytecode compiled, as installing leaves it."""
    compileall.compile_dir(Path(nnes.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["NNES_KB"] = str(Path(folder, "kb.db"))
        yield


def at_least(figure, target):
    return _judged(figure, figure >= target, f"≥ {target:g}")


def at_most(figure, target):
    return _judged(figure, figure <= target, f"≤ {target:g}")


def _judged(figure, met, target):
    return f"{figure:,.2f} ({target})" if met else f"**{figure:,.2f}** ({target}, missed)"
