"""Tables of any size, for timing."""

import numpy as np
import polars as pl


def queries(table, rows):
    """Attributes of cases drawn from a table. Measurements move a little, so that the rows are not mere copies."""
    rng = np.random.default_rng(0)
    drawn = table[rng.integers(len(table), size=rows), :-1]
    measured = [column for column in drawn if column.dtype.is_float()]
    moved = [(each * rng.normal(1, 0.01, rows)).round(3).clip(each.min(), each.max()) for each in measured]
    return drawn.with_columns(moved).rechunk()


def with_gaps(frame, share):
    rng = np.random.default_rng(0)
    return frame.select(pl.when(pl.Series(rng.random(len(frame)) >= share)).then(name) for name in frame.columns)


def synthetic(rows, columns, classes=5, seed=0):
    """Noisy cases of a fixed law: a random network's verdict on the first 20 columns. `seed` draws other cases."""
    law, rng, telling = np.random.default_rng(0), np.random.default_rng([1, seed]), min(columns, 20)
    first, second = law.normal(0, 1.5 / telling**0.5, (telling, 32)), law.normal(0, 1, (32, classes))
    numbers = rng.normal(size=(rows, columns)).round(3)
    second /= np.linalg.norm(second, axis=0) / 5  # no class is much louder than another, so all of them occur
    scores = np.tanh(numbers[:, :telling] @ first) @ second + rng.normal(0, 0.3, (rows, classes))
    frame = pl.DataFrame(numbers, schema=[f"x{index}" for index in range(columns)], orient="row")
    return frame.with_columns(kind=pl.format("kind {}", pl.Series(scores.argmax(axis=1))))
