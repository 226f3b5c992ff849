"""From answers to figures: one learner's scores on one table, and the report that sets the learners side by side.

A table's loss is its log loss (times 100) for classes, and its RMSE (as a percentage of the target's standard
deviation) for values.
"""

import numpy as np
import polars as pl

from benchmarks import tables
from benchmarks.learners import PEERS
from nnes.metrics.scores import SMALLEST_PROBABILITY, calibration_error

NEAR_BEST = 1.03


def measure(runs, tests):
    """One learner's figures on one table, pooled over the folds' test frames."""
    truths, value = [test.to_series(-1).to_numpy() for test in tests], tables.is_value(tests[0])
    figures = (_value_figures if value else _class_figures)(runs, truths)
    if runs[0].claimed_error is not None:
        scale = np.hstack(truths).std() if value else 1
        figures["learn said"] = 100 * np.mean([run.claimed_error for run in runs]) / scale
        figures["gap"] = abs(figures["learn said"] - figures["error"])
        figures["weights"] = np.mean([run.weights for run in runs])
    return figures | {"seconds": np.mean([run.seconds for run in runs])}


def _value_figures(runs, truths):
    truth, values = np.hstack(truths), np.hstack([run.values for run in runs])
    error = 100 * np.sqrt(np.mean((values - truth) ** 2)) / truth.std()
    figures = {"error": error, "loss": error}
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
        "loss": -100 * np.log(np.maximum(np.hstack(chances), SMALLEST_PROBABILITY)).mean(),
        "calibration x100": 100 * calibration_error(np.hstack([run.probabilities.max(axis=1) for run in runs]), right),
    }


def against_best_peer(each):
    """For each nnes learner and each table that a peer has answered: its loss over the lowest of the peers'."""
    is_peer = pl.col("learner").is_in(list(PEERS))
    best = (
        each.filter(is_peer)
        .group_by("table")
        .agg(
            pl.len().alias("peers"),
            pl.col("learner").sort_by("loss").first().alias("best peer"),
            pl.col("loss").min().alias("its loss"),
        )
    )
    ours = each.filter(~is_peer).select("table", "learner", "loss").join(best, "table", maintain_order="left")
    return ours.with_columns(ratio=pl.col("loss") / pl.col("its loss"))


def near_best(compared):
    """For each nnes learner, the share of tables on which it is within 3% of the best peer, or better."""
    near = pl.col("ratio") <= NEAR_BEST
    return compared.group_by("learner", maintain_order=True).agg(
        pl.len().alias("tables"),
        near.sum().alias("within 3%"),
        (100 * near.mean()).alias("share %"),
        pl.col("ratio").max().alias("worst ratio"),
        pl.col("peers").min().alias("fewest peers"),
    )


def report(title, found):
    """Print one set's figures. `found` has a row for each table, learner and seed."""
    each = found.group_by("table", "learner", maintain_order=True).agg(pl.len().alias("seeds"), pl.all().mean())
    means = each.group_by("learner", maintain_order=True).agg(pl.len().alias("tables"), pl.exclude("table").mean())
    if "splice" in each["table"]:
        shared = each.filter(pl.col("table") != "splice").group_by("learner").agg(pl.col("seconds").mean())
        means = means.join(shared, "learner", suffix=" without splice", maintain_order="left")
    compared = against_best_peer(each)
    views = {
        "means": means,
        "error by table": each.pivot("learner", index="table", values="error"),
        "loss by table (log loss x100, or RMSE %)": each.pivot("learner", index="table", values="loss"),
        "nnes by table": each.filter(learner="nnes").drop("learner"),
        "against the best peer": compared,
        "within 3% of the best peer": near_best(compared),
    }
    for view, frame in views.items():
        if len(frame):
            rows = [["" if cell is None else cell for cell in row] for row in frame.rows()]
            tables.show(f"{title}: {view}", frame.columns, rows)
