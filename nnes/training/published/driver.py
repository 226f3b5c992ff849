"""BP alone, the GA alone, and GA-BP, in which a short GA run hands its best individuals to BP."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.errors import TrainingError, UsageError
from nnes.model.network import Network, Shape
from nnes.training.dataset import Dataset, Run, Splits, Trained, refuse_divergence
from nnes.training.examples import held_out_outputs
from nnes.training.published.backpropagation import Backpropagation, Gradients
from nnes.training.published.coding import coding_for
from nnes.training.published.genetic import Evolution, evolve
from nnes.training.published.patterns import Patterns, default_goal, patterns_of, scaled_encoding, scaled_target
from nnes.training.published.settings import Published
from nnes.training.stage import Stage

GA_SHARE = 0.4  # of GA-BP's progress bar and time limit
MOST_NUMBERS = 250_000_000  # inputs and outputs over all the cases: a gigabyte
MOST_GENES = 50_000_000  # in one generation


@dataclass(frozen=True, eq=False)
class Fit:
    """One network, trained."""

    weights: Array  # (size,)
    error: float
    curves: dict[str, Array]
    generations: int = 0
    epochs: int = 0  # summed over the individuals that BP trained


@dataclass(frozen=True, eq=False)
class Trainer:
    shape: Shape
    patterns: Patterns
    method: str
    settings: Published
    rng: Generator

    def fit(self, seen: Array, stage: Stage) -> list[Fit]:
        """A network for each row of `seen` (networks, cases), trained on the cases marked there."""
        if self.method == "bp":
            return self._descend(np.stack([self._first_weights() for _ in seen]), seen, stage)
        share = (1 if self.method == "ga" else GA_SHARE) / len(seen)
        runs = [self._evolve(cases, stage.part(n * share, (n + 1) * share)) for n, cases in enumerate(seen)]
        if self.method == "ga":
            return [Fit(run.best.astype(np.float32), run.cost, run.curves, run.generations) for run in runs]
        handed = max(1, round(self.settings.hand_over * self.settings.population))
        fits = self._descend(np.stack([run.ranked[:handed] for run in runs]), seen, stage.part(GA_SHARE, 1))
        return [
            replace(fit, curves=run.curves | fit.curves, generations=run.generations)
            for run, fit in zip(runs, fits, strict=True)
        ]

    def _evolve(self, seen: Array, stage: Stage) -> Evolution:
        settings, limit = self.settings, self.settings.weight_limit
        patterns = self.patterns if seen.all() else self.patterns.take(np.flatnonzero(seen))
        first = self._first_population()
        errors_of, coding = patterns.error_function(self.shape, len(first)), coding_for(settings, -limit, limit)
        return evolve(errors_of, first, coding, settings, self.rng, settings.error_goal or 0, stage)

    def _descend(self, starts: Array, seen: Array, stage: Stage) -> list[Fit]:
        """BP from all of `starts` (networks, candidates, size). Of a network's candidates, the least error wins."""
        network = Network(self.shape, starts.reshape(-1, self.shape.size).astype(np.float32))
        gradients = Gradients(network, self.patterns, seen.repeat(starts.shape[1], axis=0))
        bp, fits = Backpropagation(gradients, self.settings, self.rng), []
        bp.run(stage)
        for candidates in np.arange(len(network.weights)).reshape(len(starts), -1):
            winner = candidates[bp.least[candidates].argmin()]
            refuse_divergence(bp.best[winner])
            curve, epochs = bp.curve(winner), int(bp.epochs[candidates].sum())
            fits.append(Fit(bp.best[winner], float(curve.min()), {"bp_error": curve}, epochs=epochs))
        return fits

    def _first_population(self) -> Array:
        limit, size = self.settings.weight_limit, (self.settings.population, self.shape.size)
        if self.settings.first_population == "laplace":
            return laplace_within(limit, size, self.rng)
        return min(limit, 1) * self.rng.uniform(-1, 1, size)

    def _first_weights(self) -> Array:
        weights = self.rng.uniform(-1, 1, (1, self.shape.size))
        if self.settings.first_weights == "narrow":
            layer = self.shape.split(weights)[0]
            layer /= layer.size
        return weights


def laplace_within(limit: float, size: tuple[int, int], rng: Generator) -> Array:
    """Weights with a density proportional to exp(-|w|), between -limit and limit."""
    even = rng.uniform(-1, 1, size)
    return np.copysign(np.log1p(abs(even) * np.expm1(-limit)), even)


def train_published(dataset: Dataset, splits: Splits, method: str, settings: Published, run: Run) -> Trained:
    """Train the expert's network on all the cases, then one for each split, to see how it fares on new ones."""
    if dataset.monotone:
        raise UsageError("The published methods cannot keep to `raises` or `lowers`. Use the default learner.")
    encoding = scaled_encoding(dataset, settings)
    targets = tuple(scaled_target(target, settings) for target in dataset.targets)
    shape = _shape(encoding.size, sum(target.width for target in targets), len(dataset), settings)
    patterns = patterns_of(dataset, encoding, targets, settings)
    if settings.error_goal is None:
        settings = replace(settings, error_goal=default_goal(patterns, targets))
    if settings.generations_per_weight:
        settings = replace(settings, generations=max(1, round(settings.generations_per_weight * shape.size)))
    trainer = Trainer(shape, patterns, method, settings, np.random.default_rng(run.seed))
    whole, share = Stage(run.progress, run.deadline), 1 / (1 + len(splits))
    with np.errstate(all="ignore"):  # divergence has an error of its own
        stage, started = whole.part(0, share, "Training"), time.perf_counter()
        (final,) = trainer.fit(np.ones((1, len(dataset)), bool), stage)
        work = _work(final, settings, time.perf_counter() - started)
        if stage.is_late():  # out of time: the tested networks must not train for longer than the expert's did
            epochs = len(final.curves.get("bp_error", [0])) - 1
            trainer = replace(trainer, settings=replace(settings, generations=final.generations, epochs=epochs))
        tested = trainer.fit(splits.train, whole.part(share, 1, "Training again, to test on held-out cases"))
    members = Network(shape, np.stack([fit.weights for fit in tested]))
    held_out = held_out_outputs(members, splits, lambda cases: patterns.inputs[:, cases])
    return Trained(encoding, targets, Network(shape, final.weights[None].copy()), held_out, final.curves, work)


def _shape(inputs: int, outputs: int, cases: int, settings: Published) -> Shape:
    hidden = settings.hidden_sizes(inputs, outputs, cases)
    shape = Shape(inputs, hidden, outputs, settings.activation, settings.output_activation)
    if cases * (inputs + outputs) > MOST_NUMBERS:
        raise TrainingError(
            f"{cases:,} cases for a {shape} network are over the published methods' limit of {MOST_NUMBERS:,} "
            "inputs and outputs in all. Use fewer rows, or the default learner."
        )
    genes = settings.population * shape.size * (settings.bits if settings.coding == "binary" else 1)
    if genes > MOST_GENES:
        raise TrainingError(
            f"{settings.population:,} networks of {shape} have {genes:,} genes, and the limit is {MOST_GENES:,}. "
            "Make the population or the hidden layers smaller."
        )
    return shape


def _work(fit: Fit, settings: Published, seconds: float) -> dict[str, Any]:
    return {
        "ga_evaluations": fit.generations * settings.population,
        "bp_epochs": fit.epochs,
        "error": fit.error,
        "error_goal": settings.error_goal,
        "reached_goal": fit.error <= (settings.error_goal or 0),
        "training_seconds": seconds,
    }
