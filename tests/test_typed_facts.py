"""A fact means the same typed as it does in a file."""

import csv
from pathlib import Path

import numpy as np
import pytest

import nnes

THOUSANDS = Path(__file__).parent / "faults" / "point_thousands_learn.csv"
EUROPEAN = str.maketrans(",.", ".,")
STYLES = {
    "plain": lambda x: f"{x / 1000:.3f}",
    "grouped": lambda x: f"{x:,.1f}",
    "whole grouped": lambda x: f"{x:,.0f}",
    "spaced": lambda x: f"{x:,.2f}".replace(",", " "),
    "money": lambda x: f"€{x:,.0f}",
    "percent": lambda x: f"{x / 1000:.3f}%",
    "weighed": lambda x: f"{x:,.1f} kg" if x % 4 > 1 else f"{x * 1000:,.1f} g",
    "degrees": lambda x: f"{x / 100:.1f}℃",
    "limited": lambda x: f"{x / 1000:.2f}" if x > 1000 else f"<{1:.1f}",
    "duration": lambda x: f"{x // 100:.0f}:{int(x) % 60:02}:00",
    "points (%)": lambda x: f"{x / 100:.1f}" + "%" * int(x % 4 > 2),
    "devanagari": lambda x: f"{x:,.1f}".translate(str.maketrans("0123456789", "०१२३४५६७८९")),
    "stand-in": lambda x: f"{x / 100:.1f}" if x > 500 else "-999",
    "errors": lambda x: f"{x:.1f}" if x > 300 else "#WERT!",
    "bracketed": lambda x: f"({x:,.0f})",
    "with gaps": lambda x: f"{x:,.0f}" if x % 4 > 1 else ["", "NA", "?"][int(x) % 3],
}
WORDS = ["Yes", " yes", "NO", "no.", "n/a", "", "1.5", "007"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("european", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_any_cell_of_a_learned_table_typed_gives_its_rows_answer(seed, european, separator):
    rng = np.random.default_rng(seed)
    numbers = rng.uniform(1, 5000, (40, len(STYLES)))
    rows = [
        {
            name: style(x).translate(EUROPEAN if european else {})
            for (name, style), x in zip(STYLES.items(), row, strict=True)
        }
        | {"word": rng.choice(WORDS), "y": str(round(row.sum()))}
        for row in numbers
    ]
    with Path("cases.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    expert = nnes.learn("cases.csv", method="linear")
    typed = [expert.ask({name: cell for name, cell in row.items() if name != "y"}) for row in rows]
    answers = expert.predict("cases.csv")
    np.testing.assert_array_equal(np.hstack([each.facts for each in typed]), answers.facts)
    np.testing.assert_array_equal(answers.facts, expert.solved.given)
    assert [each.name for each in expert.attributes if each.is_number] == list(STYLES)
    np.testing.assert_allclose([each.value for each in typed], answers.values, rtol=1e-4)


@pytest.fixture(scope="module")
def thousands():
    return nnes.learn(THOUSANDS, effort="quick")


def test_a_point_parts_thousands_where_the_cases_had_it_so(thousands):
    answer = thousands.ask({"load": "2", "hours": "2.800"})
    assert (answer.known["hours"], answer.value) == (2800, "worn")
    Path("new.csv").write_text("load,hours\n2,2.800\n")
    for table in ("new.csv", [{"load": "2", "hours": "2.800"}]):
        assert thousands.predict(table).facts[1, 0] == 2800


@pytest.mark.parametrize("number", [1.234, np.float32(1.234)])
def test_a_native_number_is_never_read_as_text(thousands, number):
    assert thousands.ask({"hours": number}).known["hours"] == 1.234
    assert thousands.predict({"load": [2, 2], "hours": [1.234, "NA"]}).facts[1, 0] == 1.234


def test_a_fact_is_spelt_so_that_it_reads_back(thousands):
    hours = thousands.attributes[1]
    assert [hours.parse(hours.spell(fact)) for fact in (1.234, 2800, 0.5)] == [1.234, 2800, 0.5]


@pytest.mark.parametrize(("given", "stored"), [("2.800", 2800), (1.234, 1.234)])
def test_teaching_reads_a_fact_as_ask_does(thousands, given, stored):
    taught = nnes.teach(thousands, [{"load": 2.25, "hours": given, "state": "worn"}])
    assert taught.expert.cases.table().frame["hours"][-1] == stored
