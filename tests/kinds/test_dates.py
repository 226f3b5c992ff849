"""Dates and times. All the cases here are made up."""

import os
import re
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.onnx import to_onnx

START = datetime(2021, 1, 1)


def moments(rows=500, days=3 * 365, seed=0):
    return [
        START + timedelta(minutes=int(each)) for each in np.sort(np.random.default_rng(seed).random(rows)) * days * 1440
    ]


def table(effect, layout="%d/%m/%Y", **size):
    when, rng = moments(**size), np.random.default_rng(1)
    x = rng.normal(size=len(when)).round(3)
    y = x + [effect(each) for each in when] + rng.normal(0, 0.3, len(when))
    return {"when": [each.strftime(layout) for each in when] if layout else when, "x": x, "y": y}


def weekend(moment):
    return 3 * (moment.weekday() > 4)


def learn(cases, **options):
    return nnes.learn(cases, method="linear", **options)


def parts(expert):
    return [each.part for each in expert.attribute("when").features]


@pytest.fixture(scope="module")
def expert():
    return learn(table(weekend))


@pytest.mark.parametrize(
    ("effect", "expected"),
    [
        (weekend, ["weekday"]),
        (lambda at: 2 * (at.month == 12), ["month"]),
        (lambda at: np.cos(2 * np.pi * at.timetuple().tm_yday / 365), ["days from 1 January", "days from 1 April"]),
        (lambda at: 2 * (at.hour < 6), ["time of day"]),
        (lambda at: (at - START).days / 365, ["year"]),
    ],
)
def test_a_date_gives_just_the_parts_that_tell(effect, expected):
    assert parts(learn(table(effect, "%Y-%m-%d %H:%M"))) == expected


def test_a_trend_is_followed_past_the_last_case():
    expert = learn(table(lambda at: (at - START).days / 365))
    near, far = (expert.ask({"when": when, "x": 0}) for when in ("01/07/2024", "01/07/2040"))
    assert near.value == pytest.approx(3.5, abs=0.2) and not near.notes
    assert "outside the learned range" in far.notes[0]


def test_a_rise_that_later_rows_undo_is_no_trend():
    expert = learn(table(lambda at: weekend(at) - abs((at - START).days - 550) / 200))
    assert "year" not in parts(expert)


def test_a_date_that_tells_nothing_is_set_aside_unless_its_type_is_given():
    cases = table(lambda at: 0)
    assert "when" in learn(cases).record.ignored and to_onnx(learn(cases))
    assert learn(cases, types={"when": "date"}).attribute("when").kind == "date"


@pytest.mark.parametrize(("layout", "saturday"), [("%d/%m/%Y", "06/04/2024"), ("%m/%d/%Y", "04/06/2024")])
def test_typed_dates_follow_the_columns_order_after_storing(layout, saturday):
    kb = nnes.KnowledgeBase(os.environ["NNES_KB"])
    kb.save("sales", learn(table(lambda at: 3 * (at.weekday() == 5), layout)))
    expert = kb.load("sales")
    ways = (saturday, "2024-04-06", "6 April 2024", date(2024, 4, 6), np.datetime64("2024-04-06"))
    (value,) = {expert.ask({"when": way, "x": 0}).value for way in ways}
    assert expert.predict({"when": [saturday], "x": [0]}).values[0] == pytest.approx(value)
    assert value == pytest.approx(3, abs=0.2)


def test_a_date_that_could_be_misread_is_refused(expert):
    with pytest.raises(nnes.Error, match="month first, unlike the cases"):
        expert.ask({"when": "12/31/2024"})
    with pytest.raises(nnes.Error, match="could have its day or its month first"):
        learn(table(weekend, "%Y-%m-%d")).ask({"when": "02/03/2024"})
    assert "'soon' is not a date" in expert.predict({"when": ["soon"], "x": [0]}).notes[0]
    with pytest.raises(nnes.Error, match="'soon' is not a date"):
        nnes.teach(expert, [{"when": "soon", "x": 0, "y": 1}])


def test_cases_that_do_not_show_their_order_are_not_guessed_at():
    cases = pl.DataFrame(table(weekend)).filter(pl.col("when").str.head(2) <= "12")
    assert "either way round" in learn(cases).record.ignored["when"]


def test_the_hour_is_on_the_writers_own_clock_and_midnight_is_a_time():
    cases = table(lambda at: 2 * (at.hour < 6), layout=None)
    expert = learn(cases | {"when": [each.replace(minute=0) for each in cases["when"]]})
    night = expert.ask({"when": "2024-03-02 00:00", "x": 0}).value
    assert expert.ask({"when": "2024-03-02T00:00:00+09:00", "x": 0}).value == night
    assert expert.ask({"when": datetime(2024, 3, 2), "x": 0}).value == night
    assert expert.predict({"when": [datetime(2024, 3, 2)], "x": [0]}).values[0] == pytest.approx(night)


