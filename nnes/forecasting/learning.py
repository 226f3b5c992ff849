"""Knowledge acquisition for a series: a history becomes a forecaster."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from nnes.arrays import spaced
from nnes.errors import TableError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.forecasting.backtest import BLOCKS, Backtest, backtest, block_starts, calibrated
from nnes.forecasting.cases import LaggedCases, lagged_cases
from nnes.forecasting.choice import Extent, attributes_for, choose_lags, warm_up, wording_for
from nnes.forecasting.clocks import found_seasons, natural_seasons
from nnes.forecasting.detection import FEWEST_READINGS, is_series
from nnes.forecasting.networks import Correction, learn_correction
from nnes.forecasting.regression import with_regressions, with_volatility
from nnes.forecasting.scores import backtest_score
from nnes.forecasting.source import Source, gap_notes, read_source
from nnes.learning.acquire import acquire
from nnes.learning.bounds import with_bounds
from nnes.learning.datasets import build_dataset
from nnes.learning.held_out import MOST_PAIRS
from nnes.learning.splits import strata
from nnes.metrics.scores import Score
from nnes.model.background.distribution import Background
from nnes.model.background.fitting import fit_background
from nnes.model.columns import LARGEST
from nnes.model.record import CasesInMemory, Record
from nnes.model.rounding import centre_and_scale
from nnes.model.series.lags import Lagger, Track
from nnes.model.series.readings import ROOM
from nnes.model.series.series import Series
from nnes.model.targets import Target
from nnes.progress import Progress, silent
from nnes.recipes.recipe import Recipe
from nnes.recipes.settings import Settings, as_given, resolve
from nnes.tables.table import Table
from nnes.threads import one_thread
from nnes.training.dataset import Dataset, Run
from nnes.training.stage import Stage

FEWEST_SEASONS = 2.5  # in a typical series, for a season to be used
MOST_SUMMARISED = 2000  # cases, for the background
FEW_TESTED = 20


def acquire_any(table: Table, recipe: Recipe, progress: Progress = silent, executor: Executor | None = None) -> Expert:
    """A forecaster if the table is a series, and otherwise an expert on its cases."""
    if not is_series(table, recipe):
        return acquire(table, recipe, progress, executor)
    progress("Reading the series", 0)
    return learn_forecaster(read_source(table, recipe), progress, executor)


@dataclass(frozen=True, eq=False)
class Fitted:
    series: Series
    target: Target
    dataset: Dataset  # the lagged cases
    correction: Correction
    test: Backtest


def learn_forecaster(source: Source, progress: Progress = silent, executor: Executor | None = None) -> Forecaster:
    started, settings = time.time(), resolve(source.recipe.settings)
    with one_thread():
        fitted = fit(source, settings, progress, executor)
        background = _background(fitted, settings.seed)
    series, target, correction, test = fitted.series, fitted.target, fitted.correction, fitted.test
    furthest = np.flatnonzero(test.cases.start == series.horizon)
    pairs = np.stack([test.cases.truth, test.values])[:, furthest[spaced(len(furthest), MOST_PAIRS)]]
    by_name = {column.name: column for column in source.columns}
    table = source.history.as_table(series, [by_name[name] for name in series.columns], source.header.names)
    return Forecaster(
        encoding=correction.encoding,
        network=correction.network,
        targets=(target,),
        background=background,
        record=_record(source, settings, fitted, time.time() - started),
        wording=wording_for(series, fitted.dataset.attributes, source.recipe.wording),
        about=source.recipe.about,
        cases=CasesInMemory(table, {target.name: pairs}),
        name=source.recipe.name,
        series=series,
    )


def fit(
    source: Source, settings: Settings, progress: Progress, executor: Executor | None, blocks: int = BLOCKS
) -> Fitted:
    run = Run(settings.seed, time.time() + (settings.time_limit or np.inf), progress, executor)
    series, cases, dataset = _lagged(source, settings)
    if not len(starts := block_starts(series, cases, blocks)):
        raise _too_short(source)
    attributes, (target,) = dataset.attributes, dataset.targets
    whole = Stage(run.progress, run.deadline)
    testing = Stage(lambda _, done: run.progress("Testing on later readings", done), run.deadline).part(0, 0.45)
    test = backtest(series, attributes, target, cases, starts, settings, _within(run, testing))
    series = with_regressions(with_volatility(series, attributes, cases), attributes, cases)
    correction = learn_correction(series, attributes, cases, settings, _within(run, whole.part(0.45, 1)))
    return Fitted(*calibrated(correction.applied(series), target, test), dataset, correction, test)


def _background(fitted: Fitted, seed: int) -> Background:
    """It finds no case far from the learned ones, since a series that moves on would always be."""
    sample = fitted.dataset.take(spaced(len(fitted.dataset), MOST_SUMMARISED))
    encoding, rng = fitted.correction.encoding, np.random.default_rng(seed)
    found = fit_background(encoding, sample.facts, strata(sample), sample.individuals, rng)
    return Background(encoding.attributes, {**found.arrays, "reach": np.array([LARGEST])})


def _within(run: Run, stage: Stage) -> Run:
    return replace(run, progress=stage.progress, deadline=stage.deadline)


def _lagged(source: Source, settings: Settings) -> tuple[Series, LaggedCases, Dataset]:
    """The series with its lags, its cases, and the same as a dataset, whose columns have their ranges and bounds."""
    series, extent = _with_seasons(source)
    series = replace(series, lags=choose_lags(series, source.columns, source.history.cells, extent))
    lagger = Lagger(series, source.columns, source.history)
    cases = lagged_cases(lagger, warm_up(series, extent), np.random.default_rng(settings.seed))
    if not np.any(cases.start == series.horizon):
        raise _too_short(source)
    typed = [*zip(attributes_for(series, source.columns), cases.facts, strict=True), (source.columns[0], cases.truth)]
    dataset = with_bounds(build_dataset(typed, cases.keys))
    centre, scale = centre_and_scale(cases.truth)
    return series, cases, replace(dataset, targets=(replace(dataset.targets[0], centre=centre, scale=scale),))


def _with_seasons(source: Source) -> tuple[Series, Extent]:
    """The choices that depend on the values look only at the first half, which no test reaches."""
    series, history = source.series, source.history.take(source.history.solved)
    codes = history.keys // ROOM
    lengths = np.bincount(codes, minlength=1)
    steps = int(np.median(lengths[codes])) if len(codes) else 0
    if steps < FEWEST_READINGS:
        raise _too_short(source)
    longest = history.take(codes == lengths.argmax())
    keys, values = longest.keys[: len(longest.keys) // 2], longest.cells[0, : len(longest.keys) // 2]
    found = natural_seasons(series.clock) or found_seasons(values)
    seasons = [season for season in dict.fromkeys(found) if FEWEST_SEASONS * season <= steps - series.horizon]
    season, track = seasons[0] if seasons else 1, Track(keys, values)
    last, seasonal = (abs(values - track.at(keys - lag, keys))[season:].sum() for lag in (1, season))
    return replace(series, season=season, stride=season if seasonal < last else 1), Extent(steps, seasons)


def _too_short(source: Source) -> TableError:
    series, readings = source.series, int(source.history.solved.sum())
    remedy = "Give a longer record" + ", or a smaller `horizon=`" * (series.horizon > 1)
    return TableError(
        f"{source.header.origin} has too few readings of {series.target} to learn and test a forecast "
        f"{series.clock.span(series.horizon)} ahead: {readings:,}. A series needs at least "
        f"{FEWEST_READINGS + 2 * (series.horizon - 1)}, mostly unbroken. {remedy}."
    )


def _record(source: Source, settings: Settings, fitted: Fitted, took: float) -> Record:
    series, trained = fitted.series, fitted.correction.trained
    score = backtest_score(series, fitted.target, fitted.test)
    # The network reads readings relative to the latest, so its conditions would mislead in the user's units.
    work = {**trained.work, "clear_conjunctions": []} if trained else {}
    return Record(
        origin=source.header.origin,
        rows=len(source.history.keys),
        columns=source.header.names,
        headerless=source.header.headerless,
        ignored=source.ignored,
        given=as_given(source.recipe.settings),
        settings=settings.as_dict() | (trained.settings if trained else {}) | {"horizon": series.horizon},
        held_out={series.target: score},
        work={**work, "seconds": took},
        curves=trained.curves if trained else {},
        notes=tuple(dict.fromkeys([*source.notes, *gap_notes(series, source.history), *score_notes(series, score)])),
        validation={"by": "time", "column": series.time},
    )


def score_notes(series: Series, score: Score) -> Iterator[str]:
    for key in ("same_as_last", "same_as_last_season"):
        if score[key] and score[key]["mae"] <= score["mae"]:
            ahead = series.clock.span(series.horizon)
            yield f'On later readings, {ahead} ahead, the forecasts were no better than "{key.replace("_", " ")}".'
    if score["cases"] < FEW_TESTED:
        yield f"Only {score['cases']} later readings could be tested, so the scores and the intervals are rough."
