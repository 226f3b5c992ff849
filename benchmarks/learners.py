"""nnes and its peers behind one call: learn from a training frame, and answer a test frame.

Each has its default settings and one thread. A peer is imported when it first runs, so only those in use are needed.
"""

import tempfile
import time
import warnings
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

import nnes
from benchmarks import weka
from benchmarks.tables import is_value

warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")

AUTOGLUON_SECONDS = 15  # more than thorough effort takes on the held-back tables, on average


@dataclass(frozen=True)
class Answered:
    seconds: float  # of CPU, to learn
    values: np.ndarray  # (test rows,)
    labels: list[str] | None = None
    probabilities: np.ndarray | None = None  # (test rows, labels)
    intervals: np.ndarray | None = None  # (test rows, 2)
    claimed_error: float | None = None  # what `learn` printed: an RMSE, or the share answered wrongly
    weights: int | None = None


def with_nnes(training, test, seed=0, **settings):
    started = time.process_time()
    expert = nnes.learn(training, task="value" if is_value(training) else "class", seed=seed, jobs=1, **settings)
    seconds, answers = time.process_time() - started, expert.predict(test)
    score = expert.record.held_out[training.columns[-1]]
    claimed = score["rmse"] if is_value(training) else 1 - score["accuracy"]
    weights = expert.network.shape.size
    return Answered(seconds, answers.values, expert.classes, answers.probabilities, answers.intervals, claimed, weights)


def with_estimator(make, training, test):
    """`make(value, categorical)` gives a scikit-learn estimator for the task and the names of the text columns."""
    cases, queries = _attributes(training), _attributes(test)
    model = make(is_value(training), list(cases.select_dtypes(exclude="number")))
    started = time.process_time()
    model.fit(cases, training.to_series(-1).to_numpy())
    seconds, values = time.process_time() - started, np.ravel(model.predict(queries))
    if is_value(training):
        return Answered(seconds, values)
    return Answered(seconds, values, list(model.classes_), model.predict_proba(queries))


def learn_on_cores(learner, training, cores):
    """Only learn, with nnes, CatBoost or RealMLP. nnes takes every core unasked, unless `cores` is 1."""
    if learner == "nnes":
        return nnes.learn(training, task="value" if is_value(training) else "class", jobs=1 if cores == 1 else None)
    cases, make = _attributes(training), {"catboost": catboost, "realmlp": realmlp}[learner]
    model = make(is_value(training), list(cases.select_dtypes(exclude="number")), cores)
    return model.fit(cases, training.to_series(-1).to_numpy())


def _attributes(frame):
    """A pandas frame of floats and text. Columns are named by position, since LightGBM refuses some characters."""
    columns = [column.cast(pl.Float64 if column.dtype.is_numeric() else pl.String) for column in frame[:, :-1]]
    return pl.DataFrame({f"x{index}": column for index, column in enumerate(columns)}).to_pandas()


def with_weka(name, training, test):
    trial = weka.trial(name, training, test)
    return Answered(trial.fit_seconds, trial.predictions, trial.labels, trial.probabilities)


def with_autogluon(preset, training, test):
    """AutoGluon takes the table as it is. It is told the loss that is measured, and stops at its time limit."""
    from autogluon.tabular import TabularPredictor

    value, cases = is_value(training), _attributes(training).assign(target=training.to_series(-1).to_numpy())
    task = {"problem_type": "regression", "eval_metric": "rmse"} if value else {"eval_metric": "log_loss"}
    with tempfile.TemporaryDirectory() as folder:
        model, started = TabularPredictor("target", path=f"{folder}/models", verbosity=0, **task), time.perf_counter()
        model.fit(cases, presets=preset, time_limit=AUTOGLUON_SECONDS, num_cpus=1, dynamic_stacking=False)
        seconds, values = time.perf_counter() - started, model.predict(_attributes(test)).to_numpy()
        if value:
            return Answered(seconds, values)
        chances = model.predict_proba(_attributes(test))
        return Answered(seconds, values, list(chances.columns), chances.to_numpy())


def lightgbm(value, categorical):
    """LightGBM splits on categories and gaps itself."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    model = (LGBMRegressor if value else LGBMClassifier)(random_state=0, n_jobs=1, verbose=-1)
    return _after(lambda cases: cases.astype(dict.fromkeys(categorical, "category")), model)


def catboost(value, categorical, cores=1):
    """CatBoost takes categories and numeric gaps as they are. A gap among categories must be one more category."""
    from catboost import CatBoostClassifier, CatBoostRegressor

    kind = CatBoostRegressor if value else CatBoostClassifier
    model = kind(cat_features=categorical, random_seed=0, thread_count=cores, verbose=False, allow_writing_files=False)
    return _after(partial(_gaps_as_category, categorical), model)


def forest(value, categorical):
    """The forest takes numeric gaps as they are. It cannot split on categories, so those are one-hot."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    model = (RandomForestRegressor if value else RandomForestClassifier)(random_state=0)
    return _after_one_hot(categorical, "passthrough", model)


def mlp(value, categorical):
    """The usual preparation for a network: mean imputation, standard scaling and one-hot categories."""
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.impute import SimpleImputer
    from sklearn.neural_network import MLPClassifier, MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    regressor = TransformedTargetRegressor(MLPRegressor(random_state=0), transformer=StandardScaler())
    model = regressor if value else MLPClassifier(random_state=0)
    return _after_one_hot(categorical, make_pipeline(SimpleImputer(), StandardScaler()), model)


def realmlp(value, categorical, cores=1):
    """RealMLP scales numbers and embeds categories itself. It refuses a numeric gap, which gets the mean and a flag."""
    from pytabkit import RealMLP_TD_Classifier, RealMLP_TD_Regressor
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline

    numbers = SimpleImputer(add_indicator=True), make_column_selector(dtype_include="number")
    filling = make_column_transformer(numbers, remainder="passthrough").set_output(transform="pandas")
    model = (RealMLP_TD_Regressor if value else RealMLP_TD_Classifier)(random_state=0, n_threads=cores, device="cpu")
    return _after(partial(_gaps_as_category, categorical), make_pipeline(filling, model))


def _gaps_as_category(categorical, cases):
    return cases.fillna(dict.fromkeys(categorical, "(gap)")).astype(dict.fromkeys(categorical, "category"))


def _after(prepare, model):
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    return make_pipeline(FunctionTransformer(prepare), model)


def _after_one_hot(categorical, for_numbers, model):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder

    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False), categorical
    return make_pipeline(make_column_transformer(one_hot, remainder=for_numbers), model)


OURS = {
    "nnes": with_nnes,
    "nnes-quick": partial(with_nnes, effort="quick"),
    "nnes-thorough": partial(with_nnes, effort="thorough"),
    "nnes-random-search": partial(with_nnes, search="random", generations=5),  # the most that the GA runs
    "nnes-bp-alone": partial(with_nnes, search="none"),
}
PEERS = {
    "catboost": partial(with_estimator, catboost),
    "realmlp": partial(with_estimator, realmlp),
    "autogluon": partial(with_autogluon, "medium_quality"),  # its default, which tries every kind of model
    "autogluon-best": partial(with_autogluon, "best_quality"),  # bagged, so it tries fewer in the same time
    "lightgbm": partial(with_estimator, lightgbm),
    "sklearn-forest": partial(with_estimator, forest),
    "sklearn-mlp": partial(with_estimator, mlp),
    **{f"weka-{name}": partial(with_weka, name) for name in weka.CLASSIFIERS},
}
