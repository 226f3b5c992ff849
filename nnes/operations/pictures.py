"""Charts as PNG or SVG, through matplotlib."""

import math
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nnes.cells import escape_controls, excerpt
from nnes.errors import UsageError, import_extra
from nnes.model.columns import plain
from nnes.operations.charts import Chart, Confusion, Graph

FORMATS = (".png", ".svg")
MOST_LABELLED = 40  # classes
STYLES: dict[str, dict[str, Any]] = {
    "line": {"linewidth": 1.5},
    "points": {"linestyle": "", "marker": "o", "markersize": 4, "alpha": 0.6},
    "guide": {"color": "grey", "linestyle": "--", "linewidth": 1},
}
# A label such as $5-$10 is no formula, and an SVG's text is left to the viewer's fonts.
SETTINGS = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9, "axes.formatter.useoffset": False}


def check_picture(path: str | os.PathLike[str]) -> None:
    """Refuse a picture that could not be drawn, before any work is done for it."""
    if Path(path).suffix.lower() not in FORMATS:
        raise UsageError(f"Cannot tell a picture's format from the name {path}. End it with .png or .svg.")
    import_extra("matplotlib", "plot")


def save_picture(charts: Sequence[Chart], heading: str, path: Path) -> list[str]:
    """Draw the charts in one picture, whose format is the path's extension. Returns notes."""
    with import_extra("matplotlib", "plot").rc_context(SETTINGS), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        _figure(charts, heading).savefig(path, dpi=130)
    boxes = path.suffix.lower() == ".png" and any("Glyph" in str(each.message) for each in caught)
    return ["The picture's font lacks some of the labels' letters. An .svg file would show them."] * boxes


def _figure(charts: Sequence[Chart], heading: str) -> Any:
    columns = len(charts) if len(charts) <= 3 else math.ceil(math.sqrt(len(charts)))
    rows = math.ceil(len(charts) / columns)
    classes = max((len(chart.labels) for chart in charts if isinstance(chart, Confusion)), default=0)
    height = 4 + min(classes, MOST_LABELLED) / 8
    figure = import_extra("matplotlib.figure", "plot").Figure(
        (1.4 * height * columns, height * rows), layout="constrained"
    )
    figure.suptitle(excerpt(heading), fontweight="bold")
    for place, chart in enumerate(charts, 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_title(escape_controls(chart.title))
        _draw_confusion(axes, chart) if isinstance(chart, Confusion) else _draw_graph(axes, chart)
    return figure


def _draw_graph(axes: Any, graph: Graph) -> None:
    for series in graph.series:
        lone = {"marker": "o"} if len(series.x) == 1 else {}
        axes.plot(series.x, series.y, label=series.label, **STYLES[series.style] | lone)
    axes.set(xlabel=escape_controls(graph.x_label), ylabel=escape_controls(graph.y_label))
    axes.locator_params("x", integer=graph.series[0].x.dtype.kind == "i")
    if graph.x_ticks:
        axes.set_xticks(*zip(*graph.x_ticks, strict=True))
    if graph.log_ticks:
        axes.set_yscale("log")
        axes.set_yticks(graph.log_ticks, map(plain, graph.log_ticks))
        axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.legend()


def _draw_confusion(axes: Any, chart: Confusion) -> None:
    """Shaded by each true class's share, so that a rare class is as visible as a common one."""
    shares = chart.counts / np.maximum(chart.counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="answer", ylabel="true class")
    if len(chart.labels) <= MOST_LABELLED:
        labels, places = [excerpt(label) for label in chart.labels], range(len(chart.labels))
        axes.set_xticks(places, labels, rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(places, labels)
        for true, said in np.argwhere(chart.counts):
            colour = "white" if shares[true, said] > 0.5 else "black"
            axes.text(said, true, chart.counts[true, said], ha="center", va="center", color=colour)
