"""When the published methods stop, how stages share the time, and when the interview stops asking."""

import time

import numpy as np
import pytest

import nnes
from nnes.training.stage import Stage


@pytest.mark.parametrize(("method", "curve"), [("ga", "ga_best"), ("bp", "bp_error")])
def test_training_stops_as_soon_as_the_error_goal_is_met(method, curve):
    errors = nnes.learn("iris", preset="paper", method=method, error_goal=0.12, generations=100).record.curves[curve]
    assert errors[-1] <= 0.12 < errors[:-1].min()


def test_training_that_never_meets_the_goal_stops_at_its_limits():
    work = nnes.learn("iris", preset="paper", error_goal=0, generations=4, epochs=7).record.work
    assert (work["ga_evaluations"], work["bp_epochs"], work["reached_goal"]) == (4 * 30, 7, False)


@pytest.mark.parametrize(("method", "curve"), [("ga", "ga_best"), ("bp", "bp_error")])
def test_training_that_is_out_of_time_stops_at_once(method, curve):
    expert = nnes.learn("iris", preset="paper", method=method, generations=20, epochs=20, time_limit=1e-6)
    assert len(expert.record.curves[curve]) == 1


def test_a_part_of_a_stage_gets_its_share_of_the_bar_and_of_the_time():
    reports = []
    whole = Stage(lambda *report: reports.append(report), time.time() + 8000, "Training")
    whole.part(0.5, 1).part(0, 0.5, "Testing").report(0.5)
    whole.part(0, 0.5).report(1)
    assert reports == [("Testing", 0.625), ("Training", 0.5)]
    parts = whole.part(0.2, 0.4), whole.part(0.5, 1), whole.part(0, 0.9, time_share=0.1)
    assert [part.seconds_left() for part in parts] == pytest.approx([2000, 8000, 800], abs=60)


@pytest.mark.parametrize(("rare", "asks_again"), [(0.03, True), (0.002, False)])
def test_the_interview_asks_while_the_answer_has_over_a_1_percent_risk_of_changing(rare, asks_again):
    """A fault needs a leak or a crack. With no leak, only a crack, which is `rare`, could change the answer."""
    rows = np.arange(4000)
    leak, crack = rows % 2 == 0, rows // 2 < 2000 * rare
    hours = np.random.default_rng(0).random(4000)  # tells nothing
    table = {"leak": leak, "crack": crack, "hours": hours, "state": np.where(leak | crack, "fault", "fine").tolist()}
    talk = nnes.learn(table, preset="paper", method="bp", rate_rule="rprop", error_goal=1e-5).consult({"leak": False})
    assert talk.risk > 0
    assert talk.risk == pytest.approx(rare, abs=0.005 + rare / 4)
    assert (talk.next_question() is not None) == asks_again
