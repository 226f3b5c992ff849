"""Complete facts to beliefs, as fast as NumPy allows: a cache-sized chunk at a time, in arrays that are used again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnes.encoding.columns import Target
from nnes.encoding.inputs import Encoder, Encoding
from nnes.encoding.outputs import to_beliefs
from nnes.network import Array, Network, Signals

CACHE_FLOATS = 160_000
SMALLEST_CHUNK, LARGEST_CHUNK = 256, 4096


class Engine:
    def __init__(self, encoding: Encoding, network: Network, targets: Sequence[Target]) -> None:
        self.encoding, self.network, self.targets = encoding, network, targets
        floats = 3 * encoding.size + sum(network.shape.hidden) + network.shape.outputs  # for each case
        self.chunk = min(max(CACHE_FLOATS // floats // 64 * 64, SMALLEST_CHUNK), LARGEST_CHUNK)
        self._spare: dict[int, tuple[Encoder, Signals]] = {}  # by cases; taken out while in use, so threads never share

    def believe(self, facts: Array) -> Array:
        """Beliefs (outputs, cases), from facts (attributes, cases) that lack nothing the network uses."""
        cases = facts.shape[1]
        if cases <= self.chunk:
            return self._believe(facts)
        beliefs = np.empty((self.network.shape.outputs, cases), np.float32)
        for start in range(0, cases, self.chunk):
            beliefs[:, start : start + self.chunk] = self._believe(facts[:, start : start + self.chunk])
        return beliefs

    def _believe(self, facts: Array) -> Array:
        cases = facts.shape[1]
        room = self._spare.pop(cases, None) or (Encoder(self.encoding, cases), Signals(self.network, cases))
        beliefs = to_beliefs(self.targets, self.network.forward(room[0](facts), room[1])[0].copy())
        if cases in (1, self.chunk):
            self._spare[cases] = room
        return beliefs

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (self.encoding, self.network, self.targets)  # the spare arrays are views, which copying breaks
