"""The forward pass behind every answer. It takes a cache-sized chunk of cases at a time, and reuses its buffers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.inputs import Encoder, Encoding, FactRows, Ramp
from nnes.model.network import Network, PassBuffers
from nnes.model.outputs import to_beliefs
from nnes.model.targets import Target

CACHE_FLOATS = 400_000
SMALLEST_CHUNK, LARGEST_CHUNK = 512, 16_384
CHUNKS_PER_THREAD = 8  # fewer do not repay the cost of starting a thread
MOST_THREADS = 4  # more would only wait for the interpreter lock
MOST_SPARE = 4  # sets of buffers kept for reuse
SMALL_OFFSET = 4.0  # a scaled origin up to this size can be folded into a float32 threshold without losing digits


class Engine:
    def __init__(self, encoding: Encoding, network: Network, targets: Sequence[Target]) -> None:
        self.targets, self._original = targets, (encoding, network)
        self.encoding, self.network = with_scaling_folded(encoding, network)
        copies = 1 if self.encoding.constants.origin is None else 3
        floats = copies * encoding.size + sum(network.shape.hidden) + network.shape.outputs  # for each case
        self.chunk = min(max(CACHE_FLOATS // floats // 64 * 64, SMALLEST_CHUNK), LARGEST_CHUNK)
        # Buffers by number of cases. They are taken out while in use, so two threads never share them.
        self._spare: dict[int, tuple[Encoder, PassBuffers]] = {}

    def believe(self, facts: FactRows) -> Array:
        """Beliefs (outputs, cases), from facts (attributes, cases) in which all that the network reads is known."""
        cases = len(facts[0])
        if cases <= self.chunk:
            return self._believe_chunk(facts, 0, cases)
        from nnes.threads import allowed_cores, side_by_side  # late, because a single answer never needs it

        beliefs = np.empty((self.network.shape.outputs, cases), self.network.weights.dtype)
        threads = min(allowed_cores(), MOST_THREADS, 1 + cases // self.chunk // CHUNKS_PER_THREAD)
        size = self.chunk * min(threads, 2)  # with longer chunks, threads wait less for the interpreter lock

        def fill(thread: int) -> None:
            for start in range(thread * size, cases, threads * size):
                beliefs[:, start : start + size] = self._believe_chunk(facts, start, min(size, cases - start))

        side_by_side(fill, range(threads))
        return beliefs

    def _believe_chunk(self, facts: FactRows, start: int, cases: int) -> Array:
        spare = self._spare.pop(cases, None)
        encoder, buffers = spare or (Encoder(self.encoding, cases), PassBuffers(self.network, cases))
        beliefs = to_beliefs(self.targets, self.network.forward(encoder(facts, start), buffers)[0].copy())
        if len(self._spare) >= MOST_SPARE:
            self._spare.clear()
        self._spare[cases] = encoder, buffers
        return beliefs

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (*self._original, self.targets)  # the buffers hold views, which pickling would detach


def with_scaling_folded(encoding: Encoding, network: Network) -> tuple[Encoding, Network]:
    """An equivalent, faster pair: the ramps' gains are folded into the weights, and their origins too if small."""
    _, origin, gain, low, high = np.array(encoding.ramps, float).reshape(-1, 5).T
    shift = origin if (abs(origin * gain) <= SMALL_OFFSET).all() else np.zeros_like(origin)
    folded = _without_sigmoids(Network(network.shape, network.weights.copy()))
    for index in network.shape.readers:
        layer = folded.layers[index]
        layer[..., -1] -= layer[..., : len(gain)] @ (shift * gain)
        layer[..., : len(gain)] *= gain
    fields = np.transpose([origin - shift, np.ones_like(gain), low / gain + shift, high / gain + shift]).tolist()
    ramps = tuple(Ramp(ramp.attribute, *own) for ramp, own in zip(encoding.ramps, fields, strict=True))
    return replace(encoding, ramps=ramps), folded


def _without_sigmoids(network: Network) -> Network:
    """Swap hidden sigmoids for the faster bipolar, in place: sigmoid = (1 + bipolar) / 2 folds into the next layer."""
    if network.shape.activation != "sigmoid":
        return network
    for layer in network.layers[1 : len(network.shape.hidden) + 1]:
        layer[..., :-1] /= 2
        layer[..., -1] += layer[..., :-1].sum(axis=-1)
    return Network(replace(network.shape, activation="bipolar"), network.weights)
