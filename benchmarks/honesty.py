"""Whether the default learner knows its limits: shuffled labels, forecasts past the record, and a very short table."""

import numpy as np
import polars as pl

import nnes
from benchmarks import tables


def rmse(training, test, **settings):
    values = nnes.learn(training, task="value", **settings).predict(test).values
    return float(np.sqrt(np.mean((values - test.to_series(-1).to_numpy()) ** 2)))


def shuffled_labels():
    rows = []
    for name in ("iris", "wine", "glass", "vote", "diabetes", "vehicle"):
        frame = tables.load(name)
        target = frame.columns[-1]
        score = nnes.learn(frame.with_columns(pl.col(target).shuffle(0))).record.held_out[target]
        commonest = frame[target].value_counts()["count"].max() / len(frame)
        rows.append([name, 100 * score["accuracy"], 100 * commonest, "yes" if score["skilled"] else "no"])
    tables.show("Shuffled labels", ["table", "held-out accuracy %", "commonest class %", "claims skill"], rows)


def past_the_record():
    rows = []
    for name in tables.VALUE + tables.SECOND_VALUE + tables.FRESH_VALUE:
        frame = tables.load(name)
        top = pl.col(frame.columns[-1]).rank("ordinal") > 0.9 * len(frame)
        ours, line = (rmse(frame.filter(~top), frame.filter(top), method=method) for method in ("gabp", "linear"))
        rows.append([name, ours, line, ours / line])
    rows.append(["geometric mean", "", "", float(np.exp(np.mean(np.log([row[-1] for row in rows]))))])
    tables.show("The largest tenth of the targets held out", ["table", "nnes RMSE", "linear RMSE", "ratio"], rows)


def floods():
    frame = tables.load("flood")
    folds = [(frame.filter(pl.row_index() != row), frame[row]) for row in range(len(frame))]
    ways = {f"nnes, seed {seed}": {"seed": seed} for seed in range(3)} | {"straight line": {"method": "linear"}}
    rows = [[way, float(np.sqrt(np.mean([rmse(*fold, **how) ** 2 for fold in folds])))] for way, how in ways.items()]
    tables.show("The 18 floods, leave one out", ["learner", "RMSE, cm"], rows)


if __name__ == "__main__":
    shuffled_labels()
    past_the_record()
    floods()
