"""What rules do to answers, through every interface."""

import itertools
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from plant import FAULT, alone, hybrid, learned, log, written

import nnes
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError
from nnes.exchange.privacy import without_cases
from nnes.model.columns import Attribute
from nnes.model.rules.breaches import breaches
from nnes.model.targets import Target
from nnes.model.with_rules import rules_alone, with_rules
from nnes.model.wording import Wording

GAS = ("gas = yes -> fault = shut_down", 1, "Gas can ignite.")
COOL = {"heat": 30, "flow": 8, "fan": "running"}
HOT = COOL | {"heat": 95}


def test_a_certain_rule_wins_with_a_class_and_a_fact_that_no_case_has():
    expert = hybrid(GAS)
    for facts in ({"gas": "yes"}, COOL | {"gas": "yes"}, {"gas": "yes", "heat": 1e6}):
        answer = expert.ask(facts)
        assert (answer.value, answer.confidence, answer.provided_that, answer.notes) == ("shut_down", 1, None, [])
    plain = learned().ask(COOL).probabilities
    assert expert.ask(COOL | {"gas": "no"}).probabilities == pytest.approx(plain | {"shut_down": 0})


def test_an_open_rule_is_a_proviso_of_the_verdict_and_of_its_advice():
    expert = replace(hybrid(GAS), wording={"fault": Wording(advice={"fine": "Leave it running."})})
    answer = expert.ask(COOL).as_dict()
    assert (answer["value"], answer["provided_that"], answer["most_helpful"]) == ("fine", "gas = no", "gas")
    assert answer["advice"] == "Provided that gas = no: Leave it running."
    assert expert.ask(COOL | {"gas": "no"}).advice == "Leave it running."
    assert expert.predict(log(3)).to_polars()["provided_that"].to_list() == ["gas = no"] * 3


def test_a_proviso_holds_only_what_is_still_open_and_could_change_the_answer():
    expert = hybrid("heat > 90 and (flow < 1 or gas = yes) -> fault = shut_down", "gas = yes -> fault != bearing")
    assert expert.ask(COOL).provided_that is None
    assert expert.ask(HOT).provided_that == "gas = no"
    assert expert.ask({"flow": 8}).provided_that == "heat <= 90 or gas = no"


def test_an_unknown_fact_is_averaged_over_with_the_rules_inside():
    expert = hybrid("fan = stopped -> fault = shut_down")
    assert expert.ask({"heat": 30, "flow": 8}).probabilities["shut_down"] == pytest.approx(0.3, abs=0.12)


def test_ruling_out_a_class_divides_its_share_as_before():
    before, after = learned().ask(HOT).probabilities, hybrid("heat > 90 -> fault != seal").ask(HOT).probabilities
    assert after["seal"] == 0 and after["fine"] == pytest.approx(before["fine"] / (before["fine"] + before["bearing"]))


def test_chances_combine_in_any_order_and_yield_to_certainty():
    rules = [
        ("heat < 50 -> fault = seal", 0.5),
        ("flow > 5 -> fault = seal", 0.2),
        ("heat > 0 -> fault = bearing", 0.1),
    ]
    before = learned().ask(COOL).probabilities
    wanted = {
        "seal": 0.6 + 0.3 * before["seal"],
        "bearing": 0.1 + 0.3 * before["bearing"],
        "fine": 0.3 * before["fine"],
    }
    for order in itertools.permutations(rules):
        assert hybrid(*order).ask(COOL).probabilities == pytest.approx(wanted | {"shut_down": 0}, abs=1e-6)
    assert hybrid(*rules, "heat > 0 -> fault != seal").ask(COOL).probabilities["seal"] == 0
    excess = hybrid(("heat > 0 -> fault = seal", 0.9), ("heat > 0 -> fault = bearing", 0.6)).ask(COOL)
    assert excess.probabilities == pytest.approx({"seal": 0.6, "bearing": 0.4, "fine": 0, "shut_down": 0}, abs=1e-6)


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (
            ["heat > 1 -> fault = seal", "flow > 1 -> fault = fine"],
            "rule 1 says fault = seal, rule 2 says fault = fine",
        ),
        (["heat > 1 -> fault = seal", "flow > 1 -> fault != seal"], "Rules conflict"),
        (["heat > 1 -> fault in (seal, fine)", "flow > 1 -> fault not in (seal, fine)"], "leave no class"),
        (["heat > 1 -> s = hot", "flow > 1 -> s = cold", "s = hot -> fault = seal"], "rule 2 says s = cold"),
    ],
)
def test_rules_that_conflict_give_no_answer_and_say_why(rules, reason):
    for expert in (hybrid(*rules), alone(*rules)):
        answer = expert.ask(COOL)
        assert (answer.value, answer.confidence, answer.probabilities) == (None,) * 3 and reason in answer.no_answer
        (row,) = expert.predict({name: [value] for name, value in COOL.items()}).to_polars().to_dicts()
        assert row["fault_predicted"] is row["confidence"] is None and answer.no_answer in row["note"]
        assert answer.reasons.as_dict()["change"] is None


