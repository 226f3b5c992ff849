"""A network as a diagram: its strongest neurons in layers, and the strength of the connections between them."""

from typing import NamedTuple

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert

MOST_NODES = 12  # in a layer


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
    names, feeds = _feeds(expert)
    weights[0] = np.sqrt(weights[0] ** 2 @ feeds)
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


def _feeds(expert: Expert) -> tuple[list[str], Array]:
    """The attributes that are read, most important first, and (inputs, those): whether each input reads each."""
    encoding = expert.encoding
    read = [[index] for index in encoding.sources.tolist()]
    read += [[condition.index for condition in conjunction] for conjunction in encoding.conjunctions]
    order = [index for index in np.argsort(-expert.influence, kind="stable").tolist() if encoding.used[index]]
    places, feeds = {index: place for place, index in enumerate(order)}, np.zeros((len(read), len(order)), bool)
    for row, indices in zip(feeds, read, strict=True):
        row[[places[index] for index in indices]] = True
    return [encoding.attributes[index].name for index in order], feeds


def _strongest(totals: Array) -> Array:
    return np.sort(np.argsort(-totals, kind="stable")[:MOST_NODES])
