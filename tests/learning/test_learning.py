"""From a table to an expert: what is set aside, what is refused, and what the report says."""

import itertools
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.errors import TableError, TrainingError, UsageError


def learn(table, **options):
    return nnes.learn(table, **{"effort": "quick"} | options)


def cases(rows=40, seed=0):
    """Two classes, sorted, that `temp` tells apart most of the time."""
    rng, hot = np.random.default_rng(seed), np.arange(rows) >= rows / 2
    return {"temp": rng.normal(2.5 * hot).round(3), "load": rng.random(rows).round(3), "state": np.where(hot, "B", "A")}


def notes(expert):
    return " ".join(expert.record.notes)


def held_out(expert):
    (score,) = expert.record.held_out.values()
    return score


@pytest.mark.parametrize(("name", "least"), [("iris", 0.94), ("wine", 0.97), ("car", 0.99)])
def test_the_shipped_tables_are_learned_well(name, least):
    assert nnes.evaluate(name, split="row").score["accuracy"] >= least


def test_the_robot_gets_every_pattern_right(datasets):
    table = pl.read_csv(datasets / "robot.csv", infer_schema=False)
    values = nnes.learn("robot").predict(table).values
    assert {name: column.tolist() for name, column in values.items()} == table[:, -4:].to_dict(as_series=False)


def test_ids_names_dates_and_constants_are_set_aside():
    idle = {
        "id": range(1, 41),
        "who": [f"person {chr(65 + row % 26)}{chr(65 + row // 26)}" for row in range(40)],
        "day": [f"2024-0{1 + row // 20}-{1 + row % 20:02}" for row in range(40)],
        "site": ["north"] * 40,
    }
    expert = learn(idle | {"DiagnosisID": [3, 5, 8, 9] * 10} | cases())
    assert list(expert.record.ignored) == list(idle)
    assert [attribute.name for attribute in expert.attributes] == ["DiagnosisID", "temp", "load"]


def test_a_column_that_gives_the_answer_away_is_named():
    table = cases()
    expert = learn({"repair_done": np.char.add("fixed ", table["state"])} | table)
    assert "Is it known beforehand? If not, leave it out with `ignore='repair_done'`" in notes(expert)
    assert "beforehand" not in notes(learn(table))


def test_a_class_with_one_case_is_kept_and_not_tested():
    table = pl.DataFrame(cases(20)).vstack(pl.DataFrame({"temp": [9.0], "load": [4.0], "state": ["C"]}))
    expert = learn(table)
    assert expert.ask({"temp": 9, "load": 4}).value == "C"
    assert "C could not be tested" in notes(expert)


def test_a_rare_class_has_its_recall_reported_and_can_be_weighted(cli):
    rng, fault = np.random.default_rng(0), np.arange(1000) % 50 == 0
    pl.DataFrame({"x": rng.normal(1.3 * fault), "y": np.where(fault, "fault", "fine")}).write_csv("rare.csv")
    plain = cli("learn rare.csv --effort quick")
    assert "rare classes: fault" in plain.out and "always the commonest" in plain.out
    assert "no better" not in plain.err and "--recall fault:0.8" in plain.err
    weighted = cli("learn rare.csv --effort quick --class-weight balanced --json").json
    assert weighted["held_out"]["classes"]["fault"]["recall"] > 0.5


@pytest.mark.parametrize(("origin", "unit"), [(0, 1e-9), (0, 1e20), (1.7e9, 1), (-5, 1e-3)])
@pytest.mark.parametrize("how", [{}, {"preset": "paper"}])
def test_a_number_is_learned_at_any_scale(origin, unit, how):
    table = {"x": origin + unit * np.array([1, 2, 1.1, 2.1] * 5), "y": ["low", "high"] * 10}
    assert learn(table, **how).predict(table).values.tolist() == table["y"]


@pytest.mark.parametrize("cell", [1e300, np.inf])
def test_an_absurd_cell_is_refused_with_its_row(cell):
    table = cases()
    table["load"][6] = cell
    with pytest.raises(TableError, match="row 7"):
        learn(table)


def test_rows_with_no_answer_are_left_out():
    table = cases()
    table["state"][[3, 30]] = ""
    expert = learn(table)
    assert expert.record.rows == 38 and "Left out 2 rows" in notes(expert)


@pytest.mark.parametrize(
    ("table", "cause"), [({"x": [1.5, 2, 3], "y": list("aba")}, "too few"), (cases() | {"state": ["A"] * 40}, "same")]
)
def test_a_table_with_nothing_to_learn_is_refused(table, cause):
    with pytest.raises(TableError, match=cause):
        learn(table)


