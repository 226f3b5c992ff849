"""What a forecaster learns, and how it answers."""

import numpy as np
import polars as pl
import pytest
from series import WEEK, days, learn, shops, weekly

import nnes


@pytest.fixture(scope="module")
def by_shop():
    return learn(shops(), horizon=2, group="shop", known="offer")


def inside(answers, truth):
    return (answers.intervals[:, 0] <= truth) & (truth <= answers.intervals[:, 1])


def test_scores_stand_beside_the_naive_forecasts():
    table = weekly(400)
    score, sales = learn(table, horizon=3).record.held_out["sales"], table["sales"].to_numpy()
    for rival, lag in {"same_as_last": 3, "same_as_last_season": 7}.items():
        assert score[rival]["mae"] == pytest.approx(abs(sales[lag:] - sales[:-lag])[-score["cases"] :].mean())
        assert score["mae"] < score[rival]["mae"]
    assert [each["ahead"] for each in score["steps"]] == [1, 2, 3]


def test_intervals_follow_the_horizon_and_the_level():
    table = weekly(900, level=0).with_columns(sales=100 * (pl.col("sales") / 50 + pl.int_range(900) / 250).exp())
    expert = learn(table[:600], horizon=6)
    widths, answers = np.ptp(expert.forecast().intervals, axis=1), expert.predict(table)
    assert widths[-1] > 1.3 * widths[0]
    later, spans = inside(answers, table["sales"].to_numpy())[600:], np.ptp(answers.intervals, axis=1)
    assert 0.8 < later.mean() < 0.98
    assert 0.5 < (spans / answers.values)[-50:].mean() / (spans / answers.values)[100:150].mean() < 2


def test_the_network_learns_what_no_regression_can():
    values = [0.3]
    for noise in np.random.default_rng(0).normal(0, 0.002, 499):
        values.append(3.8 * values[-1] * (1 - values[-1]) + noise)  # the logistic map
    score = nnes.learn({"day": days(500), "share": values}).record.held_out["share"]
    assert score["mae"] < 0.6 * score["linear"]["mae"]


def test_a_long_horizon_keeps_the_season():
    answers = learn(weekly(400), horizon=42).forecast()
    assert answers.ahead.tolist() == list(range(1, 43))
    assert np.corrcoef(answers.values, np.resize(np.roll(WEEK, -400), 42))[0, 1] > 0.9


def test_other_columns_help_each_series_whatever_its_size():
    table = shops(200)
    earlier = table.filter(pl.col("day") < "2024-06")
    errors = {}
    for name, options in {"alone": {"ignore": ["rain", "offer"]}, "helped": {"known": "offer"}}.items():
        answers = learn(earlier, horizon=1, group="shop", **options).predict(table)
        scored = table.with_columns(
            error=abs(answers.values - table["sales"]), held=inside(answers, table["sales"].to_numpy())
        )
        errors[name] = (
            scored.filter(pl.col("day") >= "2024-06").drop("day", "offer").group_by("shop").mean().sort("shop")
        )
    assert (errors["helped"]["error"] < 0.5 * errors["alone"]["error"]).all()
    assert errors["helped"]["held"].min() > 0.75


def test_each_series_is_forecast_and_the_known_future_is_read(by_shop):
    stored = by_shop.forecast()
    assert stored.groups.tolist() == ["kiosk", "kiosk", "store", "store"]
    assert all("offer is not given" in note for note in stored.notes)
    plans = ({"day": "2024-04-30", "shop": "store", "offer": offer} for offer in ("no", "yes"))
    without, with_offer = (by_shop.forecast(pl.DataFrame([plan])) for plan in plans)
    assert without.groups.tolist() == ["store", "store"]
    assert 700 < with_offer.values[0] - without.values[0] < 1300
    assert np.ptp(without.intervals[0]) < np.ptp(stored.intervals[2])


def test_a_series_that_was_never_learned_is_forecast_from_its_own_readings(by_shop):
    store = shops().filter(shop="store")
    np.testing.assert_allclose(
        by_shop.forecast(store.with_columns(shop=pl.lit("new"))).values, by_shop.forecast(store).values, 1e-5
    )


def test_a_table_carries_on_from_the_stored_history():
    table = weekly()
    expert = learn(table[:200], horizon=2)
    np.testing.assert_allclose(expert.predict(table[200:]).values, expert.predict(table).values[200:], 1e-6)
    np.testing.assert_allclose(expert.forecast(table[200:]).values, expert.forecast(table).values)
    assert expert.forecast(table[:100]).times.astype(str).tolist() == table["day"][100:102].to_list()
    assert expert.predict(table[201].select("day")).values == pytest.approx(expert.forecast().values[1])


def test_bad_rows_get_notes_and_the_rest_their_answers():
    table = weekly().cast(pl.String)
    expert = learn(table)
    table[100, "day"], table[150, "sales"] = "soon", "lots"
    answers = expert.predict(table)
    assert np.isfinite(answers.values).all()
    assert "day 'soon' is not usable" in answers.notes[100] and np.isnat(answers.times[100])
    assert "sales 'lots' is not usable" in answers.notes[150] and "is missing" in answers.notes[151]
    assert "no early enough sales" in answers.notes[0]


def test_lags_are_attributes_for_ask_consult_and_the_reasons():
    expert = learn(weekly(), horizon=3)
    answers = expert.forecast()
    for facts in (answers.case(1), {"day": str(answers.times[1])}):
        answer = expert.ask(facts)
        assert (answer.value, *answer.interval) == pytest.approx((answers.values[1], *answers.intervals[1]))
    assert {"sales_latest", "sales_7_days_before", "weekday", "days_ahead"} <= answer.known.keys()
    assert answer.reasons.as_dict()["pushes"]
    assert expert.ask({"day": str(answers.times[1]), "sales latest": 90}).value > answer.value + 5
    talk = expert.consult()
    while question := talk.next_question():
        assert question.text.startswith(("What", "Which", "How"))
        talk.tell(question.attribute, answer.known[question.attribute])
    assert talk.answer.interval[0] < answer.value < talk.answer.interval[1]


@pytest.mark.parametrize(
    "values",
    [
        np.arange(60.0),
        np.resize([1.0, 5, 2, 8, 3, 0, 4], 150),
        np.r_[np.zeros(100), np.arange(20.0)],
        np.random.default_rng(0).poisson(0.1, 150),
        1e12 + np.random.default_rng(0).normal(size=150).cumsum(),
        -1e-9 * (5 + np.random.default_rng(0).random(150)),
        np.arange(12.0) ** 2,
    ],
)
def test_odd_series_give_sensible_forecasts(values):
    expert = nnes.KnowledgeBase().save("odd", nnes.learn({"day": days(len(values)), "y": values}, effort="quick"))
    answers, room = expert.forecast(), 0.3 * np.ptp(values)
    assert values.min() - room <= answers.values[0] <= values.max() + room
    assert answers.intervals[0, 0] <= answers.values[0] <= answers.intervals[0, 1] < np.inf


def test_the_published_methods_forecast_too():
    score = nnes.learn(weekly(), preset="thesis", generations=3, population=10, epochs=3).record.held_out["sales"]
    assert score["mae"] < score["same_as_last_season"]["mae"]


def test_scikit_learn_wraps_a_forecaster():
    from nnes.sklearn import GABPRegressor

    table = weekly()
    model = GABPRegressor(horizon=3, method="linear").fit(table[:-3].select("day"), table["sales"][:-3])
    assert abs(model.predict(table[-3:].select("day")) - table["sales"][-3:].to_numpy()).max() < 4
