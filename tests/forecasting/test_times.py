"""Finding a series' steps, whatever way its times are written."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from series import days, learn, times, weekly

import nnes

HOUR = timedelta(hours=1)


def with_values(when, name="when"):
    return pl.DataFrame({name: when, "value": 20 + np.random.default_rng(0).normal(size=len(when)).cumsum().round(2)})


def next_times(table, **options):
    return learn(table, **{"horizon": 2} | options).forecast().times.astype(str).tolist()


MONTHS = [(2019 + month // 12, month % 12 + 1) for month in range(36)]
WORKING = [each for each in times(68) if each.weekday() < 5]  # it ends on a Friday
OFFICE = [each for each in times(24 * 33, HOUR) if each.weekday() < 5 and 9 <= each.hour < 17]


@pytest.mark.parametrize(
    ("when", "following"),
    [
        (days(59), ["2024-02-29", "2024-03-01"]),
        ([f"{year}-{month:02}" for year, month in MONTHS], ["2022-01-01", "2022-02-01"]),
        ([f"01/{month:02}/{year}" for year, month in MONTHS], ["2022-01-01", "2022-02-01"]),
        ([f"{month}/1/{year}" for year, month in MONTHS], ["2022-01-01", "2022-02-01"]),
        ([100 * year + month for year, month in MONTHS], ["2022-01-01", "2022-02-01"]),
        ([datetime(year, month, 1) - timedelta(1) for year, month in MONTHS], ["2021-12-31", "2022-01-31"]),
        ([f"{2010 + at // 4} Q{at % 4 + 1}" for at in range(40)], ["2020-01-01", "2020-04-01"]),
        (times(30, timedelta(28)), ["2026-04-20", "2026-05-18"]),
        (list(range(1971, 2021)), ["2021", "2022"]),
        (WORKING, ["2024-03-11", "2024-03-12"]),
        ([each for each in times(70) if each.weekday() in (0, 2, 4)], ["2024-03-11", "2024-03-13"]),
        (OFFICE, ["2024-02-05T09:00:00", "2024-02-05T10:00:00"]),
        (times(40, HOUR / 4), ["2024-01-01T10:00:00", "2024-01-01T10:15:00"]),
        ([1_704_067_200 + 60 * at + (at % 7 == 3) for at in range(40)], ["2024-01-01T00:40:00", "2024-01-01T00:41:00"]),
    ],
)
def test_the_next_times_follow_the_steps(when, following):
    assert next_times(with_values(when, "year" if when[0] == 1971 else "time")) == following


def test_a_time_and_a_value_are_a_series_unasked_and_other_tables_are_not():
    table = weekly()
    assert isinstance(learn(table), nnes.Forecaster)
    assert isinstance(learn(table.with_columns(pl.col("sales") // 10)), nnes.Forecaster)  # few whole numbers
    cars = pl.DataFrame({"year": np.arange(90) % 15 + 2000, "price": table["sales"][:90]})
    for other, options in [
        (cars, {}),
        (table.with_columns(x=np.arange(210) % 13).select("day", "x", "sales"), {}),
        (table.with_columns(sales=pl.col("sales") > 50), {}),
        (with_values(list(range(1971, 2021)), "year"), {"types": {"year": "number"}}),
    ]:
        expert = learn(other, **options)
        with pytest.raises(nnes.Error, match="no forecaster"):
            expert.forecast()


def test_the_season_of_numbered_steps_is_found_in_the_values():
    table = weekly().with_columns(day=pl.int_range(210))
    expert = learn(table, order_by="day")
    assert (expert.series.season, expert.forecast().times.tolist()) == (7, [210])


def test_the_order_of_the_rows_makes_no_difference():
    table = weekly()
    order = np.random.default_rng(0).permutation(len(table))
    plain, shuffled = learn(table), learn(table[order])
    np.testing.assert_array_equal(shuffled.predict(table[order]).values, plain.predict(table).values[order])


def test_repeated_times_are_averaged_with_a_note():
    table = weekly()
    twice = pl.concat([table[:-1], *(table[-1].with_columns(pl.col("sales") + each) for each in (-3, 3))])
    expert = learn(twice)
    assert "1 row fell on the same day as another, from row 211" in expert.record.notes[0]
    assert expert.forecast().values == pytest.approx(learn(table).forecast().values)


def test_lags_go_by_the_time_across_a_gap():
    table = weekly()
    expert = learn(pl.concat([table[:200], table[203:]]))
    case = expert.forecast().case(0)
    assert case["sales_7_days_before"] == table["sales"][203]
    assert case["sales_8_days_before"] == table["sales"][195]  # the same weekday stands in
    assert "no reading for 3 days" in expert.record.notes[0]


def test_a_missing_latest_reading_widens_the_interval():
    table = weekly()
    expert = learn(table[:150])
    whole, holed = expert.predict(table), expert.predict(pl.concat([table[:206], table[209:]]))
    assert np.ptp(holed.intervals[-1]) > 1.4 * np.ptp(whole.intervals[-1])
    assert "The latest sales is missing" in holed.notes[-1]


def test_the_day_before_a_monday_is_friday_for_working_days():
    table = with_values(WORKING)
    expert = learn(table)
    assert expert.forecast().case(0)["value_1_working_day_before"] == table["value"][-1]
    assert expert.series.season == 5
    assert not any("no reading" in note for note in expert.record.notes)


@pytest.mark.parametrize("start", [datetime(2024, 3, 26), datetime(2024, 10, 22)])
def test_a_change_of_clock(start):
    universal = pl.Series(times(24 * 7, HOUR, start)).dt.replace_time_zone("UTC")
    local = universal.dt.convert_time_zone("Europe/Berlin")
    following = (local + HOUR).dt.replace_time_zone(None)[-1].isoformat()
    for when in (local, local.dt.strftime("%Y-%m-%dT%H:%M:%S%:z")):  # with offsets, no hour is lost or doubled
        expert = learn(table := with_values(when))
        answers = expert.predict(table)
        assert answers.facts[0, 1:].tolist() == table["value"][:-1].to_list()
        assert [answers.case(row)["hour"] for row in range(len(table))] == list(map(str, local.dt.hour()))
        assert str(expert.forecast().times[0]) == following
    naive = learn(with_values(local.dt.replace_time_zone(None)))
    assert ("no reading for 1 hour" if start.month == 3 else "1 row fell on the same hour") in naive.record.notes[0]
    assert str(naive.forecast().times[0]) == following


def test_days_stamped_at_local_midnight_stay_one_step_apart():
    local = pl.Series(times(120, start=datetime(2024, 2, 1))).dt.replace_time_zone("America/New_York")
    for when in (local, local.dt.convert_time_zone("UTC")):
        table = with_values(when)
        assert learn(table).predict(table).facts[0, 1:].tolist() == table["value"][:-1].to_list()


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (with_values([*days(30), "2024-13-45"]), {}, "row 31 .* '2024-13-45' is not a time"),
        (with_values([f"01/{month:02}/2024" for month in range(1, 13)]), {}, "day or its month first"),
        (with_values(days(8)), {}, "too few readings"),
        (with_values(days(30)), {"horizon": 20}, "too few readings .* smaller `horizon=`"),
        (with_values([datetime(2024, 1, 1) + HOUR * 1.2**at for at in range(50)]), {}, "too uneven"),
        (with_values(list(range(30)), "x"), {}, "`order_by=`: x"),
        (weekly().with_columns(sales=pl.lit("high")), {}, "answers a number"),
        (weekly(), {"known": "sales"}, "it is the target"),
        (weekly(), {"split": "random"}, "always tested on later rows"),
        (pl.concat([weekly().insert_column(1, pl.lit(shop).alias("shop")) for shop in "ab"]), {}, "`group='shop'`"),
    ],
)
def test_what_cannot_be_forecast_is_refused_with_the_cause(table, options, message):
    with pytest.raises(nnes.Error, match=message):
        learn(table, **{"horizon": 1} | options)
