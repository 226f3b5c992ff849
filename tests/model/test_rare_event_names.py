"""The name of a rare event, where a rule gives a class that no case has. The patients are made up."""

import numpy as np
import pytest

import nnes
from nnes.model.rules.grammar import parse_rule
from nnes.model.rules.written import Written
from nnes.model.with_rules import with_rules
from nnes.views.answers import leaders, summary
from nnes.views.reasons import reasons_view, rules_view

CALM, FEVERISH = {"age": 50, "fever": "no"}, {"age": 50, "fever": "yes"}


@pytest.fixture(scope="module")
def learned():
    rng = np.random.default_rng(0)
    age, fever = rng.uniform(20, 85, 500).round(), rng.choice(["no", "yes"], 500)
    survive = np.where(rng.random(500) < (age - 20) / 250, "0", "1")
    return nnes.learn({"age": age, "fever": fever, "survive": survive}, task="class", method="linear")


def with_alarm(expert, condition="fever = yes", chance=1):
    rule = parse_rule(condition, "survive = alarm", chance)
    return with_rules(expert, Written(rules=(rule,)), classes={"survive": ["alarm"]})


def test_a_rule_that_does_not_fire_leaves_the_event_as_it_was(learned):
    before, after = learned.ask(CALM), with_alarm(learned).ask(CALM)
    assert after.rare_event == pytest.approx(before.rare_event) and after.rare_event["event"] == "survive = 0"
    assert (summary(after), leaders(after)) == (summary(before), leaders(before))


@pytest.mark.parametrize(("facts", "chance"), [(FEVERISH, 0.3), (FEVERISH, 1), ({"age": 50}, 1)])
def test_a_risk_that_includes_the_rules_class_names_it(learned, facts, chance):
    answer = with_alarm(learned, chance=chance).ask(facts)
    assert answer.rare_event["event"] == "survive = 0 or alarm"
    assert answer.rare_event["risk"] == pytest.approx(answer.probabilities["0"] + answer.probabilities["alarm"])
    assert "survive = 0:" not in summary(answer)


@pytest.mark.parametrize(("condition", "name"), [("fever = yes", "survive = 0 or alarm"), ("age > 200", "survive = 0")])
def test_reasons_and_rules_name_all_that_their_risks_include(learned, condition, name):
    expert = with_alarm(learned, condition)
    assert f"Why the risk of {name} is" in repr(list(reasons_view(expert.ask(CALM).reasons)))
    assert f"The usual risk of {name} is" in repr(list(rules_view(expert, expert.rules())))
