"""Teaching a case whose class only a rule can explain."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from plant import log

import nnes
from nnes.recipes.statements import changed_statements
from nnes.teaching.teach import teach

RECIPE = """
table: plant.csv
target: fault
rules:
  - {if: gas = yes, then: fault = shut_down}
columns:
  gas: {values: [yes, no]}
  fault: {values: [shut_down]}
"""
READINGS = {"heat": 30, "flow": 8, "fan": "running"}


@pytest.fixture
def expert():
    pl.DataFrame(log()).drop("wear").write_csv("plant.csv")
    Path("plant.yaml").write_text(RECIPE)
    return nnes.learn("plant.yaml", method="linear")


def test_the_network_does_not_blame_the_other_readings(expert):
    for heat in (31, 30):
        expert = teach(expert, [{**READINGS, "heat": heat, "gas": "yes", "fault": "shut_down"}]).expert
        sound = expert.predict(pl.DataFrame(log(seed=1)).with_columns(gas=pl.lit("no")))
        assert np.max(sound.probabilities[:, expert.targets[0].labels.index("shut_down")]) < 1e-6
        assert expert.ask({**READINGS, "gas": "no"}).value == "fine"
        assert expert.ask({**READINGS, "gas": "yes"}).value == "shut_down"


def test_a_case_that_no_rule_explains_is_learned(expert):
    expert = teach(expert, [{"gas": "yes", "fault": "shut_down"}]).expert
    facts = {**READINGS, "gas": "no"}
    assert teach(expert, [{**facts, "fault": "shut_down"}]).expert.ask(facts).value == "shut_down"


def test_a_class_that_gains_a_case_is_not_said_to_be_removed(expert):
    taught = teach(expert, [{"gas": "yes", "fault": "shut_down"}]).expert
    assert changed_statements(expert, taught) == {"removed": [], "added": []}
    plain = nnes.learn("plant.csv", method="linear")
    assert "the class shut_down of fault, which has no cases" in changed_statements(expert, plain)["removed"]
