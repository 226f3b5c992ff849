"""The time that nnes takes to read and type a clean CSV file, against polars' own time to read it."""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from nnes.tables.columns import type_column
from nnes.tables.read import read_table

MOST_RATIO = 3


def clean_table(rows: int) -> pl.DataFrame:
    """Ten columns: six measurements, two counts and two categories."""
    rng = np.random.default_rng(0)
    measurements = {f"size_{index}": rng.normal(50, 20, rows).round(3) for index in range(6)}
    counts = {f"count_{index}": rng.integers(0, 1000, rows) for index in range(2)}
    labels = {"site": ["north", "south", "east", "west"], "fault": ["none", "bearing", "seal"]}
    return pl.DataFrame(measurements | counts | {name: rng.choice(values, rows) for name, values in labels.items()})


def read_and_type(path: Path) -> object:
    table = read_table(path)
    return [type_column(table, name) for name in table.names]


def seconds(read: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=7)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clean_table(given.rows).write_csv(path := Path(folder, "clean.csv"))
        # The two take turns, so that a busy moment falls on both.
        times = [(seconds(pl.read_csv, path), seconds(read_and_type, path)) for _ in range(given.repeats)]
    theirs, ours = np.min(times, axis=0)
    print(f"{given.rows:,} rows by 10 columns, {pl.thread_pool_size()} threads, best of {given.repeats}")
    print(f"polars {theirs:.3f} s, nnes {ours:.3f} s: {ours / theirs:.2f} times as long (target: {MOST_RATIO})")


if __name__ == "__main__":
    main()
