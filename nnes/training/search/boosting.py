"""Find conjunctions that explain a model's errors. As in boosting, each round looks at what the earlier ones left."""

from functools import partial

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array, spaced
from nnes.model.conjunctions import Conjunction
from nnes.model.network import Network
from nnes.model.rounding import SHARED_BY
from nnes.training.parallel import map_on_cores
from nnes.training.search.conditions import Vocabulary, condition_families
from nnes.training.search.conjunctions import evolved, random_search
from nnes.training.search.features import Features
from nnes.training.search.genomes import Genome
from nnes.training.search.plan import Plan
from nnes.training.search.residuals import Residuals
from nnes.training.stage import Stage

# The price of each condition, as a chi-squared gain. A search this wide finds nearly CLEAR_PRICE in pure noise, so it
# goes on only if the first conjunction earns that much. Many weak ones then help together.
CLEAR_PRICE, PRICE = 5.0, 0.7
KEPT_EACH_ROUND = 5
SIMILAR_GAIN = 0.2  # as a share of the best variant's
MOST_CASES, ENOUGH_TO_COUNT = 5000, 300
SECONDS_A_ROUND = 0.003

Found = dict[Conjunction, bool]  # in the order found, each with whether it is clear: beyond what chance would give


def conjunctions_by_split(features: Features, base: Genome, plan: Plan, rng: Generator, stage: Stage) -> list[Found]:
    """Each split's, from the errors of the trained genome `base` on that split's training cases alone."""
    dataset, splits = features.dataset, features.splits
    sample = dataset.take(spaced(len(dataset), MOST_CASES))
    if not (families := condition_families(sample)):
        return [{} for _ in splits]
    tasks, seconds = list(enumerate(rng.spawn(len(splits)))), [SECONDS_A_ROUND * plan.conjunction_rounds] * len(splits)
    work = partial(_conjunctions, features, Vocabulary(families), base, plan)
    if not (last := work(tasks[-1], stage.part(0, 1 / len(tasks)))):  # the finished network would read these
        return [{} for _ in splits]
    return [
        *map_on_cores(work, tasks[:-1], seconds[:-1], stage.part(1 / len(tasks), 1, time_share=1), dataset.facts.size),
        last,
    ]


def _conjunctions(
    features: Features, vocabulary: Vocabulary, base: Genome, plan: Plan, task: tuple[int, Generator], stage: Stage
) -> Found:
    (split, rng), examples = task, features.examples(features.columns(base.inputs))
    assert base.network is not None
    cases = np.flatnonzero(features.splits.train[split])
    cases = cases[spaced(len(cases), MOST_CASES)]
    inputs, desired = examples.take(cases)
    outputs = Network(base.network.shape, base.network.weights[[split]]).forward(inputs)[0]
    residuals = Residuals(examples.cost, vocabulary.holds(examples.facts.take(cases, axis=1)), outputs, desired)
    boosting = _Boosting(vocabulary, residuals, features.dataset.individuals[cases])
    search = evolved if plan.search == "evolve" else random_search
    for done in range(plan.conjunction_rounds):
        stage.report(done / plan.conjunction_rounds)
        if not boosting.keep_the_best(search(vocabulary, boosting.fitness, rng)) or stage.is_late():
            break
    return boosting.found


class _Boosting:
    def __init__(self, vocabulary: Vocabulary, residuals: Residuals, individuals: Array) -> None:
        self.vocabulary, self.residuals, self.individuals = vocabulary, residuals, individuals
        self.found: Found = {}
        # The errors of a model that knows nothing, to see what a conjunction says alone.
        self.alone = Residuals(residuals.cost, residuals.holds, np.zeros_like(residuals.outputs), residuals.desired)

    def fitness(self, genomes: Array) -> Array:
        return self.residuals.fitness(genomes, PRICE if self.found else CLEAR_PRICE)

    def keep_the_best(self, genomes: Array) -> bool:
        """Keep a few, each the fittest after those before it. False if none repays its price."""
        before = len(self.found)
        for _ in range(KEPT_EACH_ROUND):
            fitness = self.fitness(genomes)
            best = next(filter(self._is_impersonal, genomes[np.argsort(-fitness)[: (fitness > 0).sum()]]), None)
            if best is None:
                break
            clear = bool(self.residuals.fitness(best[None], CLEAR_PRICE)[0] > 0)
            self.residuals.absorb(best := self._plainest(best) if clear else best)
            self.found.setdefault(self.vocabulary.conjunction(best), clear)
        return len(self.found) > before

    def _plainest(self, genome: Array) -> Array:
        """`a and b` and `not a and not b` leave a linear model much the same errors. Take whichever says most alone."""
        variants = self.vocabulary.variants(genome)
        gains = self.residuals.fitness(variants, 0)
        variants = variants[gains >= SIMILAR_GAIN * gains[0]]
        return next(filter(self._is_impersonal, variants[np.argsort(-self.alone.fitness(variants, 0))]), genome)

    def _is_impersonal(self, genome: Array) -> bool:
        """A conjunction that held for only a few individuals, or for all but a few, would describe them."""
        holds = self.residuals.all_hold(genome[None])[0]
        return all(len(set(self.individuals[each][:ENOUGH_TO_COUNT].tolist())) >= SHARED_BY for each in (holds, ~holds))
