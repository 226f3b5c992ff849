from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.model.background.distribution import Background


def with_gaps(expert, share, seed):
    facts = expert.background.sample(120)
    return np.where(np.random.default_rng(seed).random(facts.shape) < share, np.nan, facts)


@pytest.mark.parametrize("share", [0.05, 0.3, 0.9])
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(shipped, pumps, share):
    for expert in (shipped("soybean"), pumps):
        facts = with_gaps(expert, share, seed=1)
        alone = np.hstack([expert.reason(facts[:, [case]])[0] for case in range(facts.shape[1])])
        np.testing.assert_allclose(expert.reason(facts)[0], alone, atol=1e-5)


def test_unknown_facts_are_averaged_over_as_the_cases_have_them(pumps):
    assert pumps.ask({}).probabilities["failed"] == pytest.approx(0.25, abs=0.05)
    assert pumps.ask({"heat": 90}).probabilities["failed"] == pytest.approx(0.5, abs=0.2)
    assert pumps.ask({"oiled": "yes"}).probabilities["failed"] < 0.05


def test_a_known_fact_stands_in_for_an_unknown_one_that_follows_it(pumps_ignoring_echo):
    hot, cool = (pumps_ignoring_echo.ask({"echo": echo, "oiled": "no"}).probabilities["failed"] for echo in (95, 25))
    without_echo = pumps_ignoring_echo.ask({"oiled": "no"}).probabilities["failed"]
    assert cool <= without_echo / 2 < without_echo * 1.3 <= hot


def test_unknown_facts_widen_an_interval(prices):
    widths = [np.ptp(prices.ask(facts).interval) for facts in ({"area": 90, "rooms": 3}, {"area": 90}, {})]
    assert 2 * widths[0] < widths[1] < widths[2]


def test_without_limits_a_combination_that_no_case_comes_near_is_far(pumps, pump_table):
    arrays = {name: array for name, array in pumps.background.arrays.items() if name != "limits"}
    pumps = replace(pumps, background=Background(pumps.attributes, arrays))
    assert "far from every learned case" in " ".join(pumps.ask({"heat": 25, "echo": 95}).notes)
    assert "far" not in " ".join(pumps.ask({"heat": 93, "echo": 95}).notes)
    assert pumps.predict(pump_table(2000, seed=5)).unfamiliar.mean() < 0.01


def test_no_group_is_smaller_than_ten(shipped):
    for name in ("soybean", "iris", "flood", "robot"):
        background = shipped(name).background
        assert background.arrays["counts"][:, background.bins.of(background.bins.read[0])].sum(axis=1).min() >= 10


def test_a_tiny_table_leaves_only_its_ranges_behind():
    def arrays(middle):
        table = {"x": [1.5, *middle, 9.5], "y": [3.0, *(2 * each for each in middle), 19.0]}
        return nnes.learn(table, method="linear", task="value").background.arrays

    one, other = arrays([2.25, 3.75, 4.25]), arrays([6.25, 7.25, 8.75])
    assert all(np.array_equal(one[name], other[name]) for name in one)


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: {name: array for name, array in arrays.items() if name != "counts"},
        lambda arrays: arrays | {"counts": arrays["counts"][:, 1:]},
        lambda arrays: arrays | {"counts": arrays["counts"][:0]},
        lambda arrays: arrays | {"counts": -arrays["counts"]},
        lambda arrays: arrays | {"centres": arrays["centres"] * np.nan},
        lambda arrays: arrays | {"sizes": arrays["sizes"][::-1]},
        lambda arrays: arrays | {"limits": np.ones(40)},
        lambda arrays: arrays | {"reach": np.array(["far"])},
    ],
)
def test_damaged_arrays_are_refused(pumps, damage):
    with pytest.raises(ValueError, match="the background"):
        Background(pumps.attributes, damage(dict(pumps.background.arrays)))


def test_the_arrays_are_all_that_an_answer_needs(pumps):
    arrays = {name: np.array(array.tolist(), float) for name, array in pumps.background.arrays.items()}
    copy = replace(pumps, background=Background(pumps.attributes, arrays))
    assert copy.ask({"heat": 61}).probabilities == pumps.ask({"heat": 61}).probabilities


def test_a_blank_number_is_a_value_of_its_own():
    rng = np.random.default_rng(0)
    blank = rng.random(300) < 0.3
    table = {"dose": np.where(blank, np.nan, rng.uniform(1, 9, 300)), "ward": rng.choice(["a", "b"], 300).tolist()}
    expert = nnes.learn(table | {"treated": np.where(blank, "no", "yes").tolist()}, effort="quick")
    assert expert.ask({"dose": ""}).value == "no"
    assert expert.ask({"ward": "a"}).probabilities["no"] == pytest.approx(0.3, abs=0.12)
    assert expert.explain({"dose": 4}).change.facts == {"dose": ""}
    assert "" in [each.reply.value for each in expert.consult().why("dose")]
    assert expert.rules().lists[0].agreement == 1
