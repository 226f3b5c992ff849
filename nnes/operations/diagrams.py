"""A network as a diagram: its strongest neurons in layers, and the strength of the connections between them."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.model.kinds.compound import column_of
from nnes.model.rules.inference import with_formulas

MOST_NODES = 12  # in a layer
CASES = 256


class Layer(NamedTuple):
    title: str
    labels: list[str]  # of the nodes that are drawn; empty texts in a hidden layer
    size: int  # with those that are not drawn


class Diagram(NamedTuple):
    layers: list[Layer]
    strengths: list[Array]  # (nodes, nodes of the layer before), as shares of the strongest


def diagram(expert: Expert) -> Diagram:
    """An attribute is one node, however many inputs it feeds. A linear shortcut is left out."""
    hidden = expert.network.shape.hidden
    weights = [abs(layer[0, :, :-1]).astype(float) for layer in expert.network.layers[: len(hidden) + 1]]
    names, weights[0] = _by_attribute(expert, expert.network.layers[0][0])
    outputs = [label for target in expert.targets for label in target.labels or [target.name]]
    labels = [names, *([""] * size for size in hidden), outputs]
    titles = ["attributes", *["hidden"] * len(hidden), "answers"]
    drawn = [np.arange(min(len(names), MOST_NODES)), *(_strongest(layer.sum(axis=1)) for layer in weights)]
    strengths = [
        layer[np.ix_(after, before)] for layer, before, after in zip(weights, drawn[:-1], drawn[1:], strict=True)
    ]
    return Diagram(
        [
            Layer(title, [every[node] for node in nodes], len(every))
            for title, every, nodes in zip(titles, labels, drawn, strict=True)
        ],
        [layer / (layer.max(initial=0) or 1) for layer in strengths],
    )


def _by_attribute(expert: Expert, weights: Array) -> tuple[list[str], Array]:
    """The attributes that are read, most important first, and (neurons, those): how far each one moves each neuron.

    Adding up weights would not do: a category has an input for each of its values, of which only one is ever on.
    """
    encoding = expert.encoding
    read = [[index] for index in encoding.sources.tolist()]
    read += [[condition.index for condition in conjunction] for conjunction in encoding.conjunctions]
    rows = defaultdict[str, set[int]](set)
    for row, indices in enumerate(read):
        for index in indices:
            rows[column_of(expert.features[index]).name].add(row)
    shares = expert.importance()  # a formula has none
    names, facts = sorted(rows, key=lambda name: -shares.get(name, 0)), expert.background.sample(CASES)
    inputs = encoding.encode(with_formulas(expert.rulebook, facts) if expert.written else facts)
    spreads = [(weights[:, own] @ inputs[own]).std(axis=1) for own in (sorted(rows[name]) for name in names)]
    return names, np.reshape(spreads, (len(names), len(weights))).T


def _strongest(totals: Array) -> Array:
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_NODES])
