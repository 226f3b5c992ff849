"""Cross-validation, and an expert scored on a table."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

import nnes
from nnes.evaluation.folds import Folding, plan_folds

LINEAR = {"method": "linear"}


@pytest.fixture
def iris(datasets):
    return pl.read_csv(datasets / "iris.csv")


@pytest.fixture(scope="module")
def sepals(datasets):
    """An expert that makes some mistakes, learned from the even rows."""
    return nnes.learn(pl.read_csv(datasets / "iris.csv")[::2], ignore=["petal_length", "petal_width"], **LINEAR)


def test_folds_by_row_number_match_scikit_learn(datasets):
    table = pl.read_csv(datasets / "concrete.csv", infer_schema_length=None).to_numpy()
    facts, truth = table[:, :-1], table[:, -1]
    expected = cross_val_predict(LinearRegression(), facts, truth, cv=PredefinedSplit(np.arange(len(table)) % 4))
    score = nnes.evaluate(datasets / "concrete.csv", folds=4, split="row", **LINEAR).score
    assert score["rmse"] == pytest.approx(metrics.root_mean_squared_error(truth, expected), rel=1e-3)
    assert score["mae"] == pytest.approx(metrics.mean_absolute_error(truth, expected), rel=1e-3)
    assert score["r2"] == pytest.approx(metrics.r2_score(truth, expected), rel=1e-3)
    assert score["trivial"]["r2"] < 0 < score["linear"]["r2"]
    assert 0.85 < score["coverage"] < 0.95


def test_each_fold_is_what_learning_from_its_rows_gives(iris):
    settings = {"preset": "paper", "generations": 10, "epochs": 50}
    by_hand = [nnes.evaluate(nnes.learn(iris[1 - fold :: 2], **settings), iris[fold::2]).score for fold in (0, 1)]
    folds = nnes.evaluate(iris, folds=2, split="row", **settings).folds
    assert [fold["species"]["log_loss"] for fold in folds] == pytest.approx([score["log_loss"] for score in by_hand])


def test_leave_one_out_on_the_floods(cli):
    result = cli("evaluate flood --method linear --folds loo --json").json
    assert (len(result["folds"]), round(result["score"]["rmse"])) == (18, 84)


def test_default_folds_are_stratified():
    plan = plan_folds("wine", Folding(), {})
    counts = np.array([np.bincount(plan.prepared.dataset.truth[0, test].astype(int)) for _, test in plan.splits])
    assert np.ptp(counts, axis=0).max() <= 1


@pytest.fixture
def machines():
    """Each machine has its own reading and a fault chosen at random, so only its other rows can give it away."""
    rng, machine = np.random.default_rng(0), np.arange(240) % 40
    return {
        "machine": [f"m{each}" for each in machine],
        "site": [f"s{each}" for each in machine],
        "day": np.arange(240)[::-1] // 3,
        "noise": rng.normal(size=240),
        "fault": rng.permutation(["yes", "no"] * 20)[machine],
    }


def test_groups_stay_together_even_when_set_aside(machines):
    mixed = nnes.evaluate(machines, ignore="machine", **LINEAR).score["accuracy"]
    grouped = nnes.evaluate(machines, ignore="machine", group="machine", **LINEAR).score["accuracy"]
    assert grouped < 0.7 < 0.9 < mixed


def test_ordered_folds_test_only_later_rows(machines):
    plan = plan_folds(machines, Folding(), {"order_by": "day"})
    assert all(machines["day"][train].max() < machines["day"][test].min() for train, test in plan.splits)
    assert nnes.evaluate(machines, order_by="day", **LINEAR).score["cases"] == 120


def test_two_groups_leave_one_in_each_fold(iris):
    sites = iris.with_columns(site=pl.Series(["north", "south"] * 75))
    result = nnes.evaluate(sites, target="species", group="site", **LINEAR)
    assert (len(result.folds), result.score["accuracy"] > 0.9) == (2, True)


def test_a_fold_may_lack_a_class_a_value_and_any_variety(iris):
    odd = iris.with_columns(
        rare=pl.Series([1.0] + [0.0] * 149), soil=pl.Series(["peat"] + ["clay", "sand"] * 74 + [None])
    )
    odd[7, "species"] = "Hybrid"
    result = nnes.evaluate(odd, target="species", class_weight={"hybrid": 2}, **LINEAR)
    assert result.score["cases"] == 150
    assert result.score["classes"]["Hybrid"]["recall"] == 0
    assert result.score["classes"]["Iris-setosa"]["recall"] > 0.95
    assert any("no training case of Hybrid" in note for note in result.notes)


def test_a_fold_with_one_class_makes_the_trivial_guess():
    result = nnes.evaluate({"x": np.arange(20) / 7, "y": ["a"] * 19 + ["b"]}, **LINEAR)
    assert result.score["confusion"] == [[19, 0], [1, 0]]
    assert any("1 of 5 folds could only make the trivial guess" in note for note in result.notes)


def test_class_weights_move_the_answers(datasets):
    plain, weighted = (
        nnes.evaluate(datasets / "diabetes.csv", class_weight=weight, **LINEAR).score for weight in (None, "balanced")
    )
    rarer = min(plain["classes"], key=lambda label: plain["classes"][label]["cases"])
    assert weighted["classes"][rarer]["recall"] > plain["classes"][rarer]["recall"] + 0.05


def test_an_experts_score_matches_scikit_learn(sepals, iris):
    test, answers = iris[1::2], sepals.predict(iris[1::2])
    score, truth = nnes.evaluate(sepals, test).score, test["species"].to_numpy()
    precision, recall, *_ = metrics.precision_recall_fscore_support(truth, answers.values)
    assert score["confusion"] == metrics.confusion_matrix(truth, answers.values).tolist()
    assert score["accuracy"] == metrics.accuracy_score(truth, answers.values) < 1
    assert score["log_loss"] == pytest.approx(metrics.log_loss(truth, answers.probabilities), rel=1e-4)
    assert [each["precision"] for each in score["classes"].values()] == pytest.approx(precision)
    assert [each["recall"] for each in score["classes"].values()] == pytest.approx(recall)
    assert score["linear"]["log_loss"] == pytest.approx(score["log_loss"], rel=1e-4)  # from the same cases


def test_learned_rows_are_pointed_out(sepals, iris):
    assert "75 of these 75 rows are cases that the expert learned from" in nnes.evaluate(sepals, iris[::2]).notes[0]
    assert not nnes.evaluate(sepals, iris.with_columns(pl.col("sepal_width") + 0.01)).notes


def test_new_classes_are_mistakes_and_blank_targets_are_left_out(sepals, iris):
    iris[0, "species"], iris[1, "species"] = "Hybrid", None
    result = nnes.evaluate(sepals, iris)
    assert (result.score["cases"], result.score["classes"]["Hybrid"]["recall"]) == (149, 0)
    assert "never learned Hybrid" in result.notes[0]
    assert "Left out 1 of 150" in result.notes[1]


def test_without_its_cases_an_expert_has_no_linear_rival(sepals, iris):
    result = nnes.evaluate(replace(sepals, cases=None), iris)
    assert (result.score["linear"], result.score["trivial"]["accuracy"]) == (None, pytest.approx(1 / 3))


def test_the_screens(cli, datasets):
    cli("learn iris --method linear")
    for line in (f"evaluate iris {datasets / 'iris.csv'}", "evaluate iris --method linear"):
        out = cli(line).out
        assert all(words in out for words in ("log loss", "precision", "a linear model", "always the commonest"))
        assert ["Iris-setosa", "50", ".", "."] in [row.split() for row in out.splitlines()]
    assert "R²" in cli("evaluate flood --method linear").out


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("iris --folds 1", 2, "from 2"),
        ("car --folds loo", 2, "--folds 10"),
        ("iris --split row --group sepal_width", 2, "--split row"),
        ("iris --group nothing", 2, "no column 'nothing'"),
        ("iris --missing-ok", 2, "stored expert"),
        ("mine", 2, "evaluate mine TABLE"),
        ("mine unsolved.csv --preset paper", 2, "scored as it is"),
        ("mine unsolved.csv", 1, "use predict"),
        ("iris --method bp --set learning_rate=1e6", 1, "diverged"),
    ],
)
def test_refusals(line, code, words, cli, iris):
    iris.drop("species").write_csv("unsolved.csv")
    cli("learn iris --method linear --name mine")
    outcome = cli(f"evaluate {line}")
    assert outcome.code == code
    assert words in outcome.err
