"""Units, summaries and codes in other languages, and a gap in a similar case."""

import random
from pathlib import Path

import pytest

import nnes

CASES = [(20 + 7 * case % 50, case % 9) for case in range(24)]
LINES = [f"{temp},{vib},{'ok' if temp < 45 else 'bad'}" for temp, vib in CASES]


def learned(*lines):
    Path("cases.csv").write_text("\n".join(["temp,vib,state", *lines]), "utf-8")
    return nnes.learn("cases.csv", method="linear")


@pytest.mark.parametrize("units", ["-,-,-", "[-],[-],[-]", "–,–,–", "Grad,mm/s,", "°С,мм/с,", "摄氏度,毫米,"])
def test_a_row_of_units_is_neither_a_case_nor_the_header(units):
    expert = learned(units, *LINES)
    assert (expert.record.rows, list(expert.record.columns)) == (24, ["temp", "vib", "state"])


def test_dashes_among_words_are_a_case():
    assert learned("-,-,-", *["+,-,+", "-,+,-"] * 5).record.rows == 11


def test_a_highest_value_is_a_summary():
    temps, vibs = zip(*CASES, strict=True)
    summaries = [f"{max(temps)},{max(vibs)},Höchstwert", f"{sum(temps) / 24:.1f},{sum(vibs) / 24:.1f},Mittelwert"]
    assert learned(*LINES, *summaries).record.rows == 24


@pytest.mark.parametrize("heading", ["code postal", "cost centre", "Artikelnummer"])
def test_codes_are_known_under_other_headings(heading):
    draw = random.Random(0)
    prices = {draw.randint(10_000, 99_999): draw.random() for _ in range(25)}
    rows = [{heading: code, "price": prices[code] + draw.random() / 99} for code in draw.choices(list(prices), k=300)]
    assert nnes.learn(rows, method="linear").record.held_out["price"]["r2"] > 0.9


def test_a_similar_case_shows_its_gap_and_not_the_imputed_value():
    reasons = learned(*LINES, "99,,bad").explain({"temp": 99, "vib": 3})
    assert (reasons.similar[0].case, reasons.similar[0].differences) == (25, {"vib": ""})
