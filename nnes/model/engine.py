"""Complete facts to beliefs, as fast as NumPy allows: a cache-sized chunk at a time, in arrays that are used again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Target
from nnes.model.inputs import Encoder, Encoding, Ramp
from nnes.model.network import Network, PassBuffers
from nnes.model.outputs import to_beliefs

CACHE_FLOATS = 400_000
SMALLEST_CHUNK, LARGEST_CHUNK = 512, 16_384
CHUNKS_A_THREAD = 8  # fewer do not repay starting one
NEAR = 4.0  # a ramp that starts this close to zero, in its own units, loses no digits by being read from zero

Room = tuple[Encoder, PassBuffers]


class Engine:
    def __init__(self, encoding: Encoding, network: Network, targets: Sequence[Target]) -> None:
        self.targets, self.learned = targets, (encoding, network)
        self.encoding, self.network = streamlined(encoding, network)
        copies = 1 if self.encoding.constants.origin is None else 3
        floats = copies * encoding.size + sum(network.shape.hidden) + network.shape.outputs  # for each case
        self.chunk = min(max(CACHE_FLOATS // floats // 64 * 64, SMALLEST_CHUNK), LARGEST_CHUNK)
        self._spare: dict[int, Room] = {}  # by cases; taken out while in use, so that threads never share one

    def believe(self, facts: Array) -> Array:
        """Beliefs (outputs, cases), from facts (attributes, cases) that lack nothing the network uses."""
        cases = facts.shape[1]
        if cases > self.chunk:
            return np.hstack([self.believe(facts[:, at : at + self.chunk]) for at in range(0, cases, self.chunk)])
        encoder, signals = room = self._spare.pop(cases, None) or self._room(cases)
        beliefs = to_beliefs(self.targets, self.network.forward(encoder(facts), signals)[0].copy())
        if cases in (1, self.chunk):
            self._spare[cases] = room
        return beliefs

    def believe_columns(self, columns: Sequence[Array]) -> Array | None:
        """The same, straight from a table's unchecked columns. None where a cell is a gap or out of all measure."""
        from nnes.threads import CORES, side_by_side  # late, because `ask` does without

        cases = len(columns[0])
        beliefs = np.empty((self.network.shape.outputs, cases), self.network.weights.dtype)
        threads = min(CORES, 1 + cases // self.chunk // CHUNKS_A_THREAD)
        chunks = math.ceil(cases / self.chunk / min(threads, 2))  # in longer ones, threads wait less for each other
        size = math.ceil(cases / chunks)
        starts = [*range(0, cases - size, size), cases - size]  # the last overlaps by a few cases
        shares = [starts[turn::threads] for turn in range(threads)]
        return beliefs if all(side_by_side(partial(self._fill, beliefs, columns, size), shares)) else None

    def _fill(self, beliefs: Array, columns: Sequence[Array], size: int, starts: list[int]) -> bool:
        encoder, signals = room = self._spare.pop(size, None) or self._room(size)
        with np.errstate(over="ignore", invalid="ignore"):
            for start in starts:
                if (inputs := encoder.from_columns(columns, start)) is None:
                    return False
                outputs = self.network.forward(inputs, signals)[0]
                beliefs[:, start : start + size] = to_beliefs(self.targets, outputs)
        self._spare = {size: room}
        return True

    def _room(self, cases: int) -> Room:
        return Encoder(self.encoding, cases), PassBuffers(self.network, cases)

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (*self.learned, self.targets)  # the spare arrays are views, which copying breaks


def streamlined(encoding: Encoding, network: Network) -> tuple[Encoding, Network]:
    """The same function with less to do: the weights take over the gains, and the origins too where all are near."""
    _, origin, gain, low, high = np.array(encoding.ramps, float).reshape(-1, 5).T
    shift = origin if (abs(origin * gain) <= NEAR).all() else np.zeros_like(origin)
    folded = _without_sigmoids(Network(network.shape, network.weights.copy()))
    for index in network.shape.readers:
        layer = folded.layers[index]
        layer[..., -1] -= layer[..., : len(gain)] @ (shift * gain)
        layer[..., : len(gain)] *= gain
    fields = np.transpose([origin - shift, np.ones_like(gain), low / gain + shift, high / gain + shift]).tolist()
    ramps = tuple(Ramp(ramp.attribute, *own) for ramp, own in zip(encoding.ramps, fields, strict=True))
    return Encoding(encoding.attributes, ramps, encoding.flags), folded


def _without_sigmoids(network: Network) -> Network:
    """A sigmoid is (1 + bipolar) / 2, and a hidden one can leave that arithmetic to the layer above. In place."""
    if network.shape.activation != "sigmoid":
        return network
    for layer in network.layers[1 : len(network.shape.hidden) + 1]:
        layer[..., :-1] /= 2
        layer[..., -1] += layer[..., :-1].sum(axis=-1)
    return Network(replace(network.shape, activation="bipolar"), network.weights)
