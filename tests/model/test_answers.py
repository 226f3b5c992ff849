"""`ask` and `predict`: the same facts give the same answer, and a bad cell spoils only its own row."""

import csv
import io
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import nnes
from nnes.errors import FactError, TableError
from nnes.model.columns import Attribute, withheld
from nnes.model.facts import Cells
from nnes.tables.read import read_table


@pytest.fixture(scope="module")
def iris(datasets):
    return pl.read_csv(datasets / "iris.csv")


@pytest.mark.parametrize("name", ["wine", "car", "soybean"])
def test_ask_and_predict_agree(name, shipped, datasets):
    expert, table = shipped(name), pl.read_csv(datasets / f"{name}.csv")[::17, :-1]
    for case, row in zip(table.to_dicts(), expert.predict(table).probabilities, strict=True):
        by_label = expert.ask({name: "" if cell is None else cell for name, cell in case.items()}).probabilities
        np.testing.assert_allclose([by_label[label] for label in expert.classes], row, atol=1e-5)


@pytest.mark.parametrize("rows", [0, 1, 16_383, 16_385, 300_007])
def test_a_table_of_any_length_gets_each_row_its_own_answer(rows, shipped, iris):
    order = np.random.default_rng(rows).integers(150, size=rows)
    whole, drawn = (shipped("iris").predict(table).probabilities for table in (iris, iris[order]))
    np.testing.assert_allclose(drawn, whole[order], atol=1e-5)


def test_columns_match_by_name_in_any_kind_of_frame(shipped, iris):
    expert, muddled = shipped("iris"), iris[:, 3::-1].with_columns(extra=1).rename(str.upper)
    for table in (muddled, muddled.to_pandas(), muddled.to_dict(as_series=False), muddled.cast(pl.String)):
        np.testing.assert_allclose(expert.predict(table).probabilities, expert.predict(iris).probabilities, atol=1e-5)


@pytest.mark.parametrize(("cell", "note"), [(None, "is unknown"), (np.inf, "'inf' is not"), (1e300, "'1e+300' is not")])
def test_a_bad_cell_late_in_a_long_frame_is_unknown(cell, note, shipped, iris):
    expert, table = shipped("iris"), pl.concat([iris[:, :-1]] * 100)
    spoilt = table.with_columns(table["petal_width"].scatter(14_990, cell))
    answers, without = expert.predict(spoilt), expert.ask(table.drop("petal_width").row(14_990, named=True))
    assert note in answers.notes[14_990]
    assert answers.confidences[14_990] == pytest.approx(without.confidence, abs=1e-5)
    assert (answers.values == expert.predict(table).values)[:14_990].all()


def test_a_huge_number_gets_a_finite_answer_and_a_note(shipped):
    case = {"rainfall_mm": 1e29, "base_level_cm": 3000}
    answer = shipped("flood").ask(case)
    assert np.isfinite(answer.value) and "outside the learned range" in answer.notes[0]
    assert shipped("flood").predict([case]).values[0] == pytest.approx(answer.value)


def test_a_missing_column_is_refused_unless_it_may_be_unknown(shipped, iris):
    expert = shipped("iris")
    with pytest.raises(TableError, match="lacks petal_width"):
        expert.predict(iris.drop("petal_width"))
    assert "petal_width is unknown" in expert.predict(iris.drop("petal_width"), missing_ok=True).notes[0]
    with pytest.raises(TableError, match="none of the expected columns: sepal_length"):
        expert.predict({"x": [1]}, missing_ok=True)


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"safety": "hihg"}, "Did you mean 'high'. Choose from: low, med, high"),
        ({"saftey": "high"}, "Did you mean 'safety'"),
        ({"acceptability": "good"}, "what this expert answers"),
    ],
)
def test_ask_refuses_what_it_never_saw(facts, message, shipped):
    with pytest.raises(FactError, match=message):
        shipped("car").ask(facts)


