"""The settings of the default learner. Each one left unset follows from the effort and the table's size."""

from dataclasses import dataclass
from typing import Any

from nnes.options import Kind, number, one_of, option
from nnes.training.parsers import layer_sizes, whole

WIDEST, DEEPEST = 1024, 4


def _layers(given: Any) -> tuple[int, ...]:
    sizes = layer_sizes(given, WIDEST)
    if len(sizes) > DEEPEST:
        raise ValueError(given)
    return sizes


LAYERS = Kind(f"none, or up to {DEEPEST} sizes of at most {WIDEST:,}, such as 32,16", _layers)


@dataclass(frozen=True)
class Search:
    search: str = option(
        "evolve", one_of("evolve", "random", "none"), "How genomes are found; random and none (BP alone) train as many"
    )
    hidden: tuple[int, ...] | None = option(None, LAYERS, "Fix the hidden layers and keep them whole, unevolved")
    bins: int | None = option(None, whole(0, 64), "Piecewise-linear bins for each number")
    population: int | None = option(
        None, whole(1, 200), "Genomes in the first generation; each later one adds a quarter"
    )
    generations: int | None = option(
        None, whole(1, 1000), "Generations, counting the first; by default, until the gains stop"
    )
    members: int | None = option(None, whole(1, 32), "Networks in the ensemble that is merged into the expert")
    steps: int | None = option(None, whole(1, 10**7), "BP steps for each genome of the first generation")
    batch: int | None = option(None, whole(1, 65536), "Cases in each BP step")
    learning_rate: float = option(0.02, number(0, above=True), "Adam's peak rate, which each genome scales")
