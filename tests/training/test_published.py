"""The published methods, as a user runs them."""

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.recipes.settings import resolve
from nnes.training.published.settings import in_force

SHORT = {"generations": 5, "epochs": 5}
pytestmark = pytest.mark.filterwarnings("error")


def test_the_paper_preset_on_iris():
    expert = nnes.learn("iris", preset="paper")
    work, curves = expert.record.work, expert.record.curves
    assert str(expert.network.shape) == "4-8-3"
    assert expert.record.held_out["species"]["accuracy"] >= 0.94
    assert work["reached_goal"]
    assert (work["ga_evaluations"], work["bp_epochs"]) == (30 * len(curves["ga_best"]), len(curves["bp_error"]) - 1)
    assert curves["bp_error"][0] == pytest.approx(curves["ga_best"][-1], rel=1e-4)  # BP takes up where the GA ended
    assert (curves["ga_above"] + curves["ga_below"]).max() == 30


def test_the_thesis_preset_fits_the_floods_as_closely_as_a_line(datasets):
    floods, expert = pl.read_csv(datasets / "flood.csv"), nnes.learn("flood", preset="thesis")
    line = np.linalg.lstsq(np.c_[floods[:, :2].to_numpy(), np.ones(18)], floods[:, 2].to_numpy())[1].item() / 18
    squared = np.mean((expert.predict(floods).values - floods[:, 2].to_numpy()) ** 2)
    assert expert.network.shape.size == 17
    assert squared <= line
    assert squared == pytest.approx(expert.record.work["error"] * expert.targets[0].scale ** 2, rel=1e-3)


@pytest.mark.parametrize("settings", [{}, {"method": "bp", "batch": 1, "rate_rule": "fixed", "learning_rate": 0.5}])
def test_the_robot_gets_all_sixteen_patterns_right(settings, datasets):
    scores = nnes.evaluate(nnes.learn("robot", preset="paper", **settings), datasets / "robot.csv").scores
    assert [(score["cases"], score["accuracy"]) for score in scores.values()] == [(16, 1)] * 4


def test_the_thesis_scales_inputs_and_targets_to_its_range():
    expert = nnes.learn("flood", preset="thesis", **SHORT)
    ends = np.array([[each.low, each.high] for each in expert.attributes])
    assert expert.encoding.encode(ends)[:2] == pytest.approx(np.array([[0.1, 0.9]] * 2), abs=1e-6)
    (peak,) = expert.targets
    assert [peak.centre + peak.scale * output for output in (0.1, 0.9)] == pytest.approx([peak.low, peak.high])


def test_the_best_share_is_handed_over():
    work = nnes.learn("flood", preset="thesis", hand_over=0.07, **SHORT).record.work
    assert (work["ga_evaluations"], work["bp_epochs"]) == (500, 7 * 5)


def test_bp_alone_can_start_narrow():
    expert = nnes.learn("flood", preset="thesis", method="bp", error_goal=100)  # met before the first epoch
    first, second = map(abs, expert.network.layers)
    assert first.max() <= 1 / 12 < second.max()


@pytest.mark.parametrize(
    ("hidden", "shape"),
    {
        "none": "13-3",
        "6,4": "13-6-4-3",
        "between": "13-8-3",
        "two-thirds": "13-11-3",
        "root": "13-6-3",
        "under-twice": "13-25-3",
        "cases": "13-10-3",  # 173 weights for 178 cases
    }.items(),
)
def test_hidden_layers_and_their_rules(hidden, shape):
    assert str(nnes.learn("wine", preset="paper", hidden=hidden, **SHORT).network.shape) == shape


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "ga", "coding": "binary", "bits": 12, "generations": 150},
        {"method": "ga", "selection": "roulette", "crossing": "uniform", "generations_per_weight": 3},
        {"method": "bp", "rate_rule": "rprop", "activation": "softsign"},
        {"method": "bp", "rate_rule": "adam", "batch": 32, "activation": "bipolar", "input_range": "-1,1"},
        {"method": "bp", "momentum": 0.9, "activation": "saturating", "output_activation": "identity"},
        {"rate_rule": "rprop", "cost_power": 3, "output_activation": "exponential", "generations": 20},
    ],
    ids=str,
)
def test_each_variant_learns(settings):
    assert nnes.learn("iris", preset="paper", epochs=150, **settings).record.held_out["species"]["accuracy"] > 0.8


def test_the_same_seed_gives_the_same_weights():
    first, again, other = (nnes.learn("iris", preset="thesis", seed=seed, **SHORT).network for seed in (1, 1, 2))
    assert first.weights.tolist() == again.weights.tolist() != other.weights.tolist()


def test_a_long_table_in_pieces_gives_the_same_errors(monkeypatch):
    whole = nnes.learn("iris", preset="paper", **SHORT).record.curves
    monkeypatch.setattr("nnes.training.published.patterns.PASS_SIZE", 200)
    for name, curve in nnes.learn("iris", preset="paper", **SHORT).record.curves.items():
        assert curve == pytest.approx(whole[name], rel=1e-4)


@pytest.mark.parametrize("method", ["bp", "ga", "gabp"])
def test_a_time_limit_ends_an_endless_run(method):
    endless = {"generations": 10**7, "epochs": 10**7, "error_goal": 0, "ga_stall": 0}
    expert = nnes.learn("iris", preset="paper", method=method, time_limit=0.2, **endless)
    assert expert.ask({"petal_length": 1.4}).value in expert.classes


@pytest.mark.parametrize("preset", ["paper", "thesis"])
@pytest.mark.parametrize("method", ["bp", "gabp"])
def test_a_huge_rate_diverges_with_one_line(preset, method, cli):
    outcome = cli(f"learn iris --preset {preset} --method {method} --set learning_rate=1e6 --set generations=5")
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert "Training diverged" in outcome.err


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("selection=wheel", "roulette or tournament"),
        ("crosover=0.5", "Did you mean 'crossover'"),
        ("mutation=2", "from 0 up to 1"),
        ("elite=30", "under the population"),
        ("hidden=8,0", "two-thirds"),
        ("input_range=1,0", "a low and a higher"),
        ("target_range=-1,1", "output_activation=identity"),
        ("coding=binary --set crossing=blend", "one-point or uniform"),
        ("rate_rule=rprop --set batch=1", "batch=all"),
        ("rate_rule=adam --set momentum=0.5", "fixed, adaptive or streak"),
    ],
)
def test_an_impossible_setting_is_refused_with_the_legal_ones(given, words, cli):
    outcome = cli(f"learn iris --preset paper --set {given}")
    assert outcome.code == 2
    assert words in outcome.err


def test_a_vast_population_is_refused():
    with pytest.raises(nnes.Error, match="the limit is"):
        nnes.learn("iris", preset="thesis", population=100_000)


def test_the_paper_gives_the_ga_alone_more_generations():
    assert [resolve({"preset": "paper", "method": each}).learner.generations for each in ("ga", "gabp")] == [800, 100]


def test_a_setting_brings_the_choices_that_it_needs():
    settings = in_force(resolve({"bits": 8, "rate_change": 0.1}).learner, "gabp")
    assert {
        "coding": "binary",
        "crossing": "one-point",
        "mutation": 0.001,
        "rate_rule": "streak",
    }.items() <= settings.items()
    assert not {"mutation_spread", "rate_growth", "first_weights"} & settings.keys()


@pytest.mark.parametrize("preset", ["paper", "thesis"])
def test_resolved_settings_resolve_to_themselves(preset):
    settings = resolve({"preset": preset, "hidden": "none"})
    assert resolve(settings.as_dict()) == settings
