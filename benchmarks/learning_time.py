"""Wall time to learn the field tables, each learner on every core: python -m benchmarks.learning_time

--release and --peers name the Python of an environment that has another nnes, or catboost and pytabkit. Each learner
runs in one process of its own, which first learns a table untimed, so that no import or start-up is counted.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import tables
from benchmarks.timing import HERE, THREADS, at_least

TARGETS = {"release": 1.5, "catboost": 3, "realmlp": 10}
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS")

# Run with -I, and with this project last on the path, so that each environment's own nnes is the one that is timed.
SCRIPT = """
import json, sys, time
root, learner, threads, *paths = sys.argv[1:]
sys.path.append(root)
import polars as pl
from benchmarks.learners import learn_on_cores
seconds = []
for frame in map(pl.read_parquet, [paths[0], *paths]):
    started = time.perf_counter()
    learn_on_cores(learner, frame, int(threads))
    seconds.append(time.perf_counter() - started)
print(json.dumps(seconds[1:]))
"""


def seconds(python, learner, threads, paths):
    """(tables,)."""
    unlimited = {name: value for name, value in os.environ.items() if name not in THREAD_LIMITS}
    command = [python, "-I", "-c", SCRIPT, HERE.parent, learner, str(threads), *paths]
    done = subprocess.run(command, env=unlimited, stdout=subprocess.PIPE, text=True, check=True)
    return np.array(json.loads(done.stdout.splitlines()[-1]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", metavar="PYTHON")
    parser.add_argument("--peers", metavar="PYTHON")
    parser.add_argument("--tables", nargs="+", default=tables.SETS["field-class"] + tables.SETS["field-value"])
    parser.add_argument("--rounds", type=int, default=2, help="the learners take turns, and each one's best counts")
    args = parser.parse_args()
    runs = {"nnes": (sys.executable, "nnes", THREADS), "nnes, jobs=1": (sys.executable, "nnes", 1)}
    runs |= {"release": (args.release, "nnes", THREADS)} if args.release else {}
    runs |= {name: (args.peers, name, THREADS) for name in ("catboost", "realmlp") if args.peers}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.parquet") for name in args.tables]
        for name, path in zip(args.tables, paths, strict=True):
            tables.folds(tables.load(name))[0][0].write_parquet(path)
        best = np.min([[seconds(*run, paths) for run in runs.values()] for _ in range(args.rounds)], axis=0)
    totals = best.sum(axis=1)
    leads = [
        at_least(lead, TARGETS[name]) if name in TARGETS else lead
        for name, lead in zip(runs, (totals / totals[0]).tolist(), strict=True)
    ]
    rows = [[name, *own] for name, own in zip([*args.tables, "All"], [*best.T.tolist(), totals.tolist()], strict=True)]
    tables.show(
        f"Seconds to learn four fifths of each table, on {THREADS} cores",
        ["Table", *runs],
        [*rows, ["nnes's lead", *leads]],
    )


if __name__ == "__main__":
    main()
