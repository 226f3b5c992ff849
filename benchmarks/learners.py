"""nnes and its peers behind one call: learn from a training frame, and answer a test frame."""

import time
import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import nnes
from benchmarks import weka

warnings.simplefilter("ignore", ConvergenceWarning)
warnings.filterwarnings("ignore", "X does not have valid feature names")


@dataclass(frozen=True)
class Answered:
    seconds: float  # to learn, preparing the data included
    values: np.ndarray
    labels: list[str] | None = None
    probabilities: np.ndarray | None = None
    expert: nnes.Expert | None = None
    intervals: np.ndarray | None = None


def is_value(frame):
    return frame.dtypes[-1].is_numeric()


def pipeline(model):
    """The peers' usual preparation: mean imputation, standard scaling and one-hot categories."""
    numbers = make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")
    categories = (
        OneHotEncoder(handle_unknown="ignore", sparse_output=False),
        make_column_selector(dtype_exclude="number"),
    )
    return make_pipeline(make_column_transformer(numbers, categories), model)


def with_nnes(training, test, seed=0, **settings):
    started = time.perf_counter()
    expert = nnes.learn(training, task="value" if is_value(training) else "class", seed=seed, **settings)
    seconds, answers = time.perf_counter() - started, expert.predict(test)
    return Answered(seconds, answers.values, expert.classes, answers.probabilities, expert, answers.intervals)


def with_sklearn(classifier, regressor, training, test):
    cases, queries = training.to_pandas(), test.to_pandas().iloc[:, :-1]
    started = time.perf_counter()
    model = pipeline((regressor if is_value(training) else classifier)(random_state=0))
    model.fit(cases.iloc[:, :-1], cases.iloc[:, -1].to_numpy())
    seconds = time.perf_counter() - started
    if is_value(training):
        return Answered(seconds, model.predict(queries))
    return Answered(seconds, model.predict(queries), list(model.classes_), model.predict_proba(queries))


def with_weka(name, training, test):
    trial = weka.trial(name, training, test)
    return Answered(trial.fit_seconds, trial.predictions, trial.labels, trial.probabilities)


def _scaled_mlp(random_state):
    return TransformedTargetRegressor(MLPRegressor(random_state=random_state), transformer=StandardScaler())


OURS = {
    "nnes": with_nnes,
    "nnes-quick": partial(with_nnes, effort="quick"),
    "nnes-thorough": partial(with_nnes, effort="thorough"),
    "nnes-random-search": partial(with_nnes, search="random"),
    "nnes-bp-alone": partial(with_nnes, search="none"),
}
PEERS = {
    "lightgbm": partial(
        with_sklearn, *(partial(kind, n_jobs=1, verbose=-1) for kind in (LGBMClassifier, LGBMRegressor))
    ),
    "sklearn-forest": partial(with_sklearn, RandomForestClassifier, RandomForestRegressor),
    "sklearn-mlp": partial(with_sklearn, MLPClassifier, _scaled_mlp),
    **{f"weka-{name}": partial(with_weka, name) for name in weka.CLASSIFIERS},
}
