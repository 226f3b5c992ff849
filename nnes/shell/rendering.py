"""Blocks, drawn in a terminal. Users' text stays text."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from nnes.cells import escape_controls
from nnes.messages import respelt
from nnes.shell.words import as_flag
from nnes.views.blocks import Bars, Block, Bullets, Emphasis, Gap, Heading, Note, Part, Row, Table, Text

if TYPE_CHECKING:
    import rich.text
    from rich.console import Console

STYLES: dict[Emphasis, str] = {
    "strong": "bold",
    "faint": "dim",
    "result": "bold green",
    "key": "cyan",
    "command": "bold cyan",
    "good": "green",
    "bad": "red",
    "warning": "yellow",
    "error": "bold red",
}
INSET = "  "
BAR = 20  # columns, for and against together


def render(block: Block, console: "Console") -> None:
    match block:
        case Text():
            console.print(styled([INSET * block.inset, *block.parts]))
        case Gap():
            console.print()
        case Heading(text, detail):
            console.print(styled(["\n", (text, "strong"), f": {detail}" * bool(detail)]))
        case Bullets(items):
            console.print(styled(["\n".join(f"- {item}" for item in items)]))
        case Note(text):
            console.print(styled([("Note: ", "warning"), (text, "setting")]), soft_wrap=True)
        case Table():
            _render_table(block, console)
        case Bars():
            _render_table(Table(None, list(_bar_rows(block)), "lrl", inset=True), console)
        case _:
            from nnes.shell.terminal_charts import draw_chart  # late, because `ask` draws none

            draw_chart(block, console, render)


def styled(parts: Iterable[Part]) -> "rich.text.Text":
    import rich.text

    return rich.text.Text.assemble(*((escape_controls(text), style) for text, style in map(_span, parts)))


def _span(part: Part) -> tuple[str, str]:
    if isinstance(part, str):
        return part, ""
    text, emphasis = part
    return (respelt(text, as_flag), "") if emphasis == "setting" else (text, STYLES[emphasis])


def _render_table(table: Table, console: "Console") -> None:
    """Aligned columns, wrapped and never cut."""
    import rich.table
    import rich.text

    grid = rich.table.Table(box=None, show_header=bool(table.header), header_style="bold", pad_edge=False)
    for index, title in enumerate(table.header or [""] * len(table.rows[0] if table.rows else "")):
        grid.add_column(styled([title]), justify="right" if table.align[index:][:1] == "r" else "left", overflow="fold")
    for first, *rest in table.rows:
        grid.add_row(styled([INSET * table.inset, first]), *(styled([cell]) for cell in rest))
    for line in console.render_lines(grid, pad=False):
        text = rich.text.Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text, soft_wrap=True)


def _bar_rows(bars: Bars) -> Iterator[Row]:
    """Bars from one axis: to the right for, and to the left against."""
    sizes = [0, *(step.size for step in bars.steps)]
    span = max(sizes) - min(sizes) or 1
    axis = round(BAR * -min(sizes) / span)
    yield (bars.start.label, "faint"), (bars.start.text, "faint"), ""
    for label, text, size in bars.steps:
        bar = "█" * round(BAR * abs(size) / span)
        yield label, text, (f"{bar}│".rjust(axis + 1), "bad") if size < 0 else (f"{' ' * axis}│{bar}", "good")
    yield (bars.total.label, "strong"), (bars.total.text, "strong"), ""
