"""Charts, drawn in a terminal."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
import rich.text
from rich.console import Console

from nnes.arrays import spaced
from nnes.cells import excerpt
from nnes.model.columns import plain
from nnes.operations.charts import Chart, Confusion, Graph, round_ticks
from nnes.views.blocks import Block, Blocks, Heading, Part, Row, Table

WIDEST, HEIGHT = 100, 17
LEGEND_INSET = " " * 8
MOST_POINTS = 1000
MOST_MISTAKES = 15
COLOURS = ("blue+", "orange", "green+", "magenta+", "cyan+", "red+")
MARKS = "*+ox#@"  # where there is no colour to tell the lines apart


def draw_chart(chart: Chart, console: Console, render: Callable[[Block, Console], None]) -> None:
    if isinstance(chart, Confusion):
        for block in _confusion(chart, console.width):
            render(block, console)
    else:
        axes = f"{chart.y_label} by {chart.x_label}"
        render(Heading(axes) if chart.title == chart.y_label else Heading(chart.title, axes), console)
        for line in _graph_lines(chart, console.width, bool(console.color_system) and not console.no_color):
            console.print(rich.text.Text.from_ansi(line), no_wrap=True)


def _confusion(chart: Confusion, width: int) -> Blocks:
    """The matrix where it fits the terminal, and otherwise its largest mistakes."""
    labels, counts = [excerpt(label) for label in chart.labels], chart.counts
    room, digits = min(width, 2 * WIDEST) - max(map(len, labels)), len(str(max(counts.max(), len(labels))))
    named = sum(2 + max(len(label), digits) for label in labels) <= room
    if not named and len(labels) * (2 + digits) + 4 > room:
        yield from _mistakes(chart)
        return
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    rows: list[Row] = [
        [label if named else f"{numbers[true]:>2} {label}", *(_cell(n, said == true) for said, n in enumerate(row))]
        for true, (label, row) in enumerate(zip(labels, counts.tolist(), strict=True))
    ]
    yield Heading(chart.title, "a row for each true class, a column for each answer")
    yield Table(["", *(labels if named else numbers)], rows, align="l" + "r" * len(labels))


def _cell(count: int, right: bool) -> Part:
    return (str(count), "good" if right else "bad") if count else (".", "faint")


def _mistakes(chart: Confusion) -> Blocks:
    rows = [[true, said, f"{count:,}"] for true, said, count in chart.mistakes(MOST_MISTAKES)]
    yield Heading(chart.title, f"{'the commonest' if rows else 'no'} mistakes")
    if rows:
        yield Table(["true class", "answer", "cases"], rows, align="llr")


def _graph_lines(graph: Graph, width: int, coloured: bool) -> list[str]:
    import plotext

    figure, height = plotext.figure, np.log10 if graph.log_ticks else np.asarray
    figure.clear()
    plotext.terminal.limit(False, False)
    figure.theme("simple").plot_size(min(width, WIDEST), HEIGHT).legend(False)
    looks, legend = cycle(zip(COLOURS, MARKS, strict=True)), []
    for series in sorted(graph.series, key=lambda each: each.style != "guide"):
        colour, mark = ("gray", "·") if series.style == "guide" else next(looks)
        fine = series.style == "line" and coloured
        shown = spaced(len(series.x), MOST_POINTS)
        marker = plotext.marker("braille" if fine else mark, colour)
        signal = figure.signal(series.x[shown].tolist(), height(series.y[shown]).tolist(), marker=marker)
        figure.draw(signal.lines(series.style != "points"))
        legend.append(plotext.colorize(f"{'━' if fine else mark} {series.label}", colour).string())
    _mark_axes(figure, graph)
    return [*figure.build().string().splitlines(), *_legend_lines(legend, min(width, WIDEST))]


def _legend_lines(entries: list[str], width: int) -> list[str]:
    """As many coloured entries on each line as fit."""
    lines = [LEGEND_INSET + entries[0]]
    for entry in entries[1:]:
        longer = f"{lines[-1]}   {entry}"
        lines[-1:] = (
            [longer] if rich.text.Text.from_ansi(longer).cell_len <= width else [lines[-1], LEGEND_INSET + entry]
        )
    return lines


def _mark_axes(figure: Any, graph: Graph) -> None:
    """Left to itself, plotext would mark odd numbers, and stretch an axis to zero."""
    places = np.concatenate([each.x for each in graph.series])
    for axis, numbers, log_ticks in [("x", places, []), ("y", graph.heights, graph.log_ticks)]:
        scale, ticks = np.log10 if log_ticks else np.asarray, log_ticks or round_ticks(numbers)
        marks = graph.x_ticks if axis == "x" else ()
        marks = marks or list(zip(scale(ticks).tolist(), (plain(tick, 10) for tick in ticks), strict=True))
        figure.ruler(axis).ticks([place for place, _ in marks], [label for _, label in marks])
        if np.ptp(numbers):
            figure.ruler(axis).lim(*scale([numbers.min(), numbers.max()]).tolist())
