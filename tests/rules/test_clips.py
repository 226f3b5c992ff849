"""A small run of the comparison with CLIPS."""

import random

import pytest


def test_random_chained_rule_sets_conclude_as_clips_does():
    pytest.importorskip("clips")
    from benchmarks.rules import compare

    differing, answered = map(sum, zip(*(compare(seed, rows=6) for seed in range(20)), strict=True))
    assert differing == 0 and answered > 10


def test_an_interview_on_random_rules_ends_as_clips_does_on_all_the_facts():
    pytest.importorskip("clips")
    from benchmarks import rules

    settled = 0
    for seed in range(12):
        rule_set = rules.random_rules(random.Random(seed), 9)
        expert, rival = rules.as_expert(rule_set), rules.Clips(rule_set)
        for case in rules.random_cases(4, seed).iter_rows(named=True):
            talk = expert.consult()
            while question := talk.next_question():
                assert not talk.settled
                talk.tell(question.attribute, case[question.attribute])
            assert talk.answer.value == rules.verdict(rival.conclusions(case.values()))
            settled += talk.settled
    assert settled > 5
