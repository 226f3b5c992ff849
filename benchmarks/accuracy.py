"""Accuracy, confidence and learning time beside the peers, on the same folds and one thread each.

python -m benchmarks.accuracy --sets class value --learners nnes sklearn-mlp --seeds 1
"""

import argparse
import os

os.environ["POLARS_MAX_THREADS"] = "1"  # read once, when polars is imported

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.learners import OURS, PEERS, is_value
from nnes.metrics.scores import SMALLEST_PROBABILITY, calibration_error

SETS = {
    "class": tables.CLASS,
    "value": tables.VALUE,
    "large": tables.LARGE,
    "second-class": tables.SECOND_CLASS,
    "second-value": tables.SECOND_VALUE,
    "fresh-class": tables.FRESH_CLASS,
    "fresh-value": tables.FRESH_VALUE,
}
TOO_SLOW = {("weka-MultilayerPerceptron", name) for name in ("splice", "letter", "movement_libras")}
CLASSES_ONLY = {"weka-J48", "weka-JRip", "weka-PART"}


def measure(learn, frame):
    """One learner's figures on one table, pooled over the five folds."""
    folds = tables.folds(frame)
    runs = [learn(training, test) for training, test in folds]
    truths = [test.to_series(-1).to_numpy() for _, test in folds]
    figures = (_value_figures if is_value(frame) else _class_figures)(runs, truths)
    if runs[0].expert:
        scores = [run.expert.record.held_out[frame.columns[-1]] for run in runs]
        claims = [
            score["rmse"] / np.hstack(truths).std() if is_value(frame) else 1 - score["accuracy"] for score in scores
        ]
        figures["learn said"] = 100 * np.mean(claims)
        figures["gap"] = abs(figures["learn said"] - figures["error"])
        figures["weights"] = np.mean([run.expert.network.shape.size for run in runs])
    return figures | {"seconds": np.mean([run.seconds for run in runs])}


def _value_figures(runs, truths):
    truth, values = np.hstack(truths), np.hstack([run.values for run in runs])
    figures = {"error": 100 * np.sqrt(np.mean((values - truth) ** 2)) / truth.std()}
    if runs[0].intervals is not None:
        low, high = np.vstack([run.intervals for run in runs]).T
        figures["coverage"] = 100 * np.mean((low <= truth) & (truth <= high))
    return figures


def _class_figures(runs, truths):
    right = np.hstack([run.values for run in runs]) == np.hstack(truths)
    chances = [
        (run.probabilities * (truth[:, None] == np.array(run.labels, object))).sum(axis=1, dtype=float)
        for run, truth in zip(runs, truths, strict=True)
    ]
    return {
        "error": 100 * (1 - right.mean()),
        "log loss x100": -100 * np.log(np.maximum(np.hstack(chances), SMALLEST_PROBABILITY)).mean(),
        "calibration x100": 100 * calibration_error(np.hstack([run.probabilities.max(axis=1) for run in runs]), right),
    }


def results(names, learners, seeds):
    for name in names:
        frame = tables.load(name)
        for learner in learners:
            if (learner, name) in TOO_SLOW or (learner in CLASSES_ONLY and is_value(frame)):
                continue
            ours = [lambda *fold, seed=seed, learner=learner: OURS[learner](*fold, seed) for seed in range(seeds)]
            for learn in ours if learner in OURS else [PEERS[learner]]:
                yield {"table": name, "learner": learner} | measure(learn, frame)


def report(title, found):
    each = found.group_by("table", "learner", maintain_order=True).mean()
    means = each.group_by("learner", maintain_order=True).agg(pl.len().alias("tables"), pl.exclude("table").mean())
    if "splice" in each["table"]:
        shared = each.filter(pl.col("table") != "splice").group_by("learner").agg(pl.col("seconds").mean())
        means = means.join(shared, "learner", suffix=" without splice", maintain_order="left")
    views = {
        "means": means,
        "error by table": each.pivot("learner", index="table", values="error"),
        "nnes by table": each.filter(learner="nnes").drop("learner"),
    }
    for view, frame in views.items():
        tables.show(
            f"{title}: {view}", frame.columns, [["" if cell is None else cell for cell in row] for row in frame.rows()]
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=["class", "value", "large"])
    parser.add_argument("--learners", nargs="+", choices=OURS | PEERS, default=["nnes", "nnes-quick", *PEERS])
    parser.add_argument("--seeds", type=int, default=3, help="for nnes; the peers run once")
    args = parser.parse_args()
    with threadpool_limits(1):
        for title in args.sets:
            report(title, pl.DataFrame(list(results(SETS[title], args.learners, args.seeds)), infer_schema_length=None))


if __name__ == "__main__":
    main()
