"""Columns that have shifted are named, and fresh rows raise no alarm. All the data is made up."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.model.drift import DriftCheck

FAHRENHEIT = pl.col("temperature") * 1.8 + 32


def days(seed, rows):
    rng = np.random.default_rng(seed)
    temperature, wind, sky = rng.normal(15, 6, rows), rng.gamma(2, 3, rows), rng.choice(["sun", "cloud", "rain"], rows)
    sales = 100 + 5 * temperature - 3 * wind + 20 * (sky == "sun") + rng.normal(0, 5, rows)
    return pl.DataFrame(
        {"temperature": temperature.round(1), "wind": wind.round(1), "sky": sky, "sales": sales.round()}
    )


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(days(0, 1500), method="linear")


def shifted(expert, table, **options):
    return [shift.column for shift in expert.predict(table, **options).drift]


@pytest.mark.parametrize("rows", [1, 3, 10, 30, 300, 10_000])
def test_fresh_rows_raise_no_alarm(expert, rows):
    assert [seed for seed in range(1, 21) if shifted(expert, days(seed, rows))] == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (FAHRENHEIT, "Check its unit"),
        (pl.col("wind") + 4, "wind is"),
        (pl.col("sky").replace("sun", "rain"), "sky is 'rain'"),
        (pl.col("sky").replace("sun", "snow"), "sky is a new value"),
    ],
)
def test_a_shifted_column_is_named_without_the_cases(expert, change, words):
    (shift,) = replace(expert, cases=None).predict(days(1, 200).with_columns(change)).drift
    assert shift.column == change.meta.output_name()
    assert words in str(shift)


def test_a_column_that_is_left_out_has_not_shifted(expert):
    assert shifted(expert, days(1, 200).drop("sky", "wind"), missing_ok=True) == []


def test_a_few_new_subjects_are_no_shift():
    def visits(seed, shops):
        table = days(seed, shops).with_row_index("shop")[np.arange(shops).repeat(8)]
        return table.with_columns(wind=days(seed + 100, 8 * shops)["wind"])

    grouped = nnes.learn(visits(0, 150), method="linear", group="shop")
    assert [seed for seed in range(1, 11) if shifted(grouped, visits(seed, 10))] == []
    assert shifted(grouped, visits(1, 3).with_columns(FAHRENHEIT)) == ["temperature"]


def test_batches_are_judged_together(expert):
    facts, check = expert.predict(days(1, 9000).sort("temperature")).facts, DriftCheck(expert)
    check.add(facts[:, :8000])
    assert [shift.column for shift in check.shifts()] == ["temperature"]
    check.add(facts[:, 8000:])
    assert check.shifts() == []


def test_predict_and_evaluate_say_what_shifted(cli, expert):
    nnes.KnowledgeBase().save("shop", expert)
    days(1, 30).with_columns(FAHRENHEIT).write_csv("june.csv")
    for line in ("predict shop june.csv", "evaluate shop june.csv"):
        assert "shifted since the expert learned: temperature." in cli(line).err
    assert cli("predict shop june.csv -o a.csv --json").json["drift"][0]["column"] == "temperature"
    score = cli("evaluate shop june.csv --json").json["score"]
    assert score["rmse"] > 10 * score["learned"]["rmse"] == 10 * expert.record.held_out["sales"]["rmse"]
    assert "when it was learned" in cli("evaluate shop june.csv").out


@pytest.mark.parametrize("earlier", [0, 1500])
def test_a_month_in_fahrenheit_is_not_taught_in_silence(cli, expert, earlier):
    nnes.KnowledgeBase().save("shop", expert)
    pl.concat([days(0, 1500)[:earlier], days(1, 30).with_columns(FAHRENHEIT)]).write_csv("log.csv")
    taught = cli("teach shop log.csv --json").json
    assert [shift["column"] for shift in taught["drift"]] == ["temperature"]
    assert "use shop@1" in " ".join(taught["notes"])
