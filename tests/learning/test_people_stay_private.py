"""A made-up log about people, whose names turn up in every kind of column."""

import random
from pathlib import Path

import pytest

import nnes

FIRST = ["Zofia", "Tendai", "Ingrid", "Kwame", "Marisol", "Anselm"]
LAST = ["Wrzesniak", "Chikwanha", "Lindqvist", "Boateng", "Quigley"]
SIGNS = {"flu": "high fever and cough", "gout": "swollen toe joint"}


def log(*columns, first=FIRST):
    draw, rows = random.Random(0), []
    people = [(f"{a} {b}", draw.choice(list(SIGNS))) for a in first for b in LAST]
    for number, (name, illness) in enumerate(people):
        for _ in range(40 if number == 0 else 8):
            signs = SIGNS[illness if draw.random() < 0.7 else draw.choice(list(SIGNS))]
            row = {
                "who": name,
                "reach": name.lower().replace(" ", ".") + "@example.org",
                "born": f"{1940 + number}-03-{1 + number % 28:02}",
                "remarks": f"Saw {name} today, with {signs} for {draw.randint(2, 9)} days",
                "present": "; ".join(draw.sample([name, *draw.sample(["nurse", "gp", "carer"], 2)], 3)),
            }
            rows.append({key: row[key] for key in columns} | {"temp": draw.gauss(37, 1), "illness": illness})
    return rows


@pytest.mark.parametrize(("column", "kind"), [("remarks", "text"), ("present", "list"), ("reach", None)])
def test_an_export_names_nobody(column, kind):
    kb = nnes.KnowledgeBase()
    kb.save("log", nnes.learn(log(column), types={column: kind} if kind else {}, method="linear"))
    kb.export("log", "log.yaml")
    text = Path("log.yaml").read_text("utf-8").lower()
    assert [name for name in FIRST + LAST if name.lower()[:4] in text] == []
    assert {"text": "fever", "list": "nurse", None: "temp"}[kind] in text


@pytest.mark.parametrize("rows", [log("who", "remarks"), log("remarks", first=["Mr", "Mrs", "Anna"])])
def test_typing_a_name_tells_nothing_of_that_person(rows):
    expert = nnes.learn(rows, method="linear")
    names = {" ".join(row["remarks"].split()[1:3]) for row in rows}
    chances = [expert.ask({"remarks": f"Saw {name} today"}).probabilities["flu"] for name in names]
    assert max(chances) - min(chances) < 0.1
    assert expert.ask({"remarks": SIGNS["gout"]}).value == "gout"


def test_rows_with_one_date_of_birth_are_held_out_together():
    assert nnes.learn(log("born"), method="linear").record.validation == {"by": "group", "column": "born"}


@pytest.mark.parametrize("heading", ["Paciente", "Kundennummer", "Код пациента", "患者编号", "Mã bệnh nhân", "cow"])
def test_subjects_are_known_under_other_headings(heading):
    draw = random.Random(0)
    rows = [{heading: f"K{case % 20}", "x": draw.random(), "y": draw.choice("ab")} for case in range(100)]
    assert heading in nnes.learn(rows, method="linear").record.ignored


@pytest.mark.parametrize(("cell", "is_subject"), [("+44 7700 9000{:02}", True), ("model {}", False)])
def test_a_phone_number_is_a_subject_but_a_make_of_phone_is_not(cell, is_subject):
    draw = random.Random(0)
    rows = [{"phone": cell.format(case % 20), "x": draw.random(), "y": draw.choice("ab")} for case in range(100)]
    assert ("phone" in nnes.learn(rows, method="linear").record.ignored) == is_subject