def test_a_date_without_its_time_leaves_the_hour_unknown():
    expert = learn(table(lambda at: 2 * (at.hour < 12), "%Y-%m-%d %H:%M"))
    answer = expert.ask({"when": "2024-03-02", "x": 0})
    assert answer.value == pytest.approx(1, abs=0.2) and "has no time of day" in answer.notes[0]


def test_dates_that_are_numbers_need_their_type(expert):
    compact = learn(table(weekend, "%Y%m%d"), types={"when": "date"})
    assert compact.ask({"when": 20240302, "x": 0}).value == expert.ask({"when": "2024-03-02", "x": 0}).value


def test_a_table_with_no_rows_has_no_answers(expert):
    assert len(expert.predict(pl.DataFrame(table(weekend)).head(0))) == 0


def test_a_weekday_that_no_case_had_is_unknown():
    cases = pl.DataFrame(table(lambda at: 2 * (at.weekday() == 0), layout=None)).filter(pl.col("when").dt.weekday() < 6)
    answer = learn(cases).ask({"when": "2024-03-02", "x": 0})
    assert answer.unknown == ["when"] and "no case had the weekday Saturday" in answer.notes[0]


def test_many_blank_dates_are_a_value():
    cases = table(lambda at: 3 * (at.day % 3 == 0))
    cases["when"] = ["" if int(text[:2]) % 3 == 0 else text for text in cases["when"]]
    expert = learn(cases)
    assert expert.ask({"when": "", "x": 0}).value == pytest.approx(3, abs=0.2)
    assert expert.ask({"when": "01/01/2022", "x": 0}).value == pytest.approx(0, abs=0.2)


def test_the_date_may_be_left_out_of_answering_and_teaching(expert):
    assert expert.predict({"x": [0.0]}).values[0] == pytest.approx(3 * 2 / 7, abs=0.2)
    taught = nnes.teach(expert, {"x": [0.1, 0.2], "y": [0.1, 3.2]}).expert
    assert taught.cases.table().column("when").tail(2).to_list() == ["?", "?"] and parts(taught) == ["weekday"]


def test_teaching_knows_a_stored_date_in_another_spelling(expert):
    assert nnes.teach(expert, table(weekend, "%Y-%m-%d")).unchanged == 500


def test_the_interview_asks_for_the_date_and_the_reasons_name_the_day(expert):
    talk = expert.consult({"x": 0})
    question = talk.next_question()
    assert (question.attribute, question.kind, question.hint) == ("when", "date", "a date, such as 31/12/2024")
    talk.tell("when", "02/03/2024")
    assert talk.next_question() is None and talk.answer.known["when"] == "02/03/2024"
    assert talk.answer.reasons.details["when"] == {"Saturday": pytest.approx(3 * 5 / 7, abs=0.3)}


def test_a_date_of_birth_gives_only_its_year_whichever_its_century(tmp_path):
    rng = np.random.default_rng(0)
    born = [date(1935, 1, 1) + timedelta(days=int(days)) for days in rng.integers(0, 25_000, 300)]
    cases = {"dob": [f"{each:%d/%m/%y}" for each in born], "y": [each.year + 9 * weekend(each) for each in born]}
    write_expert(learn(cases), path := tmp_path / "ages.yaml")
    expert = read_expert(path)
    assert expert.ask({"dob": "13/01/40"}).value == expert.ask({"dob": "1940-12-25"}).value < 1950
    assert not re.search(r"\d\d/\d\d/\d\d", path.read_text())


def test_an_export_holds_no_timestamp_and_gives_the_same_answers(tmp_path):
    cases = table(lambda at: weekend(at) + (at - START).days / 365, "%Y-%m-%d %H:%M")
    write_expert(expert := learn(cases), path := tmp_path / "sales.yaml")
    assert not any(text[:10] in path.read_text() for text in cases["when"])
    assert len(np.unique(expert.solved.facts[expert.index("when: year")])) <= 30
    assert np.array_equal(read_expert(path).predict(cases).values, expert.predict(cases).values)
    with pytest.raises(nnes.Error, match=r"when \(a date\)"):
        to_onnx(expert)


def test_each_fold_fits_the_date_afresh():
    assert nnes.evaluate(table(weekend), method="linear", folds=3).score["rmse"] < 0.35
