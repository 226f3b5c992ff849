"""Linear extrapolation of a value target, beyond the range that each number was learned on."""

from dataclasses import replace

import numpy as np

from nnes.model.inputs import UNBOUNDED, Encoding
from nnes.model.network import Network
from nnes.training.dataset import Trained
from nnes.training.search.editing import assemble, with_inputs


def with_linear_extrapolation(
    encoding: Encoding, network: Network, linear: Trained, outputs: list[int]
) -> tuple[Encoding, Network]:
    """Give each number two more inputs, its excess below and above its range, with the linear model's slopes.

    They feed the value `outputs` directly. They are zero within the range, so no answer there changes, and beyond it
    the other inputs are constant.
    """
    slopes = linear.network.layers[0][0]
    beyond = [
        (ramp._replace(origin=end, low=low, high=high), slopes[outputs, position])
        for position, ramp in enumerate(linear.encoding.ramps)
        if (attribute := encoding.attributes[ramp.attribute]).is_number and encoding.used[ramp.attribute]
        for end, low, high in ((attribute.low, -UNBOUNDED, 0.0), (attribute.high, 0.0, UNBOUNDED))
    ]
    if not beyond or not outputs:
        return encoding, network
    ramps, weights = zip(*beyond, strict=True)
    old = np.arange(len(ramps) + encoding.size) >= len(ramps)
    network = with_inputs(network, old, np.ones_like(old))
    shape, layers = network.shape, network.layers
    if shape.hidden and not shape.shortcut:
        layers = [*layers, np.zeros((1, shape.outputs, shape.inputs + 1), np.float32)]
    layers[-1][0, outputs, : len(ramps)] = np.transpose(weights)
    return replace(encoding, ramps=(*ramps, *encoding.ramps)), assemble(layers, len(shape.hidden))
