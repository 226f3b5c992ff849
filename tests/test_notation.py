"""Numbers with units, limits and other marks; codes and quantities; stand-ins and rare blanks. All made up."""

from pathlib import Path

import numpy as np
import pytest

import nnes
from nnes.cells import Labels, is_gap
from nnes.errors import FactError, TableError
from nnes.exchange.parts import assemble, take_apart
from nnes.learning.preparation import prepare
from nnes.learning.sources import gather
from nnes.tables.categories import Categories
from nnes.tables.columns import type_column
from nnes.tables.read import read_table

FAULTS = Path(__file__).parent / "faults"
STEPS = range(11, 31)


def learn(source, **options):
    return nnes.learn(FAULTS / source if isinstance(source, str) else source, method="linear", **options)


def prepared(columns):
    return prepare(*gather(columns))


def attribute(cells, name="x"):
    return prepared({name: cells, "y": ["a", "b"] * (len(cells) // 2)}).dataset.attributes[0]


@pytest.mark.parametrize(
    ("file", "facts", "answer"),
    [
        ("point_thousands.csv", {"rpm": "2200"}, "fast"),
        ("point_thousands.csv", {"rpm": "2.200"}, "fast"),
        ("point_thousands.csv", {"rpm": "900"}, "slow"),
        ("percent_points.csv", {"fat (%)": "5%"}, "rich"),
        ("detection_limit.csv", {"lead": "<0.2"}, "safe"),
        ("ratios.csv", {"mix": "1:40", "temp": 23}, "weak"),
        ("rare_word.csv", {"cylinders": "8"}, "high"),
        ("sentinel.csv", {"speed": 36}, pytest.approx(72, abs=2)),
    ],
)
def test_right_answers(file, facts, answer):
    assert learn(file).ask(facts).value == answer


@pytest.mark.parametrize(
    ("file", "new", "answers"),
    [
        ("truth_words.csv", "truth_digits_new.csv", ["fix", "none"]),
        ("detection_limit.csv", "detection_limit_new.csv", ["unsafe", "unsafe"]),
    ],
)
def test_right_predictions(file, new, answers):
    assert learn(file).predict(FAULTS / new).values.tolist() == answers


@pytest.mark.parametrize(
    ("file", "name", "kind"),
    [
        ("durations.xlsx", "run_time", "number"),
        ("steps_of_one.csv", "temperature", "number"),
        ("ratios.csv", "mix", "category"),
        ("rare_word.csv", "cylinders", "category"),
        ("rounding_constant.csv", "gap", None),
    ],
)
def test_right_kinds(file, name, kind):
    assert {each.name: each.kind for each in prepared(FAULTS / file).dataset.attributes}.get(name) == kind


@pytest.mark.parametrize(
    ("name", "form", "typed", "fact"),
    [
        ("x", "{}.5 kg", "500 g", 0.5),
        ("x", "{},5 kg", "1.200 KG", 1200),
        ("x", "{}℃", "68 °F", 20),
        ("x", "{} widgets", "1 widget", 1),
        ("weight (kg)", "{}.5", "10 lb", 4.5359237),
        ("x", "{}:10:00", "1 day, 2:30:00", 26.5),
        ("x", "{}h 30m", "90 min", 1.5),
        ("x", "5 ft {} in", "6 ft", 6),
        ("lap", "1:{}", "2:30", 2.5),
        ("x", "{}:1", "3:2", 1.5),
        ("x", "{}%", "12%", 0.12),
        ("x", "{}%", "12", 0.12),
        ("x", "{}%", 0.12, 0.12),
        ("x", "0.{}", "12%", 0.12),
        ("share (%)", "0.{}", "12%", 0.12),
        ("carbon (%)", "0.{}", "0.2%", 0.2),
        ("humidity", "{}.5", "20%", 20),
        ("x", "{}٫٥", "١٬٢٣٤٫٥", 1234.5),
        ("x", "${}", "12 USD", 12),
    ],
)
def test_a_typed_fact_follows_its_column(name, form, typed, fact):
    assert attribute([form.format(step) for step in STEPS], name).parse(typed) == pytest.approx(fact)


@pytest.mark.parametrize(("form", "typed"), [("{} kg", "12 m"), ("${}", "€12"), ("{}.5", "12 kg"), ("{}.5", "<12")])
def test_a_fact_that_does_not_fit_is_refused(form, typed):
    with pytest.raises(FactError, match="needs a number"):
        attribute([form.format(step) for step in STEPS]).parse(typed)


def test_mixed_units_are_converted():
    column = type_column(read_table({"x": [*(f"{step} kg" for step in STEPS), "500 g", "20"]}), "x")
    assert (column.notation.unit, column.values[-2:].tolist()) == ("kg", [0.5, 20])


@pytest.mark.parametrize(
    ("one", "other"), [("{} kg", "{} m"), ("{}", "1{} lb"), ("{}k", "{}"), ("${}", "€{}"), ("{} mg/dL", "{}.5 mmol/L")]
)
def test_units_that_cannot_be_converted_are_refused(one, other):
    with pytest.raises(TableError, match="row "):
        type_column(read_table({"x": [form.format(step) for form in (one, other) for step in STEPS]}), "x")


@pytest.mark.parametrize(
    "cells", [["1st", "2nd", "3rd", "4th"], ["<20", "20-39", "40+"], [f"{h}:15" for h in range(24)]]
)
def test_ranks_bands_and_times_of_day_are_not_numbers(cells):
    assert isinstance(type_column(read_table({"x": cells * 5}), "x"), Categories)


def test_a_point_in_doubt_is_named_and_either_reading_answers_alike():
    Path("cases.csv").write_text("rpm;state\n" + "".join(f"{n / 10:.3f};{'ab'[n > 20]}\n" for n in STEPS))
    expert = learn(Path("cases.csv"))
    assert any("1.100 is ambiguous" in note for note in expert.record.notes)
    assert [expert.ask({"rpm": rpm}).value for rpm in (1200, "1.200", 2800)] == ["a", "a", "b"]


def test_sheet_errors_are_gaps_in_any_language():
    assert all(map(is_gap, ["#DIV/0!", "#WERT!", "#¡VALOR!", "#¿NOMBRE?", "#NV", "#N/D", "#ДЕЛ/0!", "Err:502"]))
    assert not any(map(is_gap, ["#1", "#FF0000", "#wow!", "#A"]))


def test_spellings_of_true_and_false():
    assert [Labels(["no", "yes"]).find(text) for text in ("TRUE", "0", "Wahr", "maybe")] == [1, 0, 1, None]
    assert Labels(["F", "M"]).find("0") is None
    assert attribute(["TRUE", "TRUE", "yes", "FALSE", "FALSE", "0"]).labels == ("FALSE", "TRUE")
    assert len(attribute(["T", "F", "N"] * 2).labels) == 3
    assert attribute([0, 1] * 3).parse("true") == 1


@pytest.mark.parametrize("name", ["fault_code", "outcome"])
def test_codes_are_classes(name):
    frame = read_table(FAULTS / "fault_codes.csv").frame.rename({"fault_code": name})
    assert len(prepared(frame).dataset.targets[0].labels) == 12


def test_a_fault_code_is_answered():
    assert nnes.learn(FAULTS / "fault_codes.csv", effort="quick").ask({"level": 5}).value == "2"


def test_a_count_that_repeats_is_a_quantity():
    counts = np.repeat(np.arange(15), 8)
    level = counts + np.random.default_rng(0).normal(0, 0.1, len(counts))
    assert prepared({"level": level, "outcome": counts}).dataset.targets[0].is_number


@pytest.mark.parametrize(
    ("name", "first", "kept"), [("x", 1, False), ("x", 1001, False), ("age", 1, True), ("T", 20, True)]
)
def test_steps_of_one(name, first, kept):
    columns = {name: range(first, first + 20), "other": [0.5, 1.5] * 10, "y": ["a", "b"] * 10}
    assert (name not in prepared(columns).ignored) == kept


@pytest.mark.parametrize("stand_in", [-999, -9999.9, 999999, -3.4028235e38])
def test_a_stand_in_is_named_and_means_unknown(stand_in):
    x = np.linspace(10, 50, 60)
    expert = learn({"x": np.where(np.arange(60) % 10 == 3, stand_in, x), "z": x % 3, "y": 2 * x})
    assert any("no reading" in note and "row 4" in note for note in expert.record.notes)
    assert expert.ask({"x": 30, "z": 1}).value == pytest.approx(60, abs=2)
    assert expert.ask({"x": stand_in, "z": 1}).unknown == expert.ask({"x": str(stand_in), "z": 1}).unknown == ["x"]
    assert np.isnan(expert.predict({"x": [stand_in], "z": [1]}).facts[0, 0])


@pytest.mark.parametrize("cells", [[*range(0, 950, 50), 999], [199, 249, 299, 999] * 5, [0, 1, 2, -1] * 5])
def test_a_real_number_is_no_stand_in(cells):
    assert attribute(cells).notation.stand_ins == ()


def test_among_classes_99_is_a_class_and_minus_999_is_none():
    target = prepared({"x": np.arange(26) / 7, "y": [1, 2, 3, 99] * 6 + [-999] * 2}).dataset.targets[0]
    assert target.labels == ("1", "2", "3", "99")


def test_a_record_flood_is_named_and_kept():
    cases = prepared({"rain": np.arange(40) / 7, "flow": [*np.linspace(1, 9, 39), 412.5]})
    assert cases.dataset.truth.max() == 412.5
    assert any("'flow' on row 40" in note for note in cases.notes)


def with_blanks(count):
    x = np.random.default_rng(0).permutation(np.linspace(0, 9, 200))  # shuffled, or the blanks would tell the answer
    return {"x": [None] * count + [*x[count:]], "kind": ["a", "b"] * (100 - count) + ["a", None] * count, "y": 2 * x}


@pytest.mark.parametrize(("count", "is_value"), [(1, False), (10, False), (30, True)])
def test_a_blank_is_a_value_only_where_there_are_enough(count, is_value):
    expert = learn(with_blanks(count))
    assert [each.blank for each in expert.attributes] == [is_value] * 2
    assert expert.ask({"x": "", "kind": ""}).unknown == ([] if is_value else ["x", "kind"])


def test_a_stored_case_keeps_its_blank_through_teaching():
    expert = learn(with_blanks(2))
    assert nnes.teach(expert, with_blanks(2)).added == 0
    for each in (expert, nnes.teach(expert, [{"x": 1.234, "kind": "a", "y": 2.5}]).expert):
        frame = each.cases.table().frame
        assert (frame["x"].null_count(), (frame["kind"] == "").sum(), each.attributes[0].blank) == (2, 2, False)


def test_the_notation_is_stored():
    expert = learn({"x": [*(f"{step}.5 kg" for step in STEPS), "<5 kg", "-999 kg"], "y": ["a", "b"] * 11})
    stored = assemble(take_apart(expert)).attributes[0].notation
    assert (stored.unit, stored.limits, stored.stand_ins) == ("kg", True, (-999,))
