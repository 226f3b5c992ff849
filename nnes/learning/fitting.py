"""Train the chosen learner beside a linear model, and get held-out answers from both."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.learning.backtest import backtest
from nnes.learning.expertise.effects import monotone_effects
from nnes.learning.preparation import Prepared
from nnes.learning.splits import by_row_number, capped, sampled, strata, without_testing_singletons
from nnes.learning.validation import Validation
from nnes.model.background.fitting import fit_background
from nnes.model.model import Model
from nnes.recipes.settings import Settings
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.linear import train_linear
from nnes.training.published.driver import train_published
from nnes.training.published.settings import Published
from nnes.training.search.driver import train_default
from nnes.training.search.plan import make_plan
from nnes.training.stage import Stage

FOLDS = {"quick": 3, "normal": 5, "thorough": 5}
BACKTEST_FOLDS = 2  # of those, for the search before each block of later cases; all would double the cost
FINAL_SHARE = 0.45  # of the time, for the expert's own network where a backtest follows


@dataclass(frozen=True, eq=False)
class Fit:
    splits: Splits  # those that the held-out answers come from
    trained: Trained
    linear: Trained


def fit(prepared: Prepared, validation: Validation, settings: Settings, run: Run, rng: Generator) -> Fit:
    dataset = prepared.dataset
    splits = _search_splits(dataset, validation, settings, rng)
    if not validation.timeline:
        return _train(dataset, splits, settings, run)
    whole = Stage(run.progress, run.deadline)
    final = _train(dataset, splits, settings, _within(run, whole.part(0, FINAL_SHARE)))

    def learn(earlier: Dataset, cases: Array, stage: Stage) -> list[Model]:
        own = _search_splits(earlier, validation.take(cases), settings, np.random.default_rng(settings.seed))
        if not settings.order_by:
            own = Splits(own.train[-BACKTEST_FOLDS:], own.test[-BACKTEST_FOLDS:])
        earlier = replace(earlier, monotone=monotone_effects(prepared.recipe, earlier.attributes, earlier.targets))
        found = _train(earlier, own, settings, _within(run, stage))
        return [as_model(each, earlier, rng) for each in (found.trained, found.linear)]

    blocks, both = sampled(validation.blocks()), (final.trained, final.linear)
    stage = Stage(lambda _, done: run.progress("Testing on later cases", done), run.deadline).part(FINAL_SHARE, 1)
    outputs = backtest(prepared, blocks, learn, [each.targets for each in both], stage)
    return Fit(blocks, *(replace(each, held_out=own) for each, own in zip(both, outputs, strict=True)))


def as_model(trained: Trained, dataset: Dataset, rng: Generator) -> Model:
    """The network with its background, not yet calibrated."""
    classes = not dataset.targets[0].is_number
    background = fit_background(trained.encoding, dataset.facts, strata(dataset), dataset.individuals, rng, classes)
    return Model(trained.encoding, trained.network, trained.targets, background)


def _search_splits(dataset: Dataset, validation: Validation, settings: Settings, rng: Generator) -> Splits:
    """The splits that guide the search. They never go by time, as folds test every case, and blocks only half."""
    count = FOLDS[settings.effort]
    folds = by_row_number(len(dataset), count) if settings.split == "row" else validation.folds(dataset, count, rng)
    return capped(without_testing_singletons(folds, dataset))


def _train(dataset: Dataset, splits: Splits, settings: Settings, run: Run) -> Fit:
    linear = train_linear(dataset, splits)
    if settings.method == "linear":
        return Fit(splits, linear, linear)
    if isinstance(settings.learner, Published):
        return Fit(splits, train_published(dataset, splits, settings.method, settings.learner, run), linear)
    plan = make_plan(dataset, settings.effort, settings.learner)
    return Fit(splits, train_default(dataset, splits, plan, linear, run), linear)


def _within(run: Run, stage: Stage) -> Run:
    return replace(run, progress=stage.progress, deadline=stage.deadline)