def test_a_conflict_that_only_a_drawn_fact_would_cause_leaves_the_certain_answer():
    answer = hybrid(GAS, "heat > 0 -> fault = seal").ask({"gas": "yes"})
    assert (answer.value, answer.confidence) == ("shut_down", 1)
    assert answer.provided_that == "heat <= 0"


def test_even_a_certain_answer_names_the_open_rule_that_would_contradict_it():
    answer = alone(GAS, "flow < 1 -> fault = seal").ask({"flow": 0.5})
    assert (answer.value, answer.provided_that) == ("seal", "gas = no")


def test_with_no_network_there_is_no_answer_until_a_rule_gives_one():
    expert = alone(GAS, "heat > 90 -> fault != fine", ("flow < 2 -> fault = seal", 0.6))
    assert "No rule fires on the facts that are known" in expert.ask().no_answer
    assert "do not settle" in expert.ask({"gas": "no", "heat": 95, "flow": 5}).no_answer
    assert expert.ask({"gas": "no", "heat": 5, "flow": 1}).confidence == pytest.approx(0.7)


def test_a_concluded_fact_is_no_once_all_its_rules_are_false_and_open_until_then():
    expert = alone("hot = no -> fault = fine", "heat > 90 -> hot = yes", "fan = stopped -> hot = yes")
    cases = [{"heat": 5}, {"heat": 5, "fan": "running"}, {"fan": "stopped"}]
    assert [expert.ask(each).trace.conclusions["hot"] for each in cases] == [None, "no", "yes"]
    assert [expert.ask(each).value for each in cases] == [None, "fine", None]
    with pytest.raises(nnes.Error, match="concluded by rules"):
        expert.ask({"hot": "no"})


def test_a_bound_holds_exactly_for_the_value_and_its_interval():
    expert = hybrid("fan = running -> wear >= 3.3 * heat + 0.1", "gas = yes -> wear <= 50", target="wear")
    answer = expert.ask(COOL)
    assert answer.value >= answer.interval[0] == 3.3 * 30 + 0.1 == pytest.approx(answer.value)
    assert answer.provided_that == "gas = no" and "conflict" in expert.ask(COOL | {"gas": "yes"}).no_answer
    stopped = COOL | {"fan": "stopped"}
    assert expert.ask(stopped | {"gas": "no"}).interval == pytest.approx(learned("wear").ask(stopped).interval)


def test_rules_alone_can_give_a_value():
    expert = alone("gas = no -> dose = 2 * heat / flow", targets=[Target("dose")])
    assert expert.ask({"gas": "no", "heat": 3, "flow": 4}).interval == (1.5, 1.5)
    assert expert.ask({"gas": "no", "heat": 3, "flow": 0}).value is None


def test_dividing_by_zero_leaves_a_rule_open_and_says_so():
    expert = hybrid("ratio >= 0.1 -> fault = shut_down", formulas={"ratio": "heat / flow"})
    answer = expert.ask(COOL | {"flow": 0})
    assert answer.value == "bearing" and answer.provided_that == "ratio < 0.1" and "divides by zero" in answer.notes[0]
    assert expert.ask(COOL | {"heat": 0.3, "flow": 3}).value == "shut_down"  # though 0.3 / 3 < 0.1 in floats


def with_formula_input():
    """The learned expert, with what it knows of heat taken to be about the formula `load`."""
    expert = learned("wear")
    features = tuple(
        replace(each, name="load", origin="formula", typical=60) if each.name == "heat" else each
        for each in expert.features
    )
    expert = replace(expert, encoding=replace(expert.encoding, attributes=features), cases=None)
    return with_rules(expert, written(formulas={"load": "volts / amps"}), [Attribute("volts"), Attribute("amps")])


def test_the_network_reads_a_formula_within_its_learned_range():
    expert, rest = with_formula_input(), {"flow": 8, "fan": "running"}
    top = learned("wear").attribute("heat").high
    assert "load" not in [each.name for each in expert.attributes]
    for volts, amps, heat in [(90, 2, 45), (5, 0, top), (1e20, 1e-9, top), (0, 0, 60)]:
        wanted = learned("wear").ask(rest | {"heat": heat}).value
        assert expert.ask(rest | {"volts": volts, "amps": amps}).value == pytest.approx(wanted)


def test_a_blank_fails_every_inequality():
    rules = written("oil > 1 or oil * 2 <= 2 -> fault = seal", "oil = blank -> fault = fine")
    expert = rules_alone(nnes.Expert, rules, [Attribute("oil", blank=True)], [FAULT])
    assert [expert.ask({"oil": oil}).value for oil in ("", 0, 2, None)] == ["fine", "seal", "seal", None]


