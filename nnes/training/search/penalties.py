"""The penalties that a population's genes put on its weights."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.examples import Examples

MILD_SPARSITY = 0.1  # the penalty scale never takes sparsity below this, since long tables have useless columns too


class Penalties:
    def __init__(
        self, network: Network, genes: Array, examples: Examples, is_bin: Array, allowed: Array, scale: float
    ) -> None:
        """`genes` (members, genes) are in the order of `genomes.GENES`, and are not logarithms.

        `allowed` (members, inputs) marks the inputs that each member may read.
        """
        prior, decay, sparsity, bin_prior, _ = genes.T[..., None]
        self.network, encoding = network, examples.encoding
        strength = np.ones_like(network.weights)  # each weight's factor on the L2 penalty and the decay
        layers = network.shape.split(strength)
        for layer in layers:
            layer[..., -1] = 0.1 if network.shape.hidden else 0  # thresholds are hardly penalised
        layers[0][..., np.flatnonzero(is_bin)] = bin_prior[..., None]
        self.l2, self.decay = strength * (prior / len(examples)), strength * (decay * scale)
        self.sparsity = np.maximum(sparsity * scale, np.minimum(sparsity, MILD_SPARSITY))
        # (members, inputs): the group lasso's group numbers, one for each member and attribute or conjunction
        groups = np.append(encoding.sources, len(examples.facts) + np.arange(len(encoding.conjunctions)))
        self.groups = groups + (groups.max() + 1) * np.arange(len(genes))[:, None]
        self._scratch, self._mask = strength, None if allowed.all() else np.ones_like(strength)
        if self._mask is not None:
            for index in network.shape.readers:
                network.shape.split(self._mask)[index][..., :-1] = allowed[:, None]
        self.mask()

    def mask(self) -> None:
        """Set to zero each member's weights on the inputs that it may not read."""
        if self._mask is not None:
            np.multiply(self.network.weights, self._mask, out=self.network.weights)

    def added_to(self, gradient: Array) -> Array:
        """Add the L2 penalty's gradient, in place."""
        gradient += np.multiply(self.l2, self.network.weights, out=self._scratch)
        return gradient

    def shrink(self, rate: Array) -> None:
        """Decay every weight, and shorten each attribute's first-layer weights as one vector (the group lasso)."""
        divisor = np.multiply(self.decay, rate, out=self._scratch)
        np.divide(self.network.weights, np.add(divisor, 1, out=divisor), out=self.network.weights)
        weights = self.network.layers[0][..., :-1]
        squares = np.einsum("mui,mui->mi", weights, weights)
        lengths = np.sqrt(np.bincount(self.groups.ravel(), squares.ravel()))[self.groups]
        weights *= np.maximum(1 - rate * self.sparsity / (lengths + 1e-12), 0).astype(np.float32)[:, None]
