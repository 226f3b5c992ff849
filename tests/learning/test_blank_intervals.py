"""Intervals for a case with a learned blank. The tables are made up."""

import numpy as np
import onnxruntime
import polars as pl
import pytest

import nnes
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.onnx import to_onnx


def cases(count, share, seed):
    """`load` and `grade` each explain far more than the noise does. Each is blank in a share of the cases."""
    rng = np.random.default_rng(seed)
    load, speed, grade = rng.normal(size=count), rng.normal(size=count), rng.integers(2, size=count)
    return pl.DataFrame(
        {
            "load": pl.Series(np.where(rng.random(count) < share, np.nan, load), nan_to_null=True),
            "speed": speed,
            "grade": np.where(rng.random(count) < share, "", np.array(["soft", "hard"])[grade]),
            "wear": 5 * load + speed + 6 * grade + rng.normal(size=count),
        }
    )


def coverage(expert, table, **reading):
    low, high = expert.predict(table, **reading).intervals.T
    return np.mean((low <= table["wear"].to_numpy()) & (table["wear"].to_numpy() <= high))


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(cases(1000, 0.1, 0), method="linear")


@pytest.mark.parametrize("share", [0.03, 0.1, 0.3])
def test_intervals_hold_with_each_fact_blank_unknown_or_given(share):
    expert, new = nnes.learn(cases(2000, share, 0), method="linear"), cases(2000, 0, 1)
    assert coverage(expert, new.with_columns(load=pl.lit(None, pl.Float64))) > 0.85
    assert coverage(expert, new.with_columns(grade=pl.lit(""))) > 0.85
    assert coverage(expert, new.drop("load"), missing_ok=True) > 0.85
    assert coverage(expert, new) > 0.85


def test_blanks_do_not_widen_the_intervals_of_complete_cases(expert):
    widths = np.ptp(expert.predict(cases(200, 0, 1)).intervals, axis=1)
    assert widths.mean() < 1.15 * 2 * 1.645  # the noise has a standard deviation of 1


def test_an_export_and_onnx_give_the_same_intervals(expert, tmp_path):
    new = cases(200, 0.3, 1)
    intervals = expert.predict(new).intervals
    write_expert(expert, tmp_path / "wear.yaml")
    np.testing.assert_allclose(read_expert(tmp_path / "wear.yaml").predict(new).intervals, intervals)
    session = onnxruntime.InferenceSession(to_onnx(expert).SerializeToString())
    ends = session.run(["wear_low", "wear_high"], {name: new[name].to_numpy() for name in ("load", "speed", "grade")})
    np.testing.assert_allclose(np.transpose(ends), intervals, atol=1e-3)
