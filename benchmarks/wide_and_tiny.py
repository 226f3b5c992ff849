"""Do the printed accuracy and the confidence hold on made-up wide and tiny tables? python -m benchmarks.wide_and_tiny

Each row is the mean of several tables, each tested on 1,000 new rows.
"""

import argparse
from functools import partial

import numpy as np
import polars as pl

import nnes
from benchmarks.tables import show

NEW_ROWS = 1000


def shifted(rows, seed, columns=5000, telling=20):
    """Normal noise, in which the first `telling` columns are one standard deviation higher in one of two classes."""
    rng = np.random.default_rng(seed)
    ill = rng.permutation(rows) % 2 == 1
    cells = rng.normal(size=(rows, columns))
    cells[ill, :telling] += 1
    return pl.DataFrame(cells.round(3)).with_columns(state=np.where(ill, "ill", "well"))


def noise(rows, seed, classes=15, as_labels=False):
    """Eight attributes, numbers or labels, that say nothing about the class."""
    rng = np.random.default_rng(seed)
    cells = rng.choice(["low", "mid", "high"], (rows, 8)) if as_labels else rng.normal(size=(rows, 8)).round(3)
    return pl.DataFrame(cells).with_columns(fault=np.array([f"fault {n % classes}" for n in rng.permutation(rows)]))


TRIALS = {
    "100 rows by 5,000, 20 telling": (shifted, 100),
    "100 rows by 5,000, none telling": (partial(shifted, telling=0), 100),
    "40 rows of numeric noise, 15 classes": (noise, 40),
    "40 rows of categorical noise, 15 classes": (partial(noise, as_labels=True), 40),
}


def trial(make, rows, seed):
    """In %: the printed accuracy, the true one, the mean confidence, and the share of the commonest answer."""
    expert, new = nnes.learn(make(rows, seed), seed=seed), make(NEW_ROWS, 1000 + seed)
    answers, (score,) = expert.predict(new), expert.record.held_out.values()
    right, counts = answers.values == new.to_series(-1).to_numpy(), np.unique(answers.values, return_counts=True)[1]
    return 100 * np.array([score["accuracy"], right.mean(), answers.confidences.mean(), counts.max() / NEW_ROWS])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    seeds, rows = range(parser.parse_args().seeds), []
    for name, (make, length) in TRIALS.items():
        figures = np.array([trial(make, length, seed) for seed in seeds])
        rows.append([name, *figures.mean(axis=0).tolist(), float(figures[:, 1].min()), float(figures[:, 2].max())])
    header = ["Table", "Printed %", "True %", "Confidence %", "Commonest answer %", "Worst true %", "Most confident %"]
    show("Wide and tiny tables", header, rows)


if __name__ == "__main__":
    main()
