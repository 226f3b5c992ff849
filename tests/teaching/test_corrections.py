"""Corrections stick, and new columns are learned. The cases are made up."""

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.recipes.files import parse_recipe
from nnes.teaching.revising import revise

COLUMNS = [f"sign_{letter}" for letter in "abcdefghij"]
ODD = dict(zip(COLUMNS, ["yes"] * 5 + ["no"] * 5, strict=True))


@pytest.fixture(scope="module")
def signs():
    """The first sign alone decides. No case is like ODD in its first six."""
    cells = np.random.default_rng(0).choice(["no", "yes"], (300, len(COLUMNS)))
    frame = pl.DataFrame(cells, schema=COLUMNS).filter(~pl.all_horizontal(pl.col(c) == ODD[c] for c in COLUMNS[:6]))
    return frame.with_columns(fault=pl.col("sign_a").replace({"yes": "worn", "no": "sound"}))


@pytest.fixture(scope="module")
def expert(signs):
    return nnes.learn(signs, method="linear")


@pytest.mark.parametrize("known", [10, 6])
def test_a_correction_sticks_through_later_teaching(expert, signs, known):
    facts, kb = {name: ODD[name] for name in COLUMNS[:known]}, nnes.KnowledgeBase()
    assert expert.ask(facts).value == "worn"
    kb.save("pumps", nnes.teach(expert, [facts | {"fault": "sound"}]).expert)
    assert kb.load("pumps").ask(facts).value == "sound"
    later = nnes.teach(kb.load("pumps"), signs.head(30), append=True).expert
    assert later.ask(facts).value == "sound"
    assert np.mean(later.predict(signs).values == signs["fault"].to_numpy()) > 0.9


@pytest.mark.parametrize(("effort", "seed"), [("quick", 0), ("quick", 2), ("quick", 4), ("normal", 1)])
def test_a_pruned_network_learns_to_read_what_sets_a_correction_apart(signs, effort, seed):
    taught = nnes.teach(nnes.learn(signs, effort=effort, seed=seed), [ODD | {"fault": "sound"}]).expert
    assert taught.ask(ODD).value == "sound"
    assert np.mean(taught.predict(signs).values == signs["fault"].to_numpy()) > 0.99


def test_an_outvoted_correction_shows_the_cases_and_the_rule_that_forces_it(expert, signs):
    facts = {"sign_a": "yes", "sign_b": "no"}
    taught = nnes.teach(expert, [facts | {"fault": "sound"}])
    (objection,) = taught.objections
    assert objection.votes == {"worn": len(signs.filter(**facts)), "sound": 1}
    assert all(signs.row(each["case"] - 1)[:2] == ("yes", "no") for each in objection.cases)
    ruled = revise(taught.expert, parse_recipe(f"rules: [{objection.rule}]")).new
    assert (taught.expert.ask(facts).value, ruled.ask(facts).value) == ("worn", "sound")
    assert nnes.teach(ruled, [ODD | facts | {"fault": "worn"}]).objections[0].overruled_by == [1]


def test_a_correction_with_few_facts_is_outvoted_by_the_cases_with_nearly_its_numbers():
    heat, load = np.random.default_rng(0).uniform(0, 100, (2, 300))
    table = {"heat": heat, "load": load, "fault": np.where(heat > 50, "worn", "sound")}
    taught = nnes.teach(nnes.learn(table, effort="quick"), [{"heat": 80, "fault": "sound"}])
    (objection,) = taught.objections
    assert objection.votes == {"worn": np.sum(abs(heat - 80) <= np.append(heat, 80).std() / 4), "sound": 1}
    assert np.mean(taught.expert.predict(table).values == table["fault"]) > 0.97


def test_a_table_that_comes_back_with_a_new_column_doubles_nothing(expert, signs):
    taught = nnes.teach(expert, signs.with_columns(heat=pl.int_range(len(signs)) % 7, id=pl.int_range(len(signs))))
    assert (taught.added, taught.changed) == (0, len(signs))
    assert taught.expert.attribute("heat").is_number and "id" in taught.expert.record.ignored


def test_a_new_column_is_kept_until_enough_cases_have_it(expert, signs):
    kb = nnes.KnowledgeBase()
    first = kb.save("pumps", nnes.teach(expert, [ODD | {"smell": "gas", "fault": "leak"}]).expert)
    assert "smell" in first.record.ignored and first.ask(ODD).value == "worn"
    rule = "rules: [{if: smell = gas, then: fault = leak}]"
    assert revise(first, parse_recipe(rule)).new.ask({"smell": "gas"}).value == "leak"
    more = pl.concat(
        [
            signs[:30].with_columns(smell=pl.lit("gas"), fault=pl.lit("leak")),
            signs[30:60].with_columns(smell=pl.lit("oil")),
        ]
    )
    second = kb.save("pumps", nnes.teach(kb.load("pumps"), more, append=True).expert)
    assert [second.ask(ODD | {"smell": smell}).value for smell in ("gas", "oil")] == ["leak", "worn"]
    assert not kb.check().faults
