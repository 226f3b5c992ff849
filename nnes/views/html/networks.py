"""A network's diagram, as SVG."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from nnes.arrays import Array
from nnes.operations.diagrams import Diagram, Layer
from nnes.views.html.elements import scrolling, tag

ROW, TOP, SPAN = 26, 42, 380  # a node's height, the titles' height, and the width from the first layer to the last
LETTER, LONGEST_LABEL = 7.4, 24
FAINTEST = 0.08  # a weaker connection is not drawn


def draw_network(diagram: Diagram) -> Markup:
    layers = diagram.layers
    left, right = (50 + LETTER * max(map(len, map(_short, each.labels)), default=0) for each in (layers[0], layers[-1]))
    rows = max(len(layer.labels) for layer in layers)
    across = np.linspace(left, left + SPAN, len(layers)).tolist()
    down = [TOP + ROW * (np.arange(len(layer.labels)) + (1 + rows - len(layer.labels)) / 2) for layer in layers]
    content = [
        (_connections(each, across[at : at + 2], down[at : at + 2]) for at, each in enumerate(diagram.strengths)),
        (_nodes(layer, across[at], down[at], at == 0) for at, layer in enumerate(layers)),
    ]
    description = "The network: " + ", then ".join(f"{layer.size} {layer.title}" for layer in layers)
    box = f"0 0 {left + SPAN + right:.0f} {TOP + ROW * rows}"
    return scrolling(
        tag("svg", content, viewBox=box, class_="graph network", role="img", aria_label=description), "Network"
    )


def _short(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"


def _connections(strengths: Array, across: list[float], down: list[Array]) -> Iterator[Markup]:
    for after, before in np.argwhere(strengths >= FAINTEST):
        strength = strengths[after, before]
        ends = {"x1": across[0], "y1": down[0][before], "x2": across[1], "y2": down[1][after]}
        yield tag("line", **ends, stroke_width=0.4 + 2.2 * strength, stroke_opacity=0.08 + 0.7 * strength**2)


def _nodes(layer: Layer, x: float, down: Array, first: bool) -> Iterator[Markup]:
    drawn = f"{len(layer.labels)} of " * (len(layer.labels) < layer.size)
    yield tag("text", layer.title, x=x, y=14, text_anchor="middle", class_="name")
    yield tag("text", f"{drawn}{layer.size}", x=x, y=31, text_anchor="middle")
    for label, y in zip(layer.labels, down.tolist(), strict=True):
        yield tag("circle", cx=x, cy=y, r=7)
        if label:
            side, anchor = (-13, "end") if first else (13, "start")
            yield tag("text", _short(label), x=x + side, y=y + 4.5, text_anchor=anchor, class_="name")
