"""How well the 90% intervals hold, beside one width for every case; and how much of a class `recall` finds.

python -m benchmarks.intervals --sets field-value
python -m benchmarks.intervals --sets value second-value fresh-value --folds 2
python -m benchmarks.intervals --sets field-class --folds 2
"""

import argparse

import numpy as np

import nnes
from benchmarks import tables
from nnes.model.outputs import COVERAGE

RECALL = 0.9
INTERVAL_FIGURES = ["inside %", "worst fifth %", "interval score"]
HEADERS = {
    "intervals": [*INTERVAL_FIGURES, *(f"one width: {figure}" for figure in INTERVAL_FIGURES)],
    "recall of the rarest class": ["likeliest class finds %", f"recall {RECALL} finds %", "its precision %"],
}


def interval_figures(values, intervals, truth):
    """Coverage, overall and in the worst fifth by answer, and the Winkler score as a % of the standard deviation."""
    low, high = intervals.T
    missed_by = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    worst = min(np.mean(missed_by[fifth] == 0) for fifth in np.array_split(values.argsort(), 5))
    score = np.mean(high - low + 2 / (1 - COVERAGE) * missed_by) / truth.std()
    return [100 * np.mean(missed_by == 0), 100 * worst, 100 * score]


def interval_trial(folds, truth):
    runs = []
    for training, test in folds:
        expert = nnes.learn(training, task="value")
        answers, (desired, held_out) = expert.predict(test), expert.cases.held_out()[test.columns[-1]]
        margin = np.quantile(abs(desired - held_out), COVERAGE)
        runs.append((answers.values, answers.intervals, answers.values[:, None] + [-margin, margin]))
    values, intervals, one_width = map(np.concatenate, zip(*runs, strict=True))
    return interval_figures(values, intervals, truth) + interval_figures(values, one_width, truth)


def recall_trial(folds, truth):
    labels, counts = np.unique(truth, return_counts=True)
    rarest, runs = labels[counts.argmin()], []
    for training, test in folds:
        expert = nnes.learn(training, task="class", recall={rarest: RECALL})
        answers = expert.predict(test)
        runs.append([np.take(expert.classes, answers.probabilities.argmax(axis=1)), answers.values])
    likeliest, answered = np.hstack(runs) == rarest
    actual = truth == rarest
    return [100 * likeliest[actual].mean(), 100 * answered[actual].mean(), 100 * actual[answered].mean()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    sets = [title for title in tables.SETS if title.endswith(("value", "class"))]
    parser.add_argument("--sets", nargs="+", choices=sets, default=["field-value"])
    parser.add_argument("--folds", type=int, choices=range(1, tables.FOLDS + 1), default=tables.FOLDS)
    args = parser.parse_args()
    for title in args.sets:
        value, rows = title.endswith("value"), []
        subject, trial = ("intervals", interval_trial) if value else ("recall of the rarest class", recall_trial)
        for name in tables.SETS[title]:
            folds = tables.folds(tables.load(name))[: args.folds]
            rows.append([name, *trial(folds, np.hstack([test.to_series(-1).to_numpy() for _, test in folds]))])
        means = np.mean([row[1:] for row in rows], axis=0)
        tables.show(f"{title}: {subject}", ["table", *HEADERS[subject]], [*rows, ["mean", *means]])


if __name__ == "__main__":
    main()
