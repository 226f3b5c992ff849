"""How much to search: the effort asked for, scaled to the table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.options import declared, values
from nnes.training.dataset import Dataset
from nnes.training.search.settings import Search
from nnes.training.truth_tables import must_fit_every_case

SMALL = 2000  # cases; a longer table gets wider networks and more steps, and fewer genomes
FINE_TUNE_FROM = 2 * SMALL  # cases; on a longer table, the search trains briefly and only the best genomes go on
MOST_BIN_INPUTS = 320
WIDEST = 96  # neurons in a layer of the first generation
PLAIN_INPUTS = 150  # a table with more inputs gets fewer genomes
WIDE = 100  # attributes
MOST_CONJUNCTION_OUTPUTS = 20  # with more classes, a few conjunctions cannot help many of them


@dataclass(frozen=True)
class Plan:
    population: int
    generations: int  # at most
    members: int
    steps: int
    width: int  # of the hidden layers in the initial population
    distillation_steps: int  # for a heavily pruned network to learn the whole one's answers
    pruning_scale: float = 1.0  # on the change in the answers that pruning may make
    fine_tuning_steps: int = 0  # further BP for the selected genomes, on a long table
    penalty_scale: float = 1.0  # on weight decay and sparsity, which a long table needs less of
    patience: int = 2  # generations that may gain nothing before the search stops
    later_steps: tuple[float, ...] = (1, 0.5, 2)  # times `steps`, for each later generation; the last one repeats
    conjunction_rounds: int = 0  # searches for conjunctions, each on the errors that the last one left
    wide: bool = False  # whether a genome may read only the most telling attributes
    bins: int = 8  # for each number; a longer table gets up to twice as many
    batch: int = 128
    learning_rate: float = 0.02
    hidden: tuple[int, ...] | None = None
    search: str = "evolve"
    has_values: bool = False  # whether any target is a value
    truth_table: bool = False  # fit every case, whatever the held-out scores

    def steps_in(self, generation: int) -> int:
        """BP steps for each genome. The last generations get most, since they run only while training still helps."""
        return round(self.steps * (1, *self.later_steps)[min(generation - 1, len(self.later_steps))])

    def as_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in declared(Search) if name != "hidden"}


EFFORTS = {
    "quick": Plan(population=3, generations=2, members=2, steps=80, width=24, distillation_steps=0),
    "normal": Plan(
        population=9, generations=5, members=6, steps=200, width=32, distillation_steps=250, conjunction_rounds=8
    ),
    "thorough": Plan(
        population=14,
        generations=7,
        patience=3,
        members=15,
        steps=400,
        width=48,
        distillation_steps=1000,
        pruning_scale=0.3,
        conjunction_rounds=24,
    ),
}


def make_plan(dataset: Dataset, effort: str, settings: Search) -> Plan:
    plan = EFFORTS[effort]
    if any(target.is_number for target in dataset.targets):  # values gain more from a close fit than classes do
        plan = replace(plan, has_values=True, bins=2 * plan.bins, members=plan.members * 4 // 3)
    if len(dataset) > FINE_TUNE_FROM:
        plan = replace(plan, generations=plan.generations // 2 + 1, later_steps=(0.5,))
    length = max(1, len(dataset) / SMALL)
    numbers = sum(attribute.is_number for attribute in dataset.attributes)
    breadth = max(1, sum(len(attribute.labels) or 1 for attribute in dataset.attributes) / PLAIN_INPUTS)
    outputs = sum(target.width for target in dataset.targets)
    width = 8 * round(max(plan.width * length**0.5, outputs) / 8)
    bins = min(int(np.clip(len(dataset) ** 0.5 / 2, plan.bins, 2 * plan.bins)), MOST_BIN_INPUTS // max(numbers, 1))
    plan = replace(
        plan,
        population=max(min(4, plan.population), round(plan.population / (length**0.4 * breadth**0.5))),
        members=max(2, round(plan.members / length**0.25)),
        steps=(steps := round(plan.steps * min(length**0.35, 9))),
        fine_tuning_steps=round(steps * min(2 * length**0.33, 12)) if len(dataset) > FINE_TUNE_FROM else 0,
        penalty_scale=length**-0.4,
        distillation_steps=round(plan.distillation_steps * min(length**0.5, 4)),
        width=min(width, 3 * plan.width, WIDEST),
        bins=bins if bins >= 3 else 0,
        batch=plan.batch * (2 if length > 4 else 1),
        wide=len(dataset.attributes) >= WIDE and settings.search != "none",
    )
    if plan.wide or outputs > MOST_CONJUNCTION_OUTPUTS or settings.hidden is not None or settings.search == "none":
        plan = replace(plan, conjunction_rounds=0)
    if must_fit_every_case(dataset):
        plan = replace(plan, truth_table=True, population=1, generations=1, members=3, steps=300, width=32, wide=False)
    given = {name: getattr(settings, name) for name, value in values(settings).items() if value is not None}
    plan = replace(plan, patience=given.get("generations", plan.patience))  # all that were asked for are run
    return replace(replace(plan, members=1) if "hidden" in given else plan, **given)
