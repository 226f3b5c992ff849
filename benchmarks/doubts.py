"""How often a case of a class that was never learned is doubted, and how often an ordinary case is.

Each class in turn is left out of the training rows of a table's first fold. Its rows are the new cases, and the
fold's other test rows are the ordinary ones. A table's figure is the mean over its classes.
"""

import argparse

import numpy as np
import polars as pl

import nnes
from benchmarks import tables
from benchmarks.consultation import interview
from nnes.model.columns import named

TUNED = ["soybean", "segment", "olive", "wine"]
HEADER = ["Table", "New, all facts, %", "New, interview, %", "Ordinary, all facts, %", "Ordinary, interview, %"]


def doubted(expert, frame, most_rows, rng):
    """The shares of the rows that are doubted with all their facts, and of a sample of them after an interview."""
    answers = expert.predict(frame)
    rows = rng.permutation(len(answers))[:most_rows]
    talks = [interview(expert, named(expert.attributes, answers.facts[:, row]))[0] for row in rows]
    return answers.unfamiliar.mean(), np.mean([talk.answer.unfamiliar for talk in talks])


def row_of(name, effort, most_rows):
    frame, rng, shares = tables.load(name), np.random.default_rng(0), []
    (training, test), target = tables.folds(frame)[0], frame.columns[-1]
    for label in sorted(frame[target].unique()):
        new = pl.col(target) == label
        expert = nnes.learn(training.filter(~new), task="class", effort=effort, jobs=1)
        parts = frame.filter(new), test.filter(~new)
        shares.append([share for part in parts for share in doubted(expert, part, most_rows, rng)])
    return 100 * np.mean(shares, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", default=TUNED, help="each needs three classes or more")
    parser.add_argument("--effort", default="normal")
    parser.add_argument("--rows", type=int, default=25, help="the most rows of each kind to interview, for each class")
    args = parser.parse_args()
    rows = {name: row_of(name, args.effort, args.rows) for name in args.tables}
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    tables.show("Doubted, with one class left out", HEADER, [[name, *row] for name, row in rows.items()])


if __name__ == "__main__":
    main()
