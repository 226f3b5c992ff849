"""The interview under rules, in Python and on the screen."""

import io
import itertools
from dataclasses import replace

import pytest
from plant import YES_NO, alone, hybrid, learned, written

import nnes
from nnes.model.columns import Attribute
from nnes.model.with_rules import with_rules
from nnes.model.wording import Wording

GAS = ("gas = yes -> fault = shut_down", 1, "Gas can ignite.")
CHAIN = (
    ("hot = yes and gas = no -> fault = seal", 1, "Seals melt."),
    ("power > 4000 and fan = stopped -> hot = yes", 1, "Nothing cools it."),
    "hot = no and gas = no -> fault = fine",
    GAS,
)
POWER = {"power": "volts * amps"}
COOL = {"heat": 30, "flow": 8, "fan": "running"}


def finished(expert, case):
    talk = expert.consult()
    while question := talk.next_question():
        talk.tell(question.attribute, case.get(question.attribute))
    return talk


def test_a_certain_rule_is_asked_about_first_and_ends_the_interview():
    talk = finished(hybrid(GAS), COOL | {"gas": "yes"})
    assert (talk.asked, talk.answer.value, talk.settled) == (["gas"], "shut_down", True)


def test_it_is_never_settled_while_a_rule_could_overturn_the_answer():
    assert not hybrid(GAS).consult(COOL).settled
    talk = finished(hybrid(GAS), COOL)
    assert (talk.answer.provided_that, talk.settled, talk.most_helpful) == ("gas = no", False, None)
    assert finished(hybrid(GAS), COOL | {"gas": "no"}).settled


def test_a_rule_is_pursued_though_no_case_has_made_it_fire():
    talk = finished(hybrid("flow > 500 -> fault = shut_down"), {"heat": 99, "flow": 501, "fan": "running"})
    assert talk.answer.value == "shut_down"


def test_the_interview_ends_as_all_the_facts_would_and_asks_for_a_formulas_parts():
    expert = alone(*CHAIN, formulas=POWER)
    for values in itertools.product(["yes", "no"], ["running", "stopped"], [1, 230], [20]):
        case = dict(zip(["gas", "fan", "volts", "amps"], values, strict=True))
        talk = finished(expert, case)
        assert talk.settled and talk.answer.value == expert.ask(case).value
        assert ({"volts", "amps"} <= set(talk.asked)) == (case["gas"] == "no")


def test_a_rule_with_a_chance_gets_its_question():
    talk = finished(hybrid(("gas = yes -> fault = shut_down", 0.9)), COOL | {"gas": "yes"})
    assert talk.answer.value == "shut_down"


def test_a_senseless_question_is_not_asked_and_its_rules_are_false():
    rules = ["speed > 3000 -> fault = bearing", "not speed > 3000 -> fault = fine"]
    expert = alone(*rules, ask_if={"speed": "fan = running"})
    stopped, running = (finished(expert, {"fan": fan, "speed": 4000}) for fan in ("stopped", "running"))
    assert (stopped.asked, stopped.answer.value, stopped.settled) == (["fan"], "fine", True)
    assert (running.asked, running.answer.value) == (["fan", "speed"], "bearing")
    assert finished(expert, {"speed": 4000}).asked == ["fan", "speed"]
    assert expert.ask({"fan": "stopped", "speed": 4000}).value == "bearing"


def test_ask_if_also_holds_for_the_networks_questions_and_its_draws():
    expert = hybrid("flow < 5 -> fault = shut_down", ask_if={"flow": "fan = running"})
    talk = finished(expert, COOL | {"fan": "stopped"})
    assert "flow" not in talk.asked and talk.answer.probabilities["shut_down"] == 0


def test_a_copy_with_one_more_reply_leaves_the_consultation_as_it_was():
    talk = hybrid(GAS).consult()
    assert talk.after("gas", "yes").answer.value == "shut_down" and talk.asked == []


@pytest.fixture
def consult(cli, monkeypatch):
    def run(expert, *replies):
        nnes.KnowledgeBase().save("plant", expert)
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{reply}\n" for reply in replies)))
        outcome = cli("consult plant")
        assert outcome.code == 0, outcome.err
        return " ".join(outcome.out.split())

    return run


def test_why_shows_the_rules_that_a_question_serves_and_the_reasons_show_the_chain(consult):
    text = consult(alone(*CHAIN, formulas=POWER), "no", "why", "230", "20", "stopped")
    why, end = text.split("I need volts to decide rule 1:")[1].split("After 4 questions")
    assert why.index("THEN hot = yes") < why.index("THEN fault = seal")
    assert end.index("fault: seal (certain, by rule)") < end.index("because Nothing cools it.")
    assert end.index("because Nothing cools it.") < end.index("because Seals melt.") < end.index("volts * amps = 4600")


def test_the_verdict_comes_first_with_its_proviso_and_no_fact_that_was_refused(consult):
    text = consult(hybrid(GAS), "unknown", "heat=30 flow=8 fan=running")
    assert text.index("fault: fine, provided that gas = no") < text.index("Why fault is fine")
    assert "an open rule could still overturn" in text and "It would help most" not in text


def test_reasons_use_the_recipes_meanings(consult):
    expert = replace(learned(), wording={"fan": Wording(meanings={"running": "turning freely"})})
    assert "fan = turning freely" in consult(expert, "heat=30 flow=8 'fan=turning freely'")


def test_blank_and_not_listed_are_offered_only_where_they_help():
    cases = {
        "garage": [None, None, None, "single", "double", "port"] * 20,
        "roof": [None, *["tile", "slate"] * 4, "tile"] * 12,
        "price": [str(row % 4 + 4 * (row % 10 > 4)) + "k" for row in range(120)],
    }
    talk = nnes.learn(cases, method="linear", task="class").consult()
    garage, roof = talk.question("garage"), talk.question("roof")
    assert (garage.offer_other, roof.offer_other, roof.blank, roof.offer_blank) == (True, False, True, False)
    assert garage.offer_blank


def test_rules_and_ask_if_work_with_a_list():
    symptoms = ["rattle; drip", "hum", "drip", "rattle", "hum; drip", "hum; rattle"] * 30
    cases = {"symptoms": symptoms, "fault": ["seal" if "drip" in each else "fine" for each in symptoms]}
    rules = written("`symptoms: hum` = yes -> fault = shut_down", ask_if={"symptoms": "gas = no"})
    expert = nnes.learn(cases, method="linear", types={"symptoms": "list"})
    expert = with_rules(expert, rules, [Attribute("gas", YES_NO)], {"fault": ["shut_down"]})
    assert finished(expert, {"gas": "yes"}).asked == ["gas"]
    talk = finished(expert, {"gas": "no", "symptoms": "drip", "symptoms: hum": "yes"})
    assert (talk.asked, talk.answer.value) == (["gas", "symptoms", "symptoms: hum"], "shut_down")


@pytest.mark.parametrize("flags", ["", "--explain"])
def test_an_answer_says_each_rule_and_proviso_once(cli, flags):
    expert = alone(GAS, ("fan = stopped -> fault = seal", 1, "Seals melt."))
    nnes.KnowledgeBase("kb.db").save("plant", replace(expert, wording={"fault": Wording(advice={"seal": "Fit one."})}))
    text = cli(f"ask plant fan=stopped {flags}").out
    assert [text.count(words) for words in ("Seals melt.", "Gas can ignite.", "gas = no")] == [1, 1, 1]
    assert "Advice, on that condition: Fit one." in text


def test_a_consultation_ends_with_each_fired_rule_once(consult):
    assert consult(hybrid(GAS), "yes").count("Gas can ignite.") == 1
