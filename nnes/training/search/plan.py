"""How much to search: the effort asked for, scaled to the table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnes.options import declared, values
from nnes.training.dataset import Dataset
from nnes.training.search.settings import Search
from nnes.training.textbook import is_textbook

SMALL = 2000  # cases; a longer table gets wider networks and more steps, and fewer genomes
LONG = 2  # times that
MOST_BIN_INPUTS = 320
PLAIN_INPUTS = 150  # a wider table gets fewer genomes


@dataclass(frozen=True)
class Plan:
    population: int
    generations: int
    members: int
    steps: int
    width: int  # of a founder's hidden layers
    healing: int  # steps for a boldly pruned network to recover in
    schooling: int = 0  # further steps for the chosen few, on a table too long for every genome to finish
    leniency: float = 1.0  # scales weight decay and sparsity, which many cases need less of
    islands: int = 1  # independent searches, whose genomes meet in the committee
    bins: int = 8
    batch: int = 128
    learning_rate: float = 0.02
    hidden: tuple[int, ...] | None = None
    search: str = "evolve"
    values: bool = False  # some target is one
    by_heart: bool = False  # fit every case, whatever held-out ones say

    def as_settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in declared(Search) if name != "hidden"}


EFFORTS = {
    "quick": Plan(population=3, generations=2, members=2, steps=80, width=24, healing=0),
    "normal": Plan(population=12, generations=2, members=6, steps=200, width=32, healing=250),
    "thorough": Plan(population=14, generations=3, members=12, steps=250, width=32, healing=1000, islands=3),
}


def make_plan(dataset: Dataset, effort: str, settings: Search) -> Plan:
    plan = EFFORTS[effort]
    if any(target.is_number for target in dataset.targets):  # a value rewards a closer fit than a class does
        plan = replace(plan, values=True, bins=16, steps=plan.steps * (2 if effort != "quick" else 1))
    length = max(1, len(dataset) / SMALL)
    numbers = sum(attribute.is_number for attribute in dataset.attributes)
    breadth = max(1, sum(len(attribute.labels) or 1 for attribute in dataset.attributes) / PLAIN_INPUTS)
    outputs = sum(target.width for target in dataset.targets)
    bins = min(plan.bins, MOST_BIN_INPUTS // max(numbers, 1))
    plan = replace(
        plan,
        population=max(min(4, plan.population), round(plan.population / (length**0.4 * breadth**0.5))),
        members=max(2, round(plan.members / length**0.25)),
        steps=(steps := round(plan.steps * min(length**0.35, 9))),
        schooling=round(steps * min(2 * length**0.33, 12)) if length > LONG else 0,
        leniency=length**-0.4,
        healing=round(plan.healing * min(length**0.5, 4)),
        width=int(np.clip(8 * round(max(plan.width * length**0.5, outputs) / 8), plan.width, 3 * plan.width)),
        bins=bins if bins >= 3 else 0,
        batch=plan.batch * (2 if length > 4 else 1),
    )
    if is_textbook(dataset):
        plan = replace(plan, by_heart=True, population=1, generations=1, members=3, steps=300, width=32, islands=1)
    given = {name: getattr(settings, name) for name, value in values(settings).items() if value is not None}
    return replace(replace(plan, members=1) if "hidden" in given else plan, **given)
