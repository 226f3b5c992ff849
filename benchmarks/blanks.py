"""How often the 90% interval holds when a fact is blank, by the number of blanks among the training cases.

Run `python -m benchmarks.blanks`. The fact is the number most correlated with the target. It is emptied in randomly
chosen training cases of the first fold, and in all of its test cases.
"""

import numpy as np
import polars as pl

import nnes
from benchmarks import tables

BLANKS = (0, 1, 10, 40)


def coverage(name, blanks):
    training, test = tables.folds(tables.load(name))[0]
    *attributes, target = training.columns
    numbers = [each for each in attributes if training[each].dtype.is_numeric()]
    fact = max(numbers, key=lambda each: abs(training.select(pl.corr(each, target)).item()))
    emptied = pl.Series(np.random.default_rng(0).permutation(len(training)) < blanks)
    expert = nnes.learn(training.with_columns(pl.when(~emptied).then(fact).alias(fact)), effort="quick")
    low, high = expert.predict(test.with_columns(pl.lit(None, pl.Float64).alias(fact))).intervals.T
    truth = test[target].to_numpy()
    return 100 * float(np.mean((low <= truth) & (truth <= high)))


if __name__ == "__main__":
    rows = [[name, *(coverage(name, blanks) for blanks in BLANKS)] for name in tables.VALUE]
    tables.show("Coverage for a blank fact (%)", ["Table", *(f"{count} blanks" for count in BLANKS)], rows)
