"""`recall`: find a given share of one class. The tables are made up."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes

QUICK = {"effort": "quick"}


def machines(rows, seed):
    rng = np.random.default_rng(seed)
    heat, noise = rng.normal(size=(2, rows))
    faulty = rng.random(rows) < 1 / (1 + np.exp(2.5 - 1.5 * heat))
    return pl.DataFrame({"heat": heat, "noise": noise, "state": np.where(faulty, "fault", "fine")})


def found(expert, table):
    return (expert.predict(table.filter(state="fault")).values == "fault").mean()


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(machines(1200, 0), recall="fault:0.9", **QUICK)


def test_it_finds_the_share_on_new_cases_and_leaves_probabilities_true(expert):
    plain, table = nnes.learn(machines(1200, 0), **QUICK), machines(5000, 1)
    assert found(plain, table) < 0.5
    assert found(expert, table) == pytest.approx(0.9, abs=0.05)
    assert 0.9 <= expert.record.held_out["state"]["classes"]["fault"]["recall"] < 0.92
    np.testing.assert_array_equal(expert.predict(table).probabilities, plain.predict(table).probabilities)


def test_the_share_holds_when_the_folds_training_is_cut_short():
    assert found(nnes.learn(machines(1200, 0), recall="fault:0.9", steps=40, **QUICK), machines(5000, 1)) > 0.85


def test_a_class_that_is_found_often_enough_is_answered_as_before():
    assert nnes.learn(machines(300, 0), recall={"FINE": "50%"}, **QUICK).targets[0].class_weights == ()


def test_it_survives_teaching_and_export(expert, cli):
    kb = nnes.KnowledgeBase("kb.db")
    kb.save("machines", expert)
    assert (
        cli("export machines -o machines.yaml --with-cases").code == cli("import machines.yaml --name copy").code == 0
    )
    assert kb.load("copy").targets == expert.targets
    assert found(nnes.teach(kb.load("copy"), machines(50, 2)).expert, machines(5000, 1)) > 0.85


def test_evaluate_scores_each_folds_own_answers():
    score = nnes.evaluate(machines(900, 0), recall="fault:0.9", folds=3, **QUICK).score
    assert score["classes"]["fault"]["recall"] == pytest.approx(0.9, abs=0.06)


def test_it_is_a_flag_and_a_recipe_setting(cli):
    machines(200, 0).write_csv("machines.csv")
    Path("recipe.yaml").write_text(
        "name: by-recipe\ntable: machines.csv\nsettings:\n  effort: quick\n  recall: {fault: 0.8}\n"
    )
    for line, name in [("machines.csv --effort quick --recall fault:0.8", "machines"), ("recipe.yaml", "by-recipe")]:
        outcome = cli(f"learn {line}")
        assert outcome.code == 0, outcome.err
        assert nnes.KnowledgeBase("kb.db").load(name).targets[0].recall == ("fault", 0.8)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"recall": "falt:0.9"}, "'falt', which is not a class"),
        ({"recall": "fault:90"}, "such as fault:0.9"),
        ({"recall": "fault:0"}, "such as fault:0.9"),
        ({"recall": "fault"}, "such as fault:0.9"),
        ({"recall": 0.9}, "such as fault:0.9"),
        ({"recall": {"fault": 0.9, "fine": 0.5}}, "one class"),
        ({"recall": "fault:0.9", "class_weight": "balanced"}, "cannot go with"),
        ({"recall": "fault:0.9", "target": "heat"}, "needs classes"),
    ],
)
def test_a_wrong_request_is_refused(settings, message):
    with pytest.raises(nnes.Error, match=message):
        nnes.learn(machines(100, 0), **settings)
