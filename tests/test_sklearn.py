"""The estimators, under scikit-learn's own checks and tools."""

import numpy as np
import pandas as pd
import polars as pl
import pumps
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import nnes
from nnes.sklearn import GABPClassifier, GABPRegressor

CHEAP = {"effort": "quick", "steps": 30, "population": 2, "generations": 1, "members": 1}


@parametrize_with_checks([GABPClassifier(**CHEAP), GABPRegressor(**CHEAP)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [GABPClassifier, GABPRegressor])
def test_feature_names_are_checked(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind(**CHEAP))


def test_a_grid_search_over_a_pipeline(datasets):
    iris = pd.read_csv(datasets / "iris.csv")
    pipeline = make_pipeline(StandardScaler(), GABPClassifier(**CHEAP))
    search = GridSearchCV(pipeline, {"gabpclassifier__hidden": [(4,), (8, 4)]}, cv=2, error_score="raise")
    search.fit(iris.iloc[:, :-1], iris["species"])
    assert search.best_score_ > 0.85
    assert search.best_estimator_[-1].expert_.network.shape.hidden == search.best_params_["gabpclassifier__hidden"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_with_text_and_gaps_gives_the_expert_that_learn_gives(frame):
    log, later = pumps.log(), pumps.log(seed=1)
    later["noise"][:2], later["heat"][2] = ["never heard", None], None
    attributes = ["ticket", "heat", "noise", "oil", "remark"]
    fitted = GABPClassifier(**CHEAP).fit(frame(log)[attributes], frame(log)["fault"])
    answers = nnes.learn(log, **CHEAP).predict(later)
    assert fitted.predict(frame(later)[attributes]).tolist() == answers.values.tolist()
    np.testing.assert_allclose(fitted.predict_proba(frame(later)[attributes]), answers.probabilities, atol=1e-5)
    assert (fitted.expert_.targets[0].name, list(fitted.expert_.record.ignored)) == ("fault", ["ticket"])


@pytest.mark.parametrize(
    "classes",
    [np.int8([10, -1, 2]), [True, False], [2.0, 1.0], ["yes", "Yes", "no"], ["", "?", "NA"], ["1", "01", "1.0"]],
    ids=str,
)
def test_labels_come_back_as_they_went_in(classes):
    codes = np.arange(60) % len(classes)
    cases, labels = np.random.default_rng(0).normal(np.eye(len(classes))[codes], 0.05), np.array(classes)[codes]
    fitted = GABPClassifier(**CHEAP).fit(cases, labels)
    np.testing.assert_array_equal(fitted.predict(cases), labels, strict=True)
    np.testing.assert_array_equal(fitted.classes_[fitted.predict_proba(cases).argmax(axis=1)], labels)


def test_a_few_whole_numbers_are_still_values_and_may_share_an_attributes_name():
    cases = pd.DataFrame({"target": np.linspace(0, 3, 40)})
    fitted = GABPRegressor(**CHEAP).fit(cases, cases["target"].round())
    assert fitted.expert_.targets[0].task == "value"
    assert fitted.score(cases, cases["target"].round()) > 0.8


def test_the_published_methods_settings_are_keywords_too():
    cases = np.linspace(0, 1, 20)[:, None]
    fitted = GABPRegressor(preset="thesis", hidden=3, generations=2, epochs=2).fit(cases, cases[:, 0] ** 2)
    assert str(fitted.expert_.network.shape) == "1-3-1"
    with pytest.raises(ValueError, match="effort cannot be 'huge'"):
        GABPRegressor(effort="huge").fit(cases, cases[:, 0])
