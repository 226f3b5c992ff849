"""With many numbers and few cases, an ordinary case often has one well outside its range. The table is made up."""

import numpy as np
import polars as pl

import nnes


def cases(count, rng):
    kinds = np.arange(count) % 2
    numbers = pl.DataFrame((rng.normal(size=(count, 100)) + kinds[:, None]).round(3), orient="row")
    return numbers.with_columns(kind=np.array(["sound", "worn"])[kinds])


def test_few_ordinary_cases_are_doubted():
    rng = np.random.default_rng(0)
    experts = [nnes.learn(cases(100, rng), method="linear") for _ in range(3)]
    notes = [note for expert in experts for note in expert.predict(cases(300, rng)).notes.tolist()]
    assert np.mean(["nothing that I have learned" in (note or "") for note in notes]) < 0.08
