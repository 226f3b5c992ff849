"""What all the compound kinds share: their stored form, and written rules on their features. The cases are made up."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError

RECIPE = """
table: calls.csv
target: fault
settings: {method: linear}
rules:
  - {if: "`signs: smoke` = yes", then: fault = fire}
  - {if: "`day: weekday` = Sunday and `signs: smoke` = no", then: fault = wear}
columns:
  fault: {values: [leak, wear, fire]}
"""


def calls():
    rng = np.random.default_rng(0)
    signs = [rng.choice(["drip", "rattle", "dust", "rust"], rng.integers(1, 4), replace=False) for _ in range(200)]
    return {
        "day": [str(date(2024, 1, 1) + timedelta(days=row)) for row in range(200)],
        "signs": ["; ".join(each) for each in signs],
        "fault": ["leak" if "drip" in each else "wear" for each in signs],
    }


def test_rules_may_name_parts_that_the_cases_alone_would_not_give(tmp_path):
    pl.DataFrame(calls()).write_csv("calls.csv")
    (tmp_path / "calls.yaml").write_text(RECIPE)
    taught = nnes.teach(nnes.learn("calls.yaml"), [{"day": "2024-08-01", "signs": "dust", "fault": "wear"}])
    write_expert(taught.expert, "shared.yaml")
    expert = read_expert("shared.yaml")
    cases = {"day": ["2024-03-04", "2024-03-04", "2024-03-03"], "signs": ["drip; smoke", "drip", "drip"]}
    assert expert.predict(cases).values.tolist() == ["fire", "leak", "wear"]


@pytest.mark.parametrize(
    "change", [{"labels": ["drip"]}, {"common": 9}, {"buckets": 0}, {"separator": 3}, {"colour": "red"}, {"name": "x"}]
)
def test_a_stored_column_whose_fields_do_not_fit_is_refused(change):
    data = take_apart(nnes.learn(calls(), method="linear", ignore="day"))
    assert assemble(data).attribute("signs").kind == "list"
    data["compounds"][0]["fields"].update(change)
    with pytest.raises(FormatError):
        assemble(data)
