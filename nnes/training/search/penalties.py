"""The penalties that a population's genes put on its weights, and the learning rates that they give them."""

import numpy as np

from nnes.arrays import Array
from nnes.model.network import Network
from nnes.training.examples import Examples

MILD_SPARSITY = 0.1  # the penalty scale never takes sparsity below this, since long tables have useless columns too
NOISE_UPDATE = 0.3  # the newest batch's share in the running squared error


class Penalties:
    def __init__(
        self, network: Network, genes: Array, examples: Examples, is_bin: Array, allowed: Array, scale: float
    ) -> None:
        """`genes` (members, genes) are in the order of `Genes`, and are not logarithms.

        `allowed` (members, inputs) marks the inputs that each member may read.
        """
        prior, decay, sparsity, lasso, rate, bin_prior, bin_rate = genes.T[..., None]
        self.network, encoding = network, examples.encoding
        strength = self._by_weight(is_bin, bin_prior)  # each weight's factor on the L2 penalty and the decay
        for layer in network.shape.split(strength):
            layer[..., -1] = 0.1 if network.shape.hidden else 0  # thresholds are hardly penalised
        self.rate_factors = rate * self._by_weight(is_bin, bin_rate)
        self.prior, self.decay = strength * (prior / len(examples)), strength * (rate * decay * scale)
        self.l2, self.noise = self.prior.copy(), np.ones_like(prior)
        self.lasso = (rate * lasso * scale)[..., None]
        self.sparsity = rate * np.maximum(sparsity * scale, np.minimum(sparsity, MILD_SPARSITY))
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

    def follow_noise(self, squared_error: Array) -> None:
        """Scale the L2 penalty by each member's running error (members, 1), as a Gaussian prior does.

        One gene then suits both a noisy value and one that the facts give almost exactly.
        """
        self.noise += NOISE_UPDATE * (squared_error - self.noise)
        np.multiply(self.prior, self.noise, out=self.l2)

    def shrink(self, rate: float) -> None:
        """Decay every weight. Then shorten each first-layer weight, and each attribute's as one vector."""
        divisor = np.multiply(self.decay, rate, out=self._scratch)
        np.divide(self.network.weights, np.add(divisor, 1, out=divisor), out=self.network.weights)
        first = self.network.layers[0]
        thresholds = first[..., -1].copy()  # they are put back, since NumPy is much quicker on whole layers
        first -= first.clip(-rate * self.lasso, rate * self.lasso)
        squares = np.einsum("mui,mui->mi", first, first)
        lengths = np.sqrt(np.bincount(self.groups.ravel(), squares[:, :-1].ravel()))[self.groups]
        factors = np.ones_like(squares)
        factors[:, :-1] = np.maximum(1 - rate * self.sparsity / (lengths + 1e-12), 0)
        first *= factors[:, None]
        first[..., -1] = thresholds

    def _by_weight(self, is_bin: Array, on_bins: Array) -> Array:
        """(members, size): `on_bins` (members, 1) for the first layer's weights on bins, and 1 for the others."""
        factors = np.ones_like(self.network.weights)
        self.network.shape.split(factors)[0][..., np.flatnonzero(is_bin)] = on_bins[..., None]
        return factors
