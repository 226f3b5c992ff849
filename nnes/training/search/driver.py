"""The default GA-BP: evolve genomes, select an ensemble of them, merge it into one network, and compress that."""

from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from nnes.model.network import Network, Shape
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.search.compression import compressed
from nnes.training.search.editing import scaled, summed
from nnes.training.search.ensemble import Candidate, EnsembleSelection
from nnes.training.search.evolution import Evolved, Island, evolve
from nnes.training.search.extrapolation import with_linear_extrapolation
from nnes.training.search.features import Features
from nnes.training.search.plan import Plan
from nnes.training.search.trainer import Trainer
from nnes.training.stage import Stage
from nnes.training.workers import run_all

SEARCH_TIME, FINE_TUNING_TIME, FINAL_TIME = 0.55, 0.6, 0.6  # shares of the time that is left when each stage begins
FINAL_STEPS = 1.5  # times a genome's steps, for an ensemble that was not fine-tuned


def train_default(dataset: Dataset, splits: Splits, plan: Plan, linear: Trained, run: Run) -> Trained:
    """`linear` is the linear model of the same dataset, whose slopes serve for extrapolation."""
    features, whole = Features(dataset, plan.bins), Stage(run.progress, run.deadline)
    examples, trainer = features.full, Trainer(features, plan, np.random.default_rng(run.seed))
    selection = EnsembleSelection(features, splits, plan)

    stage = whole.part(0, 0.4 if plan.fine_tuning_steps else 0.8, "Evolving", SEARCH_TIME)
    seconds = stage.seconds_left() / plan.islands
    islands = [Island(dataset, splits, plan, (run.seed, number), seconds) for number in range(plan.islands)]
    searches = _search(islands, features, run.executor, stage)
    candidates = [each for search in searches for each in search.candidates]
    if plan.fine_tuning_steps:
        stage = whole.part(0.4, 0.85, "Fine-tuning the best", FINE_TUNING_TIME)
        candidates += _fine_tuned(selection.select(candidates), selection, trainer, stage)
    held_out = selection.cross_validated_outputs(candidates)
    network = _merged(
        selection.select(candidates), trainer, whole.part(0.85, 0.95, "Training the ensemble", FINAL_TIME)
    )

    run.progress("Pruning", 0.95)
    kept = np.ones(examples.encoding.size, bool)
    if plan.hidden is None:
        steps = plan.distillation_steps if whole.seconds_left() > 1 else 0
        network, kept = compressed(network, examples, selection.error(held_out), steps, trainer.rng)
    encoding, network = examples.encoding.keeping(kept), examples.uncentred(network, kept)
    encoding, network = with_linear_extrapolation(encoding, network, linear, examples.value_outputs)

    best, mean = searches[0].history.T
    curves = {"ga_best": best, "ga_mean": mean} | ({"bp_error": trainer.curve()} if trainer.curves else {})
    epochs = trainer.epochs + sum(search.epochs for search in searches)
    work = {"ga_evaluations": len(candidates), "bp_epochs": round(epochs)}
    return Trained(encoding, examples.targets, network, held_out, curves, work, plan.as_settings())


def _search(islands: list[Island], features: Features, executor: Executor | None, stage: Stage) -> list[Evolved]:
    if len(islands) == 1:  # it runs here, so it can reuse the features and report each generation
        return [evolve(islands[0], stage.progress, features)]
    return run_all(evolve, islands, executor, stage.progress, stage.name)


def _fine_tuned(
    ensemble: list[Candidate], selection: EnsembleSelection, trainer: Trainer, stage: Stage
) -> list[Candidate]:
    """The members after much more BP on the same splits. Larger networks than usual get fewer steps, to save time."""
    plan, plain = trainer.plan, trainer.features.plain
    usual_size = Shape(plain.encoding.size, (plan.width,) * 2, plain.outputs).size
    share = np.clip(usual_size / np.mean([member.network.shape.size for member in ensemble]), 0.4, 1)
    genomes = [member.genome for member in ensemble]
    trained = trainer.train(genomes, selection.splits.train, round(share * plan.fine_tuning_steps), stage)
    return list(map(selection.score, trained))


def _merged(ensemble: list[Candidate], trainer: Trainer, stage: Stage) -> Network:
    """Train each member on all the cases, from a different split's weights, and join them into one network."""
    starts = [each.network.weights.take([split], 0, mode="wrap") for split, each in enumerate(ensemble)]
    genomes = [
        replace(member.genome, network=Network(member.network.shape, weights))
        for member, weights in zip(ensemble, starts, strict=True)
    ]
    features, fine_tuned = trainer.features, bool(trainer.plan.fine_tuning_steps)
    steps = round(trainer.plan.steps * (1 if fine_tuned else FINAL_STEPS))
    trained = trainer.train(genomes, np.ones((1, len(features.full)), bool), steps, stage, converged=fine_tuned)
    networks = [features.with_bins(genome.network) for genome in trained if genome.network]
    factors = [member.sharpness / len(ensemble) for member in ensemble]
    return summed(list(map(scaled, networks, factors)))
