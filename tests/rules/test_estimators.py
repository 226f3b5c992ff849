"""Rules through scikit-learn."""

from pathlib import Path

import pandas as pd
import pytest
from plant import log

pytest.importorskip("sklearn")

RECIPE = """
target: fault
rules:
  - {if: gas = yes, then: fault = abort}
  - {if: flow > 100, then: fault = seal}
columns:
  gas: {values: [yes, no]}
  fault: {values: {abort: Stop the pump}}
"""


def test_a_certain_rule_wins_and_a_conflict_is_an_error():
    from nnes.sklearn import GABPClassifier

    Path("pumps.yaml").write_text(RECIPE)
    cases = pd.DataFrame(log()).assign(gas="no")
    facts = cases[["heat", "flow", "fan", "gas"]]
    model = GABPClassifier(recipe="pumps.yaml", method="linear").fit(facts, cases["fault"].to_numpy())
    assert model.classes_.tolist() == ["abort", "bearing", "fine", "seal"] and model.score(facts, cases["fault"]) > 0.85
    assert set(model.predict(facts.assign(gas="yes"))) == {"abort"}
    assert model.predict_proba(facts.assign(flow=101))[0].tolist() == [0, 0, 0, 1]
    with pytest.raises(ValueError, match=r"Row 0 of X: No answer for fault\. Rules conflict"):
        model.predict(facts.assign(gas="yes", flow=101))
