"""The default GA-BP: evolve genomes, select an ensemble of them, merge it into one network, and compress that."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network, Shape
from nnes.training.dataset import Dataset, Run, Splits, Trained
from nnes.training.search.compression import compressed
from nnes.training.search.editing import with_inputs
from nnes.training.search.ensemble import Candidate, EnsembleSelection
from nnes.training.search.evolution import evolve
from nnes.training.search.extrapolation import with_linear_extrapolation
from nnes.training.search.features import make_features
from nnes.training.search.finishing import Ensemble
from nnes.training.search.genomes import Genome
from nnes.training.search.plan import Plan
from nnes.training.search.trainer import Trainer
from nnes.training.stage import Stage
from nnes.training.workers import cluster_of

SEARCH_TIME, FINE_TUNING_TIME, FINAL_TIME = 0.55, 0.6, 0.6  # shares of the time that is left when each stage begins


def train_default(dataset: Dataset, splits: Splits, plan: Plan, linear: Trained, run: Run) -> Trained:
    """`linear` is the linear model of the same dataset, whose slopes serve for extrapolation."""
    whole, rng = Stage(run.progress, run.deadline), np.random.default_rng(run.seed)
    trainer = Trainer(make_features(dataset, splits, plan.bins, plan.wide), plan, rng, cluster_of(run.executor))
    search = evolve(trainer, whole.part(0, 0.4 if plan.fine_tuning_steps else 0.75, "Evolving", SEARCH_TIME))
    candidates, selection = list(search.candidates), EnsembleSelection(trainer.features, plan)
    if plan.fine_tuning_steps:
        stage = whole.part(0.4, 0.75, "Fine-tuning the best", FINE_TUNING_TIME)
        candidates += map(selection.score, _fine_tuned(selection.select(candidates), trainer, stage))
    held_out = selection.cross_validated_outputs(candidates)
    ensemble = Ensemble(trainer.features, selection.select(candidates), selection.error(held_out))
    network = ensemble.merged(trainer, len(search.history), whole.part(0.75, 0.9, "Training the ensemble", FINAL_TIME))
    network, kept = _pruned(network, ensemble, trainer, whole.part(0.9, 1, "Pruning"))

    examples = ensemble.examples
    encoding, network = examples.encoding.keeping(kept), examples.uncentred(network, kept)
    encoding, network = with_linear_extrapolation(encoding, network, linear, examples.value_outputs)
    best, mean = search.history.T
    curves = {"ga_best": best, "ga_mean": mean} | ({"bp_error": np.mean(trainer.curves, 0)} if trainer.curves else {})
    clear = [place for place, each in enumerate(encoding.conjunctions) if each in search.clear]
    work = {"ga_evaluations": len(candidates), "bp_epochs": round(trainer.epochs), "clear_conjunctions": clear}
    return Trained(encoding, examples.targets, network, held_out, curves, work, plan.as_settings())


def _fine_tuned(ensemble: list[Candidate], trainer: Trainer, stage: Stage) -> list[Genome]:
    """The members after much more BP on the same splits. Larger networks than usual get fewer steps, to save time."""
    plan, plain = trainer.plan, trainer.features.plain
    usual_size = Shape(plain.encoding.size, (plan.width,) * 2, plain.outputs).size
    share = np.clip(usual_size / np.mean([member.network.shape.size for member in ensemble]), 0.4, 1)
    return trainer.train([member.genome for member in ensemble], round(share * plan.fine_tuning_steps), stage)


def _pruned(network: Network, ensemble: Ensemble, trainer: Trainer, stage: Stage) -> tuple[Network, Array]:
    """The smallest network that keeps its skill, and the inputs (inputs,) that it has."""
    stage.report(0)
    every = np.ones(network.shape.inputs, bool)
    if trainer.plan.hidden is not None:
        return network, every
    steps = trainer.plan.distillation_steps if stage.seconds_left() > 1 else 0
    steps *= not trainer.features.dataset.monotone  # a student would not keep the weights' signs
    error = ensemble.held_out_error * trainer.plan.pruning_scale
    for smaller, kept in compressed(network, ensemble.examples, error, steps, trainer.rng, stage):
        if ensemble.is_matched_by(with_inputs(smaller, kept, every)):
            return smaller, kept
    return network, every
