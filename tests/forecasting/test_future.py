"""No answer reads its own future, and no score does."""

import numpy as np
import polars as pl
import pytest
from series import learn, shops, weekly

from nnes.forecasting.learning import fit
from nnes.forecasting.source import read_source
from nnes.learning.sources import gather
from nnes.progress import silent
from nnes.recipes.settings import resolve


def with_holes(table, seed):
    """Shuffled, with some rows missing, some blank and some repeated."""
    rng = np.random.default_rng(seed)
    table = table[rng.choice(len(table), int(0.9 * len(table)), replace=False)]
    table = table.with_columns(pl.when(pl.Series(rng.random(len(table)) > 0.05)).then("sales"))
    return pl.concat([table, table[:5]])


def changed_after(table, day, columns):
    later = pl.col("day").str.to_date() > day
    return table.with_columns(pl.when(later).then(pl.col(name) * -3 + 1000).otherwise(name) for name in columns)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (weekly(), {"horizon": 1}),
        (weekly(), {"horizon": 10}),
        (weekly(1300), {"horizon": 2}),  # long enough for last year's lags
        (weekly().with_columns(sales=pl.col("sales").rolling_mean(7, min_samples=1)), {"horizon": 2}),  # interpolated
        (shops(), {"horizon": 3, "group": "shop", "known": "offer"}),
    ],
)
def test_an_answer_reads_only_what_is_a_horizon_before_it(table, options):
    table = with_holes(table, options["horizon"])
    expert, days = learn(table, **options), table["day"].str.to_date()
    answers, ahead = expert.predict(table), pl.duration(days=options["horizon"])
    for cut in days.unique().sort()[[0, 3, 8, 30, 31, 32, 77, -12]]:
        other = expert.predict(changed_after(table, cut, {"sales", "rain"} & {*table.columns}))
        blind = table.select(pl.col("day").str.to_date() - ahead <= cut).to_series().to_numpy()
        np.testing.assert_allclose(other.facts[:, blind], answers.facts[:, blind], 1e-9)
        np.testing.assert_allclose(other.intervals[blind], answers.intervals[blind], 1e-5)
        assert not np.allclose(other.values[~blind], answers.values[~blind])


def test_a_known_column_is_read_up_to_the_row_and_no_further():
    table = shops().filter(shop="store").drop("shop", "offer")
    expert = learn(table, horizon=3, known="rain")
    before, after = (
        expert.predict(each).values for each in (table, changed_after(table, pl.date(2024, 2, 19), ["rain"]))
    )
    assert np.flatnonzero(before != after)[0] == 50


@pytest.mark.parametrize("horizon", [1, 4])
def test_a_held_out_forecast_learns_nothing_from_after_its_origin(horizon):
    def held_out(table):
        table, recipe = gather(table, horizon=horizon, effort="quick")
        test = fit(read_source(table, recipe), resolve(recipe.settings), silent, None).test
        return test.values, test.cases.positions - test.cases.ahead

    table = weekly(260)
    values, origins = held_out(table)
    cut = int(np.median(origins)) - 19723 - 30  # a row, since 1 January 2024 is day 19,723
    later = table.with_columns(pl.when(pl.int_range(260) > cut).then(pl.col("sales") + 9).otherwise("sales"))
    other, blind = held_out(later)[0], origins <= cut + 19723
    assert blind.sum() > 10
    np.testing.assert_allclose(other[blind], values[blind], 1e-6)
    assert abs(other - values)[~blind].mean() > 1


def test_a_random_walk_is_not_claimed_to_be_foreseeable():
    steps = np.random.default_rng(1).normal(size=500)
    score = learn(weekly(500).with_columns(sales=steps.cumsum()), method="gabp").record.held_out["sales"]
    assert 0.97 < score["mae"] / score["same_as_last"]["mae"] < 1.1