def test_copies_do_not_pass_for_skill():
    rng = np.random.default_rng(0)
    noise = pl.DataFrame(rng.random((60, 6))).with_columns(y=pl.Series(rng.choice(["a", "b"], 60)))
    score = held_out(learn(pl.concat([noise] * 8)))
    assert score["accuracy"] < 0.7


def test_shuffled_labels_show_no_skill(datasets):
    table = pl.read_csv(datasets / "wine.csv").with_columns(pl.last().shuffle(0))
    expert = learn(table)
    assert not held_out(expert)["skilled"]
    assert "no better" in expert.ask(table[:, :-1].row(0, named=True)).notes[0]


def bits(count):
    return np.array(list(itertools.product([0, 1], repeat=count)))


@pytest.mark.parametrize(
    ("facts", "answers"),
    [
        (bits(2), list("abba")),
        (bits(2), list("aaab")),
        (bits(4), bits(4).sum(axis=1) % 2),
        (np.tile(np.eye(3), (20, 1)), list("abc") * 20),
        (np.random.default_rng(0).integers(2, size=(9, 12)), list("abcdefghi")),
    ],
    ids=["xor", "and", "parity", "three patterns, repeated", "one pattern for each fault"],
)
def test_a_textbook_table_is_learned_by_heart(facts, answers):
    table = {f"x{index}": column for index, column in enumerate(facts.T)} | {"y": answers}
    found = learn(table).predict(table)
    assert found.values.tolist() == list(map(str, answers))
    assert found.confidences.min() > 0.6


def test_divergence_is_reported_and_nothing_is_stored(cli):
    outcome = cli("learn iris --set learning_rate=1e6")
    assert outcome.code == 1 and "Training diverged" in outcome.err
    assert not Path("kb.db").exists()
    with pytest.raises(TrainingError):
        learn(cases(), learning_rate=1e6)


def test_a_misspelt_setting_is_refused_with_the_nearest():
    with pytest.raises(UsageError, match="Did you mean 'effort'"):
        nnes.learn(cases(), efort="quick")


def test_the_seed_decides_the_expert():
    first, again, other = (learn(cases(), seed=seed).network.weights.tobytes() for seed in (1, 1, 2))
    assert first == again != other


def test_a_time_limit_ends_training_that_would_take_days():
    started = time.time()
    expert = nnes.learn("iris", steps=10**7, generations=1000, time_limit=1)
    assert time.time() - started < 60
    assert expert.ask({"petal_length": 1.4, "petal_width": 0.2}).value == "Iris-setosa"


def test_a_forecast_keeps_rising_past_the_record(shipped):
    usual, double = (shipped("flood").ask({"rainfall_mm": rain, "base_level_cm": 3000}) for rain in (298, 596))
    assert double.value > usual.value + 400
    assert "outside the learned range, 55 to 300" in double.notes[0] and not usual.notes


def test_an_interval_covers_nine_new_values_in_ten():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, (2, 4000))
    table = pl.DataFrame({"a": x[0], "b": x[1], "y": np.sin(2 * x[0]) + x[1] ** 2 + rng.normal(0, 0.3, 4000)})
    low, high = learn(table[:1500]).predict(table[1500:]).intervals.T
    assert 0.87 <= np.mean((low <= table["y"][1500:].to_numpy()) & (table["y"][1500:].to_numpy() <= high)) <= 0.93


def test_confidence_matches_accuracy_on_new_cases():
    new = cases(4000, seed=1)
    answers = learn(cases(800)).predict(new)
    assert answers.confidences.mean() == pytest.approx(np.mean(answers.values == new["state"]), abs=0.03)


def test_a_class_and_a_value_are_learned_together():
    table = cases(200)
    table["heat"] = 10 * table["load"] + 3
    answer = learn(table, target=["state", "heat"]).ask({"temp": 4, "load": 0.5})
    assert answer.value == {"state": "B", "heat": pytest.approx(8, abs=0.7)}


def test_an_export_is_not_taken_for_a_recipe(cli):
    assert cli("learn iris --effort quick").code == cli("export iris -o iris.yaml").code == 0
    assert "run: import iris.yaml" in cli("learn iris.yaml").err


def test_one_taught_case_of_a_new_class_is_recognised_among_many_others():
    facts = {"buying": "low", "maint": "low", "doors": "4", "persons": "4", "lug_boot": "big", "safety": "high"}
    taught = nnes.teach(nnes.learn("car"), [facts | {"safety": "superb", "acceptability": "dream"}]).expert
    assert taught.ask(facts | {"safety": "superb"}).value == "dream"
    assert taught.ask(facts).value == "vgood"
