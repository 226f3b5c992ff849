"""The penalties that a population's genes put on its weights."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.search.features import Features

MILD_SPARSITY = 0.1  # so much is never eased: it costs little, and long tables have idle columns too


class Penalties:
    def __init__(self, network: Network, genes: Array, features: Features, binned: bool, leniency: float) -> None:
        """`genes` (members, genes) are in the order of `genomes.GENES`, and are not logarithms."""
        prior, decay, sparsity, bin_prior, _ = genes.T[..., None]
        self.network, examples = network, features.examples(binned)
        exposure = np.ones_like(network.weights)  # how hard the penalties bear on each weight
        layers = network.shape.split(exposure)
        for layer in layers:
            layer[..., -1] = 0.1 if network.shape.hidden else 0  # thresholds go nearly free
        if binned:
            layers[0][..., np.flatnonzero(features.is_bin)] = bin_prior[..., None]
        self.pull, self.decay = exposure * (prior / len(examples)), exposure * (decay * leniency)
        self.sparsity = np.maximum(sparsity * leniency, np.minimum(sparsity, MILD_SPARSITY))
        # (members, inputs): one number for all the inputs that a member takes from one attribute
        self.groups = examples.encoding.sources + len(examples.facts) * np.arange(len(genes))[:, None]
        self._scratch = exposure

    def added_to(self, slope: Array) -> Array:
        slope += np.multiply(self.pull, self.network.weights, out=self._scratch)
        return slope

    def shrink(self, rate: Array) -> None:
        """Decay every weight, and shorten each attribute's first-layer weights as one vector (the group lasso)."""
        divisor = np.multiply(self.decay, rate, out=self._scratch)
        np.divide(self.network.weights, np.add(divisor, 1, out=divisor), out=self.network.weights)
        weights = self.network.layers[0][..., :-1]
        squares = np.einsum("mui,mui->mi", weights, weights)
        lengths = np.sqrt(np.bincount(self.groups.ravel(), squares.ravel()))[self.groups]
        weights *= np.maximum(1 - rate * self.sparsity / (lengths + 1e-12), 0).astype(np.float32)[:, None]
