"""Charts as inline SVG and shaded tables. Colours come from the stylesheet, by class."""

from functools import singledispatch

from markupsafe import Markup

from nnes.operations.charts import Confusion, Graph
from nnes.views.html.elements import Content, scrolling, tag
from nnes.views.html.graphs import draw_graph, legend

MOST_CLASSES = 20  # in a matrix; with more, the commonest mistakes are listed
MOST_NAMED = 6  # columns that are headed by their class; with more, by its number
MOST_MISTAKES = 15
SHADES = 4


@singledispatch
def draw_chart(chart: object) -> Markup:
    raise TypeError(f"{type(chart).__name__} is not a chart")


def figure(title: str, *content: Content, style: str | None = None) -> Markup:
    return tag("figure", tag("figcaption", title), content, class_=style)


@draw_chart.register
def _graph(graph: Graph) -> Markup:
    return figure(graph.title, draw_graph(graph), legend(graph))


@draw_chart.register
def _confusion(chart: Confusion) -> Markup:
    if len(chart.labels) > MOST_CLASSES:
        return figure(f"{chart.title}: the commonest mistakes", scrolling(_mistakes(chart), chart.title))
    guide = tag("p", "A row for each true class, and a column for each answer. The diagonal is right.", class_="hint")
    return figure(chart.title, guide, scrolling(_matrix(chart), chart.title), style="wide")


def _matrix(chart: Confusion) -> Markup:
    """Shaded by each true class's share, so that a rare class is as visible as a common one."""
    named = len(chart.labels) <= MOST_NAMED
    numbers = [str(number) for number in range(1, len(chart.labels) + 1)]
    titles = (tag("th", title, scope="col") for title in (chart.labels if named else numbers))
    rows = (
        tag(
            "tr",
            tag("th", label if named else f"{numbers[true]}. {label}", scope="row"),
            (_cell(count, sum(counts), said == true) for said, count in enumerate(counts)),
        )
        for true, (label, counts) in enumerate(zip(chart.labels, chart.counts.tolist(), strict=True))
    )
    return tag("table", tag("thead", tag("tr", tag("td"), titles)), tag("tbody", rows), class_="matrix")


def _cell(count: int, total: int, right: bool) -> Markup:
    if not count:
        return tag("td", "0", class_="faint")
    return tag("td", f"{count:,}", class_=f"{'right' if right else 'wrong'} shade-{-(-SHADES * count // total)}")


def _mistakes(chart: Confusion) -> Markup:
    titles = (tag("th", title, scope="col") for title in ("true class", "answer", "cases"))
    rows = (
        tag("tr", tag("td", true), tag("td", said), tag("td", f"{count:,}"))
        for true, said, count in chart.mistakes(MOST_MISTAKES)
    )
    return tag("table", tag("thead", tag("tr", titles)), tag("tbody", rows))
