from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.explaining.neighbours import Neighbours
from nnes.model.columns import named

HOT = {"heat": 88.0, "echo": 85.0, "oiled": "no", "noise": 0.3, "paint": "red"}


def sampled_cases(expert, count=4):
    """Stored cases, of which every other lacks about half of its facts."""
    facts = expert.solved.sample(count)
    facts[1::2, 1::2] = np.nan
    return [named(expert.attributes, case) for case in facts.T]


@pytest.fixture(params=["iris", "soybean", "car", "flood"])
def expert(request, shipped):
    return shipped(request.param)


def test_the_pushes_lead_from_the_usual_answer_to_this_one(expert):
    usual = expert.ask({})
    for case in sampled_cases(expert):
        answer, reasons = expert.ask(case), expert.explain(case)
        assert reasons.pushes.keys() == case.keys()
        assert reasons.start + sum(reasons.pushes.values()) == pytest.approx(answer.confidence or answer.value)
        start = usual.probabilities[answer.value] if usual.probabilities else usual.value
        assert reasons.start == pytest.approx(start, rel=1e-5, abs=1e-5)


def test_the_suggested_change_alters_the_answer(expert):
    changes = [(case, change) for case in sampled_cases(expert) if (change := expert.explain(case).change)]
    assert len(changes) >= 2
    for case, change in changes:
        before, after = expert.ask(case), expert.ask(case | change.facts)
        assert after.value == change.answer.value != before.value
        assert before.interval is None or not before.interval[0] <= after.value <= before.interval[1]


def test_unknown_facts_join_a_change_only_where_the_known_ones_are_not_enough(pumps):
    assert pumps.explain({"heat": 95, "oiled": "yes"}).change.facts == {"oiled": "no"}
    change = pumps.explain({"paint": "red"}).change
    assert change.answer.value == "failed" and "paint" not in change.facts


def test_the_change_is_a_small_one(pumps):
    ((name, value),) = pumps.explain({"heat": 57, "oiled": "no"}).change.facts.items()
    assert name == "heat" and 57 < value < 66


def test_an_attribute_that_the_network_ignores_gets_no_credit(pumps_ignoring_echo):
    reasons = pumps_ignoring_echo.explain(HOT)
    assert reasons.pushes["echo"] == pytest.approx(0, abs=1e-6)
    assert abs(reasons.pushes["heat"]) > 0.01  # the cut weights may have changed the answer
    assert pumps_ignoring_echo.importance()["echo"] == 0
    assert "echo" not in {*reasons.change.facts, *(each.attribute.name for each in reasons.rule.conditions)}


def test_importance_ranks_the_causes_over_the_bystanders(pumps):
    shares = pumps.importance()
    assert set(list(shares)[-2:]) == {"noise", "paint"}
    assert sum(shares.values()) == pytest.approx(1)


def test_the_rule_covers_the_case_and_its_figures_are_those_of_the_table(pumps, pump_table):
    table, rule = pump_table(600), pumps.explain(HOT).rule
    covered = np.ones(600, bool)
    for each in [condition.as_dict() for condition in rule.conditions]:
        test = {"=": np.equal, "!=": np.not_equal, ">": np.greater, "<=": np.less_equal}[each["test"]]
        assert test(HOT[each["attribute"]], each["value"])
        covered &= test(np.array(table[each["attribute"]]), each["value"])
    assert rule.support == covered.sum() > 50
    assert rule.precision == np.mean(np.array(table["state"])[covered] == "failed") > 0.9


def test_a_stored_case_is_most_like_itself_and_brings_its_id(pumps, pump_table):
    table = pump_table(600)
    nearest, second, _ = pumps.explain({name: table[name][41] for name in HOT}).similar
    assert (nearest.case, nearest.similarity, nearest.differences) == (42, 1, {})
    assert (nearest.notes, nearest.targets) == ({"ticket": "T-0041"}, {"state": table["state"][41]})
    assert second.similarity < 1 and second.differences


def test_without_cases_only_the_similar_ones_and_the_support_are_lost(pumps):
    reasons = replace(pumps, cases=None).explain(HOT)
    assert reasons.similar is None and reasons.rule.support is None
    assert reasons.pushes == pumps.explain(HOT).pushes
    assert reasons.rule.agreement > 0.9 and reasons.change


def test_several_targets_each_have_their_reasons(shipped):
    robot = shipped("robot")
    reasons = robot.explain({each.name: 1 for each in robot.attributes})
    assert {target: next(iter(pushes)) for target, pushes in reasons.pushes.items()} == {
        f"go_{way}": f"obstacle_{way}" for way in ("north", "east", "south", "west")
    }


@pytest.mark.parametrize("with_cases", [True, False])
def test_the_rules_find_the_truth_and_say_how_faithful_they_are(pumps, pump_table, with_cases):
    rules, answers = (pumps if with_cases else replace(pumps, cases=None)).rules(), pumps.predict(pump_table(1000, 3))
    (rule_list,) = rules.lists
    agreement = np.mean(rules.beliefs(answers.facts).argmax(axis=0) == answers.verdicts[0].codes)
    assert agreement > 0.96 and rule_list.agreement == pytest.approx(agreement, abs=0.04)
    assert len(rule_list.rules) <= 12 and rule_list.rules[-1].conditions == ()
    assert sum(rule.share for rule in rule_list.rules) == pytest.approx(1)
    assert rules.imagined != with_cases


def test_a_list_keeps_to_its_limit(shipped):
    assert [len(shipped("car").rules(most).lists[0].rules) for most in (1, 3)] == [1, 3]
    with pytest.raises(nnes.Error, match="from 1 to"):
        shipped("car").rules(0)


def test_rules_and_similar_cases_follow_a_value(prices):
    facts = prices.background.sample(300)
    for reasoner in (prices.rules(), Neighbours(prices)):
        assert np.corrcoef(reasoner.beliefs(facts), prices.believe(facts))[0, 1] > 0.95


def test_similar_cases_answer_a_table(pumps, pump_table):
    table = pump_table(500, seed=2)
    beliefs = Neighbours(pumps).beliefs(pumps.predict(table).facts)
    assert np.mean(np.array(pumps.classes)[beliefs.argmax(axis=0)] == table["state"]) > 0.95
