"""A graph of lines and points, as SVG."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from markupsafe import Markup

from nnes.arrays import Array, spaced
from nnes.model.columns import plain
from nnes.operations.charts import Graph, Series, round_ticks
from nnes.views.html.elements import tag

WIDTH, HEIGHT = 400, 270
TOP, RIGHT, BOTTOM = 10, WIDTH - 18, HEIGHT - 46
LETTER = 8.5  # about the width of a digit
MOST_POINTS = 600
MOST_MARKED = 12  # a line of so few points shows each
LOOKS = 6  # pairs of a colour and a dash in the stylesheet

Ticks = list[tuple[float, str]]


@dataclass(frozen=True)
class Axis:
    """Maps numbers from `low` to `high` onto the drawing's coordinates from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float
    logarithmic: bool = False

    def place(self, numbers: Array | float) -> Array:
        scale = np.log10 if self.logarithmic else np.asarray
        low, high = scale([self.low, self.high])
        share = (scale(numbers) - low) / (high - low) if high > low else np.full(np.shape(numbers), 0.5)
        return self.start + (0.02 + 0.96 * share) * (self.end - self.start)


def draw_graph(graph: Graph, reach: Sequence[float] = ()) -> Markup:
    """`reach` holds further heights to make room for, so that several graphs can share a scale."""
    places, heights = np.concatenate([each.x for each in graph.series]), graph.heights
    heights = np.append(heights, reach) if reach else heights
    levels = _labelled(graph.log_ticks or round_ticks(heights).tolist())
    left = 28 + LETTER * max((len(text) for _, text in levels), default=0)
    x = Axis(places.min(), places.max(), left, RIGHT)
    y = Axis(heights.min(), heights.max(), BOTTOM, TOP, bool(graph.log_ticks))
    marks = _fitting(list(graph.x_ticks) or _labelled(round_ticks(places).tolist()), RIGHT - left)
    content = [
        _grid(x, y, marks, levels),
        tag("text", graph.x_label, x=(left + RIGHT) / 2, y=HEIGHT - 6, text_anchor="middle"),
        tag("text", graph.y_label, transform=f"translate(13 {(TOP + BOTTOM) / 2}) rotate(-90)", text_anchor="middle"),
        (tag("g", _shapes(series, x, y), class_=look) for series, look in _looks(graph)),
    ]
    description = f"{graph.title}: {graph.y_label} by {graph.x_label}"
    return tag("svg", content, viewBox=f"0 0 {WIDTH} {HEIGHT}", class_="graph", role="img", aria_label=description)


def legend(graph: Graph) -> str:
    def key(series: Series, look: str) -> Markup:
        shape = tag("circle", cx=12, cy=5, r=3) if series.style == "points" else tag("polyline", points="0,5 24,5")
        return tag("svg", shape, width=24, height=10, class_=look, aria_hidden="true")

    entries = [tag("li", key(series, look), series.label) for series, look in _looks(graph)]
    return tag("ul", entries, class_="legend") if len(entries) > 1 else ""


def _looks(graph: Graph) -> Iterator[tuple[Series, str]]:
    """Each series with its classes. The guides come first, so that they lie underneath."""
    numbers = cycle(range(1, LOOKS + 1))
    for series in sorted(graph.series, key=lambda each: each.style != "guide"):
        yield series, "series guide" if series.style == "guide" else f"series look-{next(numbers)} {series.style}"


def _labelled(ticks: list[float]) -> Ticks:
    """Thousands are separated only on an axis that passes 10,000, so that a year stays 2024."""
    large = 10_000 <= max(map(abs, ticks), default=0) < 1e12
    return [(tick, f"{tick:,.12g}" if large else plain(tick, 8)) for tick in ticks]


def _fitting(ticks: Ticks, room: float) -> Ticks:
    """Every tick, or every second or third where their labels would touch."""
    needed = sum(LETTER * (len(text) + 2) for _, text in ticks)
    return ticks[:: int(needed // room) + 1]


def _grid(x: Axis, y: Axis, marks: Ticks, levels: Ticks) -> Iterator[Markup]:
    for level, text in levels:
        at = float(y.place(level))
        yield tag("line", x1=x.start, x2=x.end, y1=at, y2=at, class_="grid")
        yield tag("text", text, x=x.start - 6, y=at + 4, text_anchor="end")
    for mark, text in marks:
        at = float(x.place(mark))
        yield tag("line", x1=at, x2=at, y1=BOTTOM, y2=BOTTOM + 4, class_="axis")
        yield tag("text", text, x=min(at, WIDTH - LETTER * len(text) / 2), y=BOTTOM + 18, text_anchor="middle")
    yield tag("line", x1=x.start, x2=x.end, y1=BOTTOM, y2=BOTTOM, class_="axis")


def _shapes(series: Series, x: Axis, y: Axis) -> Iterator[Markup]:
    shown = spaced(len(series.x), MOST_POINTS)
    points = list(zip(x.place(series.x[shown]).tolist(), y.place(series.y[shown]).tolist(), strict=True))
    if series.style != "points":
        yield tag("polyline", points=" ".join(f"{across:.1f},{down:.1f}" for across, down in points))
    if series.style == "points" or (series.style == "line" and len(points) <= MOST_MARKED):
        yield from (tag("circle", cx=across, cy=down, r=2.8) for across, down in points)
