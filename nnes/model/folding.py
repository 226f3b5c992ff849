"""Rewrites an encoding and its network as an equivalent pair that answers faster."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network

SMALL_OFFSET = 4.0  # a scaled origin up to this size can be folded into a float32 threshold without losing digits


def with_scaling_folded(encoding: Encoding, network: Network) -> tuple[Encoding, Network]:
    """The ramps' gains go into the weights. Near ramps share an origin, and the thresholds make up the difference."""
    _, origin, gain, low, high = np.array(encoding.ramps, float).reshape(-1, 5).T
    shared = _shared_origins(encoding.ramps)
    shift = origin - shared
    folded = _without_sigmoids(Network(network.shape, network.weights.copy()))
    for index in network.shape.readers:
        layer = folded.layers[index]
        layer[..., -1] -= layer[..., : len(gain)] @ (shift * gain)
        layer[..., : len(gain)] *= gain
    fields = np.transpose([shared, np.ones_like(gain), low / gain + shift, high / gain + shift]).tolist()
    ramps = tuple(Ramp(ramp.attribute, *own) for ramp, own in zip(encoding.ramps, fields, strict=True))
    return replace(encoding, ramps=ramps), folded


def _shared_origins(ramps: Sequence[Ramp]) -> Array:
    """(ramps,): for each, the origin of a steeper ramp on its attribute if one is near enough, or else its own."""
    shared, taken = np.zeros(len(ramps)), defaultdict[int, list[float]](list)
    for index, ramp in sorted(enumerate(ramps), key=lambda pair: -abs(pair[1].gain)):
        near = [origin for origin in taken[ramp.attribute] if abs((origin - ramp.origin) * ramp.gain) <= SMALL_OFFSET]
        shared[index] = near[0] if near else ramp.origin
        if not near:
            taken[ramp.attribute].append(ramp.origin)
    return shared


def _without_sigmoids(network: Network) -> Network:
    """Swap hidden sigmoids for the faster bipolar, in place: sigmoid = (1 + bipolar) / 2 folds into the next layer."""
    if network.shape.activation != "sigmoid":
        return network
    for layer in network.layers[1 : len(network.shape.hidden) + 1]:
        layer[..., :-1] /= 2
        layer[..., -1] += layer[..., :-1].sum(axis=-1)
    return Network(replace(network.shape, activation="bipolar"), network.weights)
