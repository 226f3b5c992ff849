from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.model.columns import named
from nnes.model.wording import Wording


def interviewed(expert, case, facts=None):
    talk = expert.consult(facts)
    while question := talk.next_question():
        talk.tell(question.attribute, case.get(question.attribute))
    return talk


def test_it_asks_little_and_ends_as_the_full_answer_does(shipped):
    expert = shipped("soybean")
    cases = [named(expert.attributes, facts) for facts in expert.solved.sample(40).T]
    talks = [interviewed(expert, case) for case in cases]
    assert np.mean([len(talk.asked) for talk in talks]) <= 10
    assert sum(talk.answer.value == expert.ask(case).value for talk, case in zip(talks, cases, strict=True)) >= 38
    assert all(talk.answer.probabilities == expert.ask(talk.answer.known).probabilities for talk in talks)


def test_it_stops_at_a_fact_that_decides(pumps):
    assert pumps.consult({"oiled": "yes"}).next_question() is None
    assert pumps.consult({"heat": 95}).next_question().attribute == "oiled"
    assert pumps.ask({"heat": 95}).most_helpful == "oiled"
    assert pumps.ask({"heat": 21, "echo": 21, "oiled": "yes"}).most_helpful is None


def test_a_rare_class_is_still_looked_for():
    a, b = np.random.default_rng(0).random((2, 3000)) < 0.085
    expert = nnes.learn({"a": a, "b": b, "state": np.where(a & b, "fault", "fine").tolist()}, method="linear")
    assert expert.ask({}).confidence > 0.98
    assert interviewed(expert, {"a": True, "b": True}).answer.value == "fault"


def test_a_costly_fact_is_asked_for_last(pumps):
    case = {"heat": 95, "echo": 95, "oiled": "no", "noise": 0, "paint": "red"}
    first = pumps.consult().next_question().attribute
    costly = replace(pumps, wording={first: Wording(cost=1000)})
    assert interviewed(costly, case).asked[0] != first


def test_it_gives_up_when_the_deciding_fact_cannot_be_had(pumps):
    talk = interviewed(pumps, {"heat": 95, "echo": 95, "noise": 0, "paint": "red"}, {"heat": 95})
    assert talk.asked.count("oiled") == 1
    assert "oiled" in talk.answer.unknown


def test_it_ends_when_nothing_is_known(shipped):
    talk = interviewed(shipped("iris"), {})
    assert len(talk.asked) == len(set(talk.asked)) > 0
    assert talk.answer.probabilities == shipped("iris").ask({}).probabilities


def test_back_and_a_refused_reply_leave_no_trace(pumps):
    talk = pumps.consult({"heat": 70})
    before = talk.answer.probabilities, talk.next_question()
    with pytest.raises(nnes.Error, match="no value 'maybe'"):
        talk.tell("oiled", "maybe")
    talk.tell("heat", 30)
    assert talk.back() == "heat"
    assert (talk.answer.probabilities, talk.next_question()) == before
    with pytest.raises(nnes.Error, match="no reply to take back"):
        talk.back()


def test_why_shows_what_each_reply_would_decide(pumps):
    replies = pumps.consult({"heat": 95}).why("oiled")
    assert {each.reply.value: each.answer.value for each in replies} == {"no": "failed", "yes": "fine"}
    assert sum(each.chance for each in replies) == pytest.approx(1)


def test_whatif_leaves_the_consultation_as_it_is(pumps):
    talk = pumps.consult({"heat": 95, "oiled": "no"})
    assert talk.whatif({"oiled": "yes"}).value == "fine"
    assert talk.whatif({"oiled": None}).known == {"heat": 95}
    assert talk.answer.value == "failed"


def test_a_value_is_pinned_down(prices):
    talk = interviewed(prices, {"area": 100, "rooms": 2})
    assert talk.asked == ["area", "rooms"]
    assert talk.answer.value == pytest.approx(260, abs=15)


def test_every_target_is_settled(shipped):
    robot = shipped("robot")
    case = dict(zip([each.name for each in robot.attributes], "1010", strict=True))
    assert interviewed(robot, case).answer.value == robot.ask(case).value
