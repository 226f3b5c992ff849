"""Cases like none that were learned, rare events and range notes. The tables are made up."""

from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.privacy import without_cases
from nnes.views.answers import leaders

GAUGES = {"seal": [0, 0, 0, 0], "shaft": [8, 8, 8, 8], "valve": [16, 16, 16, 16]}
NEW_FAULT = {"a": 0, "b": 16, "c": 8, "d": 16}


def faults(seed):
    rng = np.random.default_rng(seed)
    names = rng.choice(list(GAUGES), 400).tolist()
    readings = np.array([GAUGES[name] for name in names]) + rng.normal(size=(400, 4))
    return dict(zip("abcd", readings.T.round(2), strict=True)) | {"fault": names}


def interviewed(expert, case):
    talk = expert.consult()
    while question := talk.next_question():
        talk.tell(question.attribute, case[question.attribute])
    return talk


@pytest.fixture(scope="module")
def gauges():
    return nnes.learn(faults(0), method="linear")


@pytest.fixture(scope="module")
def strokes():
    rng = np.random.default_rng(0)
    age, glucose = rng.uniform(20, 85, 3000).round(), rng.normal(100, 20, 3000).round()
    risk = 1 / (1 + np.exp(3.7 - 0.05 * (age - 52) - 0.03 * (glucose - 100)))
    stroke = np.where(rng.random(3000) < risk, "yes", "no").tolist()
    return nnes.learn({"age": age, "glucose": glucose, "stroke": stroke}, method="linear")


def test_a_new_fault_is_doubted_and_few_ordinary_cases_are(gauges):
    answer = gauges.ask(NEW_FAULT)
    assert answer.as_dict()["unfamiliar"] and "nothing that I have learned" in answer.notes[0]
    assert gauges.predict(faults(1)).unfamiliar.mean() <= 0.08
    assert not gauges.ask().unfamiliar


def test_an_export_without_cases_doubts_the_same_rows(gauges):
    table = faults(1) | {"b": faults(2)["b"]}
    ours, theirs = gauges.predict(table), assemble(take_apart(without_cases(gauges))).predict(table)
    assert 0.5 < ours.unfamiliar.mean() < 0.8
    assert np.array_equal(ours.unfamiliar, theirs.unfamiliar)


def test_an_interview_tests_its_conclusion(gauges):
    doubted, ordinary = interviewed(gauges, NEW_FAULT), interviewed(gauges, dict.fromkeys("abcd", 0))
    assert doubted.answer.unfamiliar and not doubted.settled
    assert ordinary.settled
    last = ordinary.back()
    assert ordinary.testing and ordinary.next_question().attribute == last


def test_a_rare_event_is_set_against_its_usual_risk(strokes):
    talk = interviewed(strokes, {"age": 78, "glucose": 125})
    event = talk.answer.rare_event
    assert sorted(talk.asked) == ["age", "glucose"]
    assert event["event"] == "stroke" and event["usual"] == pytest.approx(0.045, abs=0.015)
    assert event["risk"] == pytest.approx(0.16, abs=0.05)
    assert "times the usual" in leaders(talk.answer)


def test_rules_tell_high_risks_from_low_ones(strokes):
    risks = [rule.risk for rule in strokes.rules().lists[0].rules]
    assert min(risks) < 0.025 and max(risks) > 0.08


def test_an_answer_that_class_weights_favour_is_not_weak(strokes):
    weighted = replace(strokes, targets=(replace(strokes.targets[0], class_weights=(1.0, 20.0)),))
    answer = weighted.ask({"age": 70, "glucose": 110})
    assert (answer.value, answer.notes) == ("yes", [])


def test_a_wide_table_gets_few_and_short_range_notes():
    def table(seed, scale=1):
        numbers = np.random.default_rng(seed).normal(size=(200, 50)) * scale
        return {f"x{place}": row for place, row in enumerate(numbers)} | {"kind": ["a", "b"] * 25}

    expert = nnes.learn(table(0), method="linear")
    assert np.mean(["learned range" in note for note in expert.predict(table(1)).notes]) < 0.1
    assert all(note.count("learned range") == 1 and len(note) < 350 for note in expert.predict(table(1, 5)).notes)
