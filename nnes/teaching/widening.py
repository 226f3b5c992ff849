"""Give a network inputs for the attributes that it was pruned of, so that it can tell a correction from its like."""

from dataclasses import replace

import numpy as np

from nnes.expert import Expert
from nnes.model.inputs import one_hot
from nnes.model.network import Network
from nnes.training.dataset import Dataset
from nnes.training.examples import numbers_of, standard_ramp


def reading_everything(expert: Expert, dataset: Dataset) -> Expert:
    """The same answers, from a network with zero weights on the new inputs. The expert itself, if it lacks none."""
    encoding, shape = expert.encoding, expert.network.shape
    constrained, scaled = {effect.attribute for effect in dataset.monotone}, {each.attribute for each in encoding.ramps}
    free = [at for at, each in enumerate(expert.features) if each.origin == "cases" and at not in constrained]
    samples = ((at, numbers_of(expert.features[at], dataset.facts[at])) for at in free if at not in scaled)
    ramps = [standard_ramp(at, numbers) for at, numbers in samples if len(numbers) and expert.features[at].is_number]
    flags = [flag for flag in one_hot(expert.features) if flag.attribute in free and flag not in encoding.flags]
    if not (ramps or flags):
        return expert
    places = [len(encoding.ramps)] * len(ramps) + [len(encoding.sources)] * len(flags)
    layers = [layer[0] for layer in expert.network.layers]
    for reader in shape.readers:
        layers[reader] = np.insert(layers[reader], places, 0, axis=1)
    weights = np.concatenate([layer.ravel() for layer in layers])[None]
    return replace(
        expert,
        encoding=replace(encoding, ramps=(*encoding.ramps, *ramps), flags=(*encoding.flags, *flags)),
        network=Network(replace(shape, inputs=shape.inputs + len(places)), weights),
    )
