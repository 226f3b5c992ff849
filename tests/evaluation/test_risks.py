"""Rare events: skill, ROC-AUC, the curves, and each class's probability. All the data is made up."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import nnes
from nnes.metrics.ranking import RiskBins, auc
from nnes.model.rounding import SHARED_BY

LINEAR = {"method": "linear"}


def strokes(seed=0, rows=2000):
    """About 5% have the event, and hardly any case makes it the likelier class."""
    rng = np.random.default_rng(seed)
    age, sugar = rng.normal(size=(2, rows))
    event = rng.random(rows) < 1 / (1 + np.exp(3.6 - 1.2 * age - 0.3 * sugar))
    return pl.DataFrame({"age": 50 + 10 * age, "sugar": sugar, "stroke": np.where(event, "yes", "no")})


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(strokes(), effort="quick")


def test_a_rare_event_is_skilled_though_accuracy_gains_nothing(expert):
    score = expert.record.held_out["stroke"]
    assert score["accuracy"] == pytest.approx(score["trivial"]["accuracy"], abs=0.005)
    assert (score["skilled"], score["trivial"]["auc"]) == (True, 0.5)
    assert 0.75 < score["auc"] < 0.87


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_labels_are_not_skilled(seed):
    shuffled = strokes().with_columns(pl.col("stroke").shuffle(seed))
    assert not nnes.learn(shuffled, **LINEAR).record.held_out["stroke"]["skilled"]


@pytest.mark.parametrize("seed", range(20))
def test_auc_and_bins_with_ties(seed):
    rng = np.random.default_rng(seed)
    positive = rng.permutation(np.arange(200) < rng.integers(SHARED_BY, 100))
    probabilities = ((rng.random(200) + positive * rng.random()) / 2).round(seed % 3 + 1)
    assert auc(probabilities, positive) == pytest.approx(roc_auc_score(positive, probabilities))
    bins = RiskBins.of(probabilities, positive)
    assert (bins.cases.sum(), bins.positives.sum()) == (200, positive.sum())
    assert bins.cases.min() >= SHARED_BY
    area = np.trapezoid(np.append(0, bins.recall), np.append(0, bins.false_positive_rate))
    assert area == pytest.approx(auc(probabilities, positive), abs=0.02)


def test_the_auc_of_several_classes_is_their_mean(datasets):
    glass = pl.read_csv(datasets / "glass.csv")
    learned, fresh = nnes.learn(glass[::2], **LINEAR), glass[1::2]
    codes = [learned.classes.index(str(label)) for label in fresh.to_series(-1)]
    expected = roc_auc_score(codes, learned.predict(fresh).probabilities, multi_class="ovr")
    assert nnes.evaluate(learned, fresh).score["auc"] == pytest.approx(expected)


def test_the_commonest_class_stays_the_trivial_guess_under_class_weights(cli):
    table, weights = strokes(), {"class_weight": {"yes": 50}}
    weighted = nnes.learn(table, **weights, **LINEAR)
    guesses = [
        weighted.record.held_out["stroke"]["trivial"],
        nnes.evaluate(weighted, table).score["trivial"],
        nnes.evaluate(table, **weights, **LINEAR).score["trivial"],
        nnes.compare(table, only="linear", **weights).ways["trivial"]["scores"]["stroke"],
    ]
    assert [each["accuracy"] for each in guesses] == pytest.approx([(table["stroke"] == "no").mean()] * 4)
    assert [each["auc"] for each in guesses] == [0.5] * 4


def test_the_report_speaks_of_the_risk_and_of_what_weights_trade(cli):
    strokes().write_csv("strokes.csv")
    plain = cli("learn strokes.csv --method linear")
    assert "times the usual rate" in plain.out
    assert "no better" not in plain.err
    weighted = cli("learn strokes.csv --method linear --class-weight balanced").out
    found = nnes.KnowledgeBase().load("strokes").record.held_out["stroke"]["classes"]["yes"]
    assert f"{found['precision']:.1%} {found['recall']:.1%}" in " ".join(weighted.split())
    for line in ("show strokes", "diff strokes", "evaluate strokes strokes.csv", "compare strokes.csv --only linear"):
        assert "ROC-AUC" in cli(line).out


def test_an_export_without_cases_has_its_curves(cli, expert):
    kb = nnes.KnowledgeBase()
    kb.save("strokes", expert)
    kb.export("strokes", "strokes.yaml")
    kb.import_file("strokes.yaml", name="theirs")
    for kind in ("roc", "precision-recall", "calibration"):
        ours, theirs = (cli(f"plot {name} --only {kind} --json").json["charts"] for name in ("strokes", "theirs"))
        assert ours == theirs != []
    assert cli("plot theirs -o theirs.svg").code == 0
    assert "Calibration of stroke" in Path("theirs.svg").read_text()


def test_an_expert_of_format_1_plots_without_the_curves(cli):
    shutil.copy(Path(__file__).parent.parent / "samples" / "knowledge-1.db", "kb.db")
    outcome = cli("plot sample")
    assert (outcome.code, "fault, held out" in outcome.out, "learn this expert again" in outcome.err) == (0, True, True)
    assert "learn this expert again" in cli("plot sample --only roc").err
    assert cli("show sample").code == 0


def test_predict_adds_a_column_for_each_class(cli, expert):
    nnes.KnowledgeBase().save("strokes", expert)
    table = strokes(1, 50).with_columns(probability_yes=1)
    table.write_csv("new.csv")
    assert cli("predict strokes new.csv --probabilities -o answers.csv").code == 0
    answers = pl.read_csv("answers.csv")
    assert answers.columns[-3:] == ["probability_no", "probability_yes_2", "note"]
    assert answers[:, -3:-1].to_numpy() == pytest.approx(expert.predict(table).probabilities, abs=1e-6)


def test_a_value_has_no_probabilities(cli):
    nnes.KnowledgeBase().save("flood", nnes.learn("flood", **LINEAR))
    assert "--probabilities needs classes" in cli("predict flood any.csv --probabilities -o a.csv").err
    assert not Path("a.csv").exists()
