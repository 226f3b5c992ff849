"""The forward pass behind every answer. It takes a cache-sized chunk of cases at a time, and reuses its buffers."""

from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.model.folding import with_scaling_folded
from nnes.model.inputs import Encoder, Encoding, FactRows
from nnes.model.network import Network, PassBuffers
from nnes.model.outputs import to_beliefs
from nnes.model.targets import Target

CACHE_FLOATS = 1_000_000
SMALLEST_CHUNK, LARGEST_CHUNK = 512, 16_384
SMALL_PRODUCT = 1_000_000  # multiplications; up to here OpenBLAS may skip repacking its matrices, and save a quarter
BLOCK = 64  # cases in such a product; with fewer, the calls cost more than is saved
MOST_THREADS = 4  # more would only wait for the interpreter lock
UNTHREADED = 1 << 18  # multiplications; BLAS does a smaller product on one thread of its own accord
MOST_SPARE = 4  # passes kept for reuse


class Pass:
    """From facts to outputs, for a fixed number of cases. Where they make whole blocks, each is its own product."""

    def __init__(self, encoding: Encoding, network: Network, cases: int) -> None:
        largest = max(units * fed for units, fed in network.shape.layers)
        splits = BLOCK * largest <= SMALL_PRODUCT < cases * largest and cases % BLOCK == 0
        blocks, block = (cases // BLOCK, BLOCK) if splits else (1, cases)
        self.network, self.encoder = network, Encoder(encoding, cases)
        self.inputs = self.encoder.inputs.reshape(encoding.size + 1, blocks, block).swapaxes(0, 1)
        self.buffers = PassBuffers(network, block, blocks)
        self.outputs, self.shape = self.buffers.outputs.swapaxes(0, 1), (network.shape.outputs, cases)

    def __call__(self, facts: FactRows, start: int) -> Array:
        """A new array (outputs, cases), for the cases from `start` on."""
        self.encoder(facts, start)
        self.network.forward(self.inputs, self.buffers)
        return self.outputs.copy().reshape(self.shape)


class Engine:
    def __init__(self, encoding: Encoding, network: Network, targets: Sequence[Target]) -> None:
        self.targets, self._original = targets, (encoding, network)
        self.encoding, self.network = with_scaling_folded(encoding, network)
        floats = 3 * len(self.encoding.arrays.read) + encoding.size + sum(network.shape.hidden) + network.shape.outputs
        self.chunk = min(max(CACHE_FLOATS // floats, SMALLEST_CHUNK), LARGEST_CHUNK)
        # By number of cases and by thread of a batch. A pass is taken out while in use, so it is never shared.
        self._spare: dict[tuple[int, int], Pass] = {}

    def believe(self, facts: FactRows) -> Array:
        """Beliefs (outputs, cases), from facts (attributes, cases) in which all that the network reads is known."""
        cases = len(facts[0])
        if cases <= self.chunk and cases * self.network.weights.size < UNTHREADED:
            return self._believe_chunk(facts, 0, cases)
        from nnes.threads import one_thread  # late, because a single answer never needs it

        with one_thread():
            return self._believe_chunk(facts, 0, cases) if cases <= self.chunk else self._believe_batch(facts, cases)

    def _believe_batch(self, facts: FactRows, cases: int) -> Array:
        from nnes.threads import allowed_cores, side_by_side

        beliefs = np.empty((self.network.shape.outputs, cases), self.network.weights.dtype)
        threads = min(allowed_cores(), MOST_THREADS, cases // self.chunk)  # less than a chunk does not repay a thread
        chunks = 2 * ceil(cases / self.chunk / 2)  # the same for any number of threads, so that rounding is too
        size = BLOCK * ceil(cases / chunks / BLOCK)

        def fill(thread: int) -> None:
            for start in range(thread * size, cases, threads * size):
                overlap = max(0, start + size - cases)  # the last chunk starts early, so that one pass fits all
                chunk = self._believe_chunk(facts, start - overlap, size, thread)
                beliefs[:, start : start + size] = chunk[:, overlap:]

        side_by_side(fill, range(threads))
        return beliefs

    def _believe_chunk(self, facts: FactRows, start: int, cases: int, thread: int = 0) -> Array:
        own = self._spare.pop((cases, thread), None) or Pass(self.encoding, self.network, cases)
        beliefs = to_beliefs(self.targets, own(facts, start))
        if len(self._spare) >= MOST_SPARE:
            self._spare.clear()
        self._spare[cases, thread] = own
        return beliefs

    def __reduce__(self) -> tuple[Any, ...]:
        return Engine, (*self._original, self.targets)  # the buffers hold views, which pickling would detach
