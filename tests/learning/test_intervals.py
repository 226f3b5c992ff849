"""Intervals that follow the case, and natural bounds. All the tables are made up."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.evaluation.pooling import aligned, joined
from nnes.learning.bounds import with_bounds
from nnes.learning.intervals import with_intervals
from nnes.model.outputs import SIGMAS, Verdicts
from nnes.model.targets import Target
from nnes.training.dataset import Dataset


def charges(rows, seed):
    """The errors grow with the charge, and are larger above it than below."""
    rng = np.random.default_rng(seed)
    size, age = rng.uniform(0, 10, (2, rows))
    return pl.DataFrame({"size": size, "age": age, "charge": (10 * size + age) * rng.lognormal(0, 0.35, rows)})


def inside(intervals, truth):
    return (intervals[:, 0] <= truth) & (truth <= intervals[:, 1])


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(charges(800, 0), effort="quick")


def test_every_fifth_is_covered_and_wider_where_errors_are(expert):
    table = charges(4000, 1)
    answers = expert.predict(table)
    fifths = np.array_split(answers.values.argsort(), 5)
    held, (below, above) = (
        inside(answers.intervals, table["charge"].to_numpy()),
        abs(answers.intervals.T - answers.values),
    )
    assert all(0.85 < held[fifth].mean() < 0.97 for fifth in fifths)
    assert (below + above)[fifths[-1]].mean() > 2.5 * (below + above)[fifths[0]].mean()
    assert above.mean() > 1.2 * below.mean()


def test_unknown_facts_widen_the_interval_and_it_still_holds(expert):
    known, unknown = expert.ask({"size": 5, "age": 5}), expert.ask({"age": 5})
    assert np.ptp(unknown.interval) > 1.3 * np.ptp(known.interval)
    table = charges(2000, 2)
    intervals = expert.predict(table.drop("size"), missing_ok=True).intervals
    assert intervals.min() >= 0
    assert inside(intervals, table["charge"].to_numpy()).mean() > 0.85


@pytest.mark.parametrize("facts", [{"size": -20, "age": 0}, {"size": -20}, {"size": 0.1}])
def test_the_floor_holds_and_the_pushes_still_add_up(expert, facts):
    answer, reasons = expert.ask(facts), expert.explain(facts)
    assert 0 <= answer.interval[0] <= answer.value <= answer.interval[1]
    assert reasons.start + sum(reasons.pushes.values()) == pytest.approx(answer.value, abs=1e-3)


def test_a_value_stops_exactly_at_its_floor_but_passes_its_record(expert):
    assert expert.ask({"size": -20, "age": 0}).value == 0
    assert expert.ask({"size": 60, "age": 5}).value > expert.targets[0].high


def test_temperatures_learned_in_summer_may_be_answered_below_zero():
    rng = np.random.default_rng(0)
    valley = rng.uniform(15, 30, 80)
    summer = {"valley": valley, "summit": [f"{each:.1f} °C" for each in valley - 9 + rng.normal(0, 0.3, 80)]}
    assert nnes.learn(summer, method="linear").ask({"valley": 2}).value == pytest.approx(-7, abs=1)


def test_the_store_and_exports_keep_bands_and_bounds(expert, cli):
    kb, table = nnes.KnowledgeBase("kb.db"), charges(50, 3)
    kb.save("charges", expert)
    assert cli("export charges -o charges.yaml").code == cli("import charges.yaml --name copy").code == 0
    for name in ("charges", "copy"):
        assert kb.load(name).targets == expert.targets
        np.testing.assert_array_equal(kb.load(name).predict(table).intervals, expert.predict(table).intervals)


def test_teaching_a_case_past_a_bound_removes_the_bound(expert):
    (target,) = nnes.teach(expert, [{"size": 0.5, "age": 0.5, "charge": -4}]).expert.targets
    assert target.floor is None
    assert target.bands


def test_pooling_keeps_each_experts_own_intervals(expert):
    parts = [expert.predict(charges(20, seed)).verdicts[0] for seed in (4, 5)]
    pooled = joined([aligned(part, expert.targets[0]) for part in parts])
    np.testing.assert_array_equal(pooled.intervals, np.vstack([part.intervals for part in parts]))


def test_diff_judges_each_case_by_its_own_interval(expert):
    (target,) = expert.targets
    shifted = replace(expert, targets=(replace(target, centre=target.centre + 0.8 * target.margin),))
    found = nnes.diff(expert, shifted, {"size": [0.5, 9.5], "age": [2.0, 5.0]})
    assert [example["facts"]["size"] for example in found.examples] == ["0.5"]


def test_a_target_without_bands_has_one_width():
    target, beliefs = Target("y", centre=1.0, scale=2.0, margin=3.0), np.array([[-4.0, 5.0]])
    assert Verdicts(target, beliefs).intervals.tolist() == [[-10, -4], [8, 14]]
    reach = np.hypot(3, SIGMAS * 2)
    assert Verdicts(target, beliefs, np.ones((1, 2))).intervals[0].tolist() == [-7 - reach, -7 + reach]


@pytest.mark.parametrize("seed", range(12))
def test_bands_are_in_order_hold_their_value_and_are_nobodys_own(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(0, 1, 300) * 10.0 ** rng.integers(-6, 9)
    truth = values * rng.uniform(1, 2, 300)  # every error has one sign
    knots, below, above = with_intervals(Target("y"), values, truth).band_array
    assert (np.diff(knots) > 0).all()
    assert min(below.min(), above.min()) > 0
    assert all(float(f"{knot:.4g}") == knot for knot in knots)


def test_intervals_reach_a_bound_that_many_cases_lie_on():
    rng = np.random.default_rng(0)
    values = rng.lognormal(0.5, 1, 900)
    target = with_intervals(Target("faults", floor=0.0), values, rng.poisson(values).astype(float))
    assert not Verdicts(target, np.array([[0.3, 0.7, 1.2]])).intervals[:, 0].any()


RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("name", "values", "bounds"),
    [
        ("charge", RNG.lognormal(8, 1, 300), (0, None)),
        ("profit", RNG.normal(1, 1, 300), (None, None)),
        ("depth", -RNG.lognormal(3, 1, 300), (None, 0)),
        ("yield", 100 * RNG.beta(5, 1.2, 300), (0, 100)),
        ("purity", RNG.beta(5, 1.2, 300), (0, 1)),
        ("score", RNG.normal(70, 20, 300).clip(0, 100).round(), (0, 100)),
        ("humidity (%)", RNG.uniform(20, 80, 300), (0, 100)),
        ("passPct", RNG.uniform(20, 80, 300), (0, 100)),
        ("load %", RNG.uniform(20, 180, 300), (0, None)),
        ("gauge", RNG.normal(20, 20, 300).clip(-5, 50), (-5, 50)),
        ("flood", np.append(RNG.gumbel(30, 8, 300).clip(0, 95), 99.0), (0, None)),
        ("length", np.arange(101.0), (0, None)),
        ("Temp", RNG.gamma(9, 2, 300), (None, None)),
        ("outside (°C)", RNG.uniform(12, 30, 300), (None, None)),
        ("Außentemperatur", -RNG.uniform(3, 20, 300), (None, None)),
        ("growth %", RNG.uniform(2, 30, 300), (None, None)),
        ("change in price", RNG.gamma(9, 2, 300), (None, None)),
        ("log_price", RNG.gamma(9, 0.2, 300), (None, None)),
        ("oil change cost", RNG.normal(40, 10, 300), (0, None)),
        ("number of returns", RNG.poisson(20, 300) * 1.0, (0, None)),
        ("absolute difference", RNG.gamma(9, 2, 300), (0, None)),
        ("balance", RNG.exponential(500, 300), (0, None)),
        ("y", RNG.normal(4, 1, 1000).clip(0.1), (None, None)),
        ("y", RNG.gamma(9, 2, 300), (0, None)),
        ("y", RNG.uniform(0, 7, 300), (0, None)),
        ("few", np.arange(5.0), (None, None)),
    ],
)
def test_bounds_are_those_that_the_cases_show(name, values, bounds):
    dataset = Dataset((), (Target(name),), np.empty((0, len(values))), values[None], np.arange(len(values)))
    (target,) = with_bounds(dataset).targets
    assert (target.floor, target.ceiling) == bounds