def test_threads_and_copies_give_the_same_answers(shipped, iris):
    expert, cases = shipped("iris"), iris[:, :-1].to_dicts() * 5
    alone = [expert.ask(case).confidence for case in cases]
    copy = pickle.loads(pickle.dumps(expert))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda case: copy.ask(case).confidence, cases)) == alone


def test_predict_carries_every_row_and_column_through(cli, shipped):
    nnes.KnowledgeBase().save("car", shipped("car"))
    Path("new.csv").write_text(
        "note,safety,lug_boot,persons,doors,maint,buying,ref\n"
        "=1+1,high,big,4,4,low,low,007\n"
        "-3,perfect,big,2,4,low,low,008\n"
    )
    good, odd = csv.DictReader(io.StringIO(cli("predict car new.csv").out))
    assert list(good)[-5:] == ["ref", "acceptability_predicted", "confidence", "provided_that", "note_2"]
    assert [good[key] for key in ("note", "ref", "acceptability_predicted", "note_2")] == ["'=1+1", "007", "vgood", ""]
    assert (odd["note"], odd["acceptability_predicted"]) == ("-3", "unacc")
    assert "'perfect' was never seen" in odd["note_2"]


def test_predict_overwrites_no_file_unasked(cli, shipped, datasets):
    nnes.KnowledgeBase().save("flood", shipped("flood"))
    Path("out.csv").write_text("precious")
    line = f"predict flood {datasets / 'flood.csv'} -o out.csv"
    assert cli(line).code == 1 and Path("out.csv").read_text() == "precious"
    assert cli(f"{line} --force").code == 0
    assert pl.read_csv("out.csv").columns[-5:] == ["peak_level_cm_predicted", "low", "high", "provided_that", "note"]


def test_a_whole_row_can_be_asked_with_the_columns_that_were_set_aside(datasets):
    table = pl.read_csv(datasets / "iris.csv").with_row_index("id")
    expert, row = nnes.learn(table, effort="quick"), table[:, :-1].row(0, named=True)
    answer = expert.ask(row)
    assert answer.probabilities == expert.ask({name: row[name] for name in table.columns[1:-1]}).probabilities
    assert answer.notes == ["id plays no part: it was set aside (an id: it only numbers the rows)."]


@pytest.mark.parametrize("dtype", [object, "string[python]", "string[pyarrow]", "category"])
def test_each_way_that_pandas_holds_text_gives_the_same_answers(shipped, datasets, dtype):
    table = pl.read_csv(datasets / "car.csv")
    table = table.with_columns(pl.col("safety").replace({"med": None, "high": "HIGH"}))
    frame = pd.DataFrame(
        {name: [cell and sys.intern(cell) for cell in table[name]] for name in table.columns}, dtype=dtype
    )
    ours, expected = shipped("car").predict(frame), shipped("car").predict(table)
    np.testing.assert_array_equal(ours.probabilities, expected.probabilities)
    assert ours.notes.tolist() == expected.notes.tolist()


@pytest.mark.parametrize("blank", [False, True])
def test_a_withheld_attribute_accepts_any_value_in_ask_and_predict_alike(blank):
    ward, given = withheld(Attribute("ward", ("east", "west"), blank=blank)), ["east", "never seen", "7", ""]
    expected = [0, 0, 0, 0 if blank else np.nan]
    np.testing.assert_array_equal([ward.parse(value) for value in [*given, None]], [*expected, np.nan])
    for table in (pl.DataFrame({"ward": given}), pd.DataFrame({"ward": given})):
        cells = Cells(read_table(table), [ward])
        np.testing.assert_array_equal(cells.facts[0], expected)
        assert cells.rejected == {0: {}}


def test_one_gap_changes_no_other_row_of_a_table_that_threads_share(shipped, iris):
    table = pl.concat([iris[:, :-1]] * 2000)
    gapped = table.with_columns(table["petal_width"].clone().scatter(0, None))
    whole, rest = (shipped("iris").predict(each).probabilities[1:] for each in (table, gapped))
    np.testing.assert_allclose(rest, whole, atol=1e-5)