MIXED = (
    GAS,
    "heat > 80 and (power > 400 or fan = stopped) -> hot = yes",
    "hot = yes and flow >= 2 -> fault != seal",
    "hot = no and max(heat, 50) / (flow - 1) > 40 -> fault = fine",
    ("flow < 2 -> fault = bearing", 0.7),
)


def mixed_cases(rows, gaps):
    rng, cases = np.random.default_rng(1), log(rows, seed=5)
    cases["gas"] = rng.choice(["yes", "no", "no", "no"], rows).tolist()
    cases["flow"] = cases["flow"].round()
    return {name: [None if rng.random() < gaps else each for each in cases[name]] for name in (*COOL, "gas")}


def test_ask_predict_and_an_export_agree_whatever_is_unknown():
    expert, cases = hybrid(*MIXED, formulas={"power": "heat * flow"}), mixed_cases(60, 0.3)
    answers = assemble(take_apart(without_cases(expert)), replay=True).predict(cases)
    asked = [expert.ask(dict(zip(cases, row, strict=True))) for row in zip(*cases.values(), strict=True)]
    assert [each.value for each in asked] == answers.values.tolist()
    assert [each.provided_that or "" for each in asked] == answers.provided_that.tolist()
    assert [each.confidence or math.nan for each in asked] == pytest.approx(answers.confidences, abs=1e-5, nan_ok=True)


def onnx_answers(expert, cases):
    runtime = pytest.importorskip("onnxruntime")
    from nnes.exchange.onnx import to_onnx

    session = runtime.InferenceSession(to_onnx(expert).SerializeToString())
    feed = {each.name: np.array(cases[each.name], float if each.is_number else object) for each in expert.attributes}
    return session.run(None, feed)


@pytest.mark.parametrize("make", [hybrid, alone])
def test_onnx_gives_the_same_classes(make):
    expert = make(*MIXED, formulas={"power": "heat * flow"})
    cases = mixed_cases(200, 0) | {name: [1] * 200 for name in ("volts", "amps", "speed")} | {"noise": ["low"] * 200}
    (labels, probabilities), wanted = onnx_answers(expert, cases), expert.predict(cases)
    answered = wanted.verdicts[0].answered
    assert labels.tolist() == [each or "" for each in wanted.values] and 0 < answered.sum() < 200
    assert probabilities[answered] == pytest.approx(wanted.probabilities[answered], abs=1e-5)
    assert set(onnx_answers(expert, cases | {"gas": [""] * 200})[0]) == {""}


def test_onnx_gives_the_same_values():
    bounds = ["gas = yes -> wear > sqrt(heat) ^ 2 + log10(flow)", "fan = stopped -> wear <= min(80, exp(flow))"]
    cases = mixed_cases(100, 0) | {"volts": np.arange(100.0), "amps": np.arange(100.0) % 3}
    for expert in (hybrid(*bounds, target="wear"), with_formula_input()):
        wanted = expert.predict(cases)
        given = np.transpose(onnx_answers(expert, cases))
        assert given == pytest.approx(np.column_stack([wanted.values, wanted.intervals]), abs=1e-3, nan_ok=True)


def test_a_stored_expert_answers_with_its_rules_and_without_a_parser(cli):
    nnes.KnowledgeBase().save("plant", hybrid(GAS))
    held = cli("export plant -o plant.yaml").out
    assert "written rules" in held and "Rare labels" not in held and cli("import plant.yaml --name copy").code == 0
    assert nnes.KnowledgeBase().load("copy").written == hybrid(GAS).written
    script = (
        "import sys, nnes; print(nnes.KnowledgeBase().load('copy').ask({'gas': 'yes'}).value, 'lark' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["shut_down", "False"]


@pytest.mark.parametrize("tree", [["exec", ["word", "x"]], ["=", ["word", "smoke"], ["word", "yes"]], ["not"], []])
def test_a_damaged_stored_rule_is_refused(tree):
    data = take_apart(hybrid(GAS))
    data["written"]["rules"][0]["condition"]["tree"] = tree
    with pytest.raises(FormatError, match="rule"):
        assemble(data)


def test_the_cases_that_break_a_rule_are_found():
    expert, cases = hybrid("heat > 60 -> fault = seal", GAS, ("heat > 0 -> fault = fine", 0.1)), log()
    ((rule, found),) = breaches(expert.rule_engine.circuit, expert.solved.given, expert.solved.truth).items()
    wanted = np.flatnonzero((cases["heat"] > 60) & (np.array(cases["fault"]) != "seal"))
    assert rule.number == 1 and found.tolist() == wanted.tolist()


def test_a_case_with_no_answer_is_scored_as_a_miss():
    expert, cases = hybrid("heat > 50 -> fault = seal", "heat > 50 -> fault = bearing"), log(100, seed=3)
    score, answers = nnes.evaluate(expert, cases).score, learned().predict(cases).values
    assert score["unanswered"] == np.sum(cases["heat"] > 50)
    assert score["accuracy"] == np.mean((answers == cases["fault"]) & (cases["heat"] <= 50))
