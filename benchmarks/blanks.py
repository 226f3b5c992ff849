"""How often the 90% interval holds when a fact is blank, by how many of the training cases have it blank.

Run `python -m benchmarks.blanks`. The fact is the number most correlated with the target. It is emptied in randomly
chosen training cases of the first fold. The test cases are answered twice: with it emptied, and as they are.
"""

import numpy as np
import polars as pl

import nnes
from benchmarks import tables

SHARES = (0, 0.03, 0.1, 0.3)


def coverages(name, share):
    """For the test cases with the fact blank, and with it given."""
    training, test = tables.folds(tables.load(name))[0]
    *attributes, target = training.columns
    numbers = [each for each in attributes if training[each].dtype.is_numeric()]
    fact = max(numbers, key=lambda each: abs(training.select(pl.corr(each, target)).item()))
    emptied = pl.Series(np.random.default_rng(0).permutation(len(training)) < share * len(training))
    expert = nnes.learn(training.with_columns(pl.when(~emptied).then(fact).alias(fact)), effort="quick")
    truth = test[target].to_numpy()

    def coverage(cases):
        low, high = expert.predict(cases).intervals.T
        return 100 * float(np.mean((low <= truth) & (truth <= high)))

    return coverage(test.with_columns(pl.lit(None, pl.Float64).alias(fact))), coverage(test)


if __name__ == "__main__":
    found = {name: np.transpose([coverages(name, share) for share in SHARES]).tolist() for name in tables.VALUE}
    header = ["Table", *(f"{share:.0%} blank" for share in SHARES)]
    for place, state in enumerate(["blank", "given"]):
        rows = [[name, *figures[place]] for name, figures in found.items()]
        tables.show(f"Coverage with the fact {state} (%)", header, rows)
