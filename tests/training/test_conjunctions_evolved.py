"""The GA's conjunctions, on made-up tables whose rule is known."""

import numpy as np
import pytest

import nnes
from nnes.model.conjunctions import as_text
from nnes.training.search import evolution
from nnes.training.search.conditions import roundest, thresholds

SHORT = {"population": 4, "generations": 2, "steps": 60}


def charges(rows, seed, surcharge=4):
    rng = np.random.default_rng(seed)
    bmi, age, smoker = rng.normal(30.4, 6, rows), rng.uniform(18, 65, rows), rng.random(rows) < 0.3
    charge = age / 20 + surcharge * (smoker & (bmi > 30)) + rng.normal(0, 0.3, rows)
    return {"age": age, "bmi": bmi, "smoker": np.where(smoker, "yes", "no"), "charge": charge}


def test_the_rule_behind_a_table_is_found_and_the_printed_error_holds():
    expert, new = nnes.learn(charges(600, 0), **SHORT), charges(2000, 1)
    first = expert.record.work["clear_conjunctions"][0]
    assert as_text(expert.encoding.conjunctions[first]) == "bmi > 30 and smoker = yes"
    error = np.sqrt(np.mean((expert.predict(new).values - new["charge"]) ** 2))
    assert error < 0.35  # the noise is 0.3
    assert 0.9 * error < expert.record.held_out["charge"]["rmse"] < 0.4


def test_a_smooth_table_gets_none():
    assert nnes.learn(charges(600, 0, surcharge=0), **SHORT).encoding.conjunctions == ()


def test_a_split_cannot_read_what_another_split_found(monkeypatch):
    """A conjunction that only the last split found must not help with the cases that the others hold out."""
    search = evolution.conjunctions_by_split
    monkeypatch.setattr(evolution, "conjunctions_by_split", lambda *given: [{}] * 4 + search(*given)[-1:])
    assert nnes.learn(charges(600, 0), **SHORT).record.held_out["charge"]["rmse"] > 0.42


@pytest.mark.parametrize(
    ("low", "high", "number"),
    [(29.7, 30.4, 30), (-3, 8, 0), (1, 2, 1), (0.123, 0.171, 0.15), (-2780, -2610, -2700), (53217, 53290, 53250)],
)
def test_a_threshold_is_the_roundest_number_in_its_range(low, high, number):
    assert roundest(low, high) == number


def test_no_threshold_is_an_individuals_figure():
    salaries = np.random.default_rng(0).lognormal(11, 1, 60).round(2)
    found = thresholds(salaries.repeat(7), np.arange(60).repeat(7))
    assert len(found) == 12 and all(each % 100 == 0 for each in found)
