"""What the GA's conditions point to, and the rules that are suggested from them. The cases are made up."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.exchange.privacy import without_cases
from nnes.explaining.evolved import evolved_conditions
from nnes.recipes.suggested import suggested_rules
from nnes.views.evolved import evolved_view

SHORT = {"population": 4, "generations": 2, "steps": 60}
HEAVY_SMOKER = {"age": 40, "bmi": 36, "smoker": "yes"}


def people(target):
    """Smokers with a bmi above 30 get a rebate that is 400 lower, and make a claim four times in five."""
    rng = np.random.default_rng(0)
    bmi, age, smoker = rng.normal(30.4, 6, 600), rng.uniform(18, 65, 600), rng.random(600) < 0.4
    both = smoker & (bmi > 30)
    answers = {
        "net rebate": 1000 + 2 * age - 400 * both + rng.normal(0, 30, 600),
        "claim": np.where(rng.random(600) < np.where(both, 0.8, 0.05), "made, or due", "none"),
    }
    return pl.DataFrame({"age": age, "bmi": bmi, "smoker": np.where(smoker, "yes", "no"), target: answers[target]})


@pytest.fixture(scope="module")
def rebates():
    return nnes.learn(people("net rebate"), **SHORT)


@pytest.fixture(scope="module")
def claims():
    return nnes.learn(people("claim"), **SHORT)


def adopting(expert, cli):
    """The expert after its suggested rules are uncommented and taught."""
    kb = nnes.KnowledgeBase()
    kb.save("people", expert)
    cli("recipe people -o found.yaml")
    path = Path("found.yaml")
    path.write_text(re.sub(r"(?m)^  # (?=- |  )", "  ", path.read_text()))
    cli("teach people found.yaml")
    return kb.load("people")


def first_line(expert):
    _, bullets = evolved_view(expert)
    return bullets.items[0]


def test_a_condition_gives_the_value_that_it_points_to(rebates):
    tendency = evolved_conditions(without_cases(rebates))[0].tendency
    assert (tendency.within, tendency.elsewhere) == pytest.approx((683, 1083), abs=30)
    assert re.fullmatch(
        r".*smoker = yes: lower net rebate \(about \d\d0, against 1\d\d0 elsewhere\)", first_line(rebates)
    )


def test_a_condition_gives_the_class_that_it_points_to(claims):
    found = evolved_conditions(claims)[0].as_dict()
    assert (found["mean"], found["elsewhere"]) == pytest.approx((0.8, 0.05), abs=0.1)
    assert "smoker = yes: points to claim = made, or due (" in first_line(claims)


def test_a_condition_that_hardly_ever_holds_is_given_no_direction(rebates):
    never = tuple((replace(each[0], test=">", fact=1e6),) for each in rebates.encoding.conjunctions)
    expert = replace(rebates, encoding=replace(rebates.encoding, conjunctions=never))
    assert "too few cases" in first_line(expert) and not list(suggested_rules(expert))


def test_a_rule_for_a_value_concludes_a_fact_and_changes_no_answer(rebates, cli):
    adopted = adopting(rebates, cli)
    answer = adopted.ask(HEAVY_SMOKER)
    assert answer.as_dict()["rules"]["concluded"]["low_net rebate"] == "yes"
    assert answer.value == pytest.approx(rebates.ask(HEAVY_SMOKER).value)


def test_a_rule_for_a_class_is_a_belief_and_is_not_suggested_again(claims, cli):
    adopted = adopting(claims, cli)
    assert adopted.written.rules[0].chance == pytest.approx(0.8, abs=0.1)
    assert claims.ask(HEAVY_SMOKER).confidence < adopted.ask(HEAVY_SMOKER).confidence < 1
    assert not list(suggested_rules(adopted))


def test_a_report_has_the_conditions(rebates, tmp_path):
    kb = nnes.KnowledgeBase(tmp_path / "kb.db")
    kb.save("rebates", rebates)
    nnes.write_report(kb, "rebates", tmp_path / "report.html")
    assert "smoker = yes: lower net rebate" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_forecaster_suggests_nothing_since_its_conditions_are_not_in_the_users_units():
    rng = np.random.default_rng(0)
    rain, level = rng.uniform(0, 10, 800), rng.normal(50, 0.3, 800)
    level[1:] += 5 * (rain[:-1] > 7)
    table = {"step": np.arange(800), "rain": rain, "level": level}
    expert = nnes.learn(table, order_by="step", horizon=1, effort="thorough", **SHORT)
    assert expert.encoding.conjunctions and not evolved_conditions(expert)
