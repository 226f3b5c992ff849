"""Blocks, drawn on a page. Users' text stays text, and nothing needs a script or a style attribute."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from markupsafe import Markup

from nnes.views.blocks import Bar, Bars, Block, Bullets, Emphasis, Gap, Heading, Note, Part, Row, Table, Text
from nnes.views.html.elements import joined, scrolling, tag
from nnes.views.html.settings import for_page

ELEMENTS: dict[Emphasis, str] = {"strong": "strong", "result": "strong", "error": "strong", "command": "code"}
WORDS = (Text, Gap, Heading, Bullets, Note, Table, Bars)  # every other block is a chart


def render(blocks: Iterable[Block], level: int = 2) -> Markup:
    """`level` is that of the headings. Charts that follow one another share a grid."""
    return joined(
        [_words(block, level) for block in group] if are_words else _charts(group)
        for are_words, group in groupby(blocks, lambda block: isinstance(block, WORDS))
    )


def _words(block: Block, level: int) -> Markup:
    match block:
        case Text():
            return tag("p", map(_part, block.parts), class_="inset" if block.inset else None)
        case Heading(text, detail):
            return tag(f"h{level}", text, [" ", tag("small", detail)] if detail else "")
        case Bullets(items):
            return tag("ul", (tag("li", item) for item in items))
        case Note(text):
            return tag("p", for_page(text), class_="note")
        case Table():
            return _table(block)
        case Bars():
            return tag("table", tag("tbody", _bar_rows(block)), class_="bars")
    return Markup()  # a gap: the stylesheet spaces the blocks


def _charts(charts: Iterable[Block]) -> Markup:
    from nnes.views.html.charts import draw_chart  # late, because a consultation draws none

    return tag("div", map(draw_chart, charts), class_="charts")


def _part(part: Part) -> str:
    if isinstance(part, str):
        return part
    text, emphasis = part
    if emphasis == "setting":
        return for_page(text)
    return tag(ELEMENTS.get(emphasis, "span"), text, class_=emphasis) if text else ""


def _table(table: Table) -> Markup:
    def side(index: int) -> str | None:
        return "number" if table.align[index:][:1] == "r" else None

    def row(cells: Row) -> Markup:
        return tag("tr", (tag("td", _part(cell), class_=side(index)) for index, cell in enumerate(cells)))

    body = tag("tbody", map(row, table.rows))
    if not table.header:
        return tag("table", body, class_="pairs")
    titles = (
        tag("th", title, scope="col", class_=side(index)) if title else tag("td")
        for index, title in enumerate(table.header)
    )
    return scrolling(tag("table", tag("thead", tag("tr", titles)), body), ", ".join(filter(None, table.header)))


def _bar_rows(bars: Bars) -> Iterator[Markup]:
    """Bars from one axis: to the right for, and to the left against."""
    sizes = [0, *(step.size for step in bars.steps)]
    span = max(sizes) - min(sizes) or 1
    axis = -min(sizes) / span
    yield bar_row(bars.start, "", "faint")
    for step in bars.steps:
        yield bar_row(step, bar(axis, step.size / span, "against" if step.size < 0 else "for"))
    yield bar_row(bars.total, "", "total")


def bar_row(words: Bar, drawing: str, style: str | None = None) -> Markup:
    cells = tag("th", words.label, scope="row"), tag("td", words.text, class_="number"), tag("td", drawing)
    return tag("tr", cells, class_=style)


def bar(start: float, length: float, style: str = "for") -> Markup:
    """`start` and `length` are shares of the width. The figure beside it says the same, so it is only decoration."""
    left, axis = f"{min(start, start + length):.1%}", f"{start:.1%}"
    shapes = [
        tag("rect", x=left, y=3, width=f"{abs(length):.1%}", height=14, rx=2, class_=style),
        tag("line", x1=axis, x2=axis, y1=0, y2=20, class_="axis"),
    ]
    return tag("svg", shapes, class_="bar", width="100%", height=20, aria_hidden="true")
