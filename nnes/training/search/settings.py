"""The settings of the default learner. Each one left unset follows from the effort and the table's size."""

import re
from dataclasses import dataclass
from typing import Any

from nnes.options import Kind, number, one_of, option

WIDEST, DEEPEST = 1024, 4


def _layers(given: Any) -> tuple[int, ...]:
    parts = given if isinstance(given, list | tuple) else re.split(r"[-,\s]+", str(given).strip("[]() "))
    sizes = [] if list(parts) in (["0"], ["none"], [0]) else parts
    if len(sizes) > DEEPEST:
        raise ValueError(given)
    return tuple(number(1, WIDEST, whole=True).parse(size) for size in sizes)


def _whole(low: int, high: int) -> Kind:
    return number(low, high, whole=True)


LAYERS = Kind(f"none, or up to {DEEPEST} sizes of at most {WIDEST:,}, such as 32,16", _layers)


@dataclass(frozen=True)
class Search:
    search: str = option(
        "evolve", one_of("evolve", "random", "none"), "How genomes are found; random and none (BP alone) train as many"
    )
    hidden: tuple[int, ...] | None = option(None, LAYERS, "Fix the hidden layers and keep them whole, unevolved")
    bins: int | None = option(None, _whole(0, 64), "Piecewise-linear bins for each number")
    population: int | None = option(None, _whole(1, 200), "Genomes in the first generation; each later one adds half")
    generations: int | None = option(None, _whole(1, 1000), "Generations, counting the first")
    members: int | None = option(None, _whole(1, 32), "Networks in the committee that is merged into the expert")
    steps: int | None = option(None, _whole(1, 10**7), "BP steps for each genome")
    batch: int | None = option(None, _whole(1, 65536), "Cases in each BP step")
    learning_rate: float = option(0.02, number(0, above=True), "Adam's peak rate, which each genome scales")
