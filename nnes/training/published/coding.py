"""How a genome holds numbers that lie between `low` and `high`: as themselves, or as bits."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.training.operators import bit_flips, gaussian_mutation
from nnes.training.published.settings import Genetics


@dataclass(frozen=True, eq=False)
class Binary:
    """Each number is low + (high - low) x / (2^bits - 1), with the bits of x from the highest to the lowest."""

    low: Array | float
    high: Array | float
    bits: int

    def encode(self, numbers: Array) -> Array:
        """(individuals, numbers) to bool (individuals, numbers * bits)."""
        whole = np.rint((numbers - self.low) / (self.high - self.low) * (2**self.bits - 1)).astype(np.int64)
        return (whole[..., None] >> np.arange(self.bits)[::-1] & 1).astype(bool).reshape(len(numbers), -1)

    def decode(self, genomes: Array) -> Array:
        whole = genomes.reshape(len(genomes), -1, self.bits) @ 2.0 ** np.arange(self.bits)[::-1]
        return self.low + (self.high - self.low) * whole / (2**self.bits - 1)

    def mutate(self, genomes: Array, rate: float, rng: Generator) -> Array:
        return bit_flips(genomes, rate, rng)


@dataclass(frozen=True, eq=False)
class Real:
    """Each gene runs from 0 to 1 over its number's range, so that one spread of mutation suits them all."""

    low: Array | float
    high: Array | float
    spread: float

    def encode(self, numbers: Array) -> Array:
        return (numbers - self.low) / (self.high - self.low)

    def decode(self, genomes: Array) -> Array:
        return self.low + (self.high - self.low) * genomes

    def mutate(self, genomes: Array, rate: float, rng: Generator) -> Array:
        return gaussian_mutation(genomes, rate, self.spread, rng).clip(0, 1)


def coding_for(settings: Genetics, low: Array | float, high: Array | float) -> Binary | Real:
    return (
        Binary(low, high, settings.bits) if settings.coding == "binary" else Real(low, high, settings.mutation_spread)
    )
