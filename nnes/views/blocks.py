"""The blocks that a view is made of. They hold plain text and numbers, which each renderer must escape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from nnes.operations.charts import Chart

# A "setting" is written as in a note, and the renderer respells it.
Emphasis = Literal["strong", "faint", "result", "key", "command", "setting", "good", "bad", "warning", "error"]
Part = str | tuple[str, Emphasis]
Row = Sequence[Part]


@dataclass(init=False)
class Text:
    """A paragraph. An inset one belongs to the block before it."""

    parts: Sequence[Part]
    inset: bool

    def __init__(self, *parts: Part, inset: bool = False) -> None:
        self.parts, self.inset = parts, inset


class Heading(NamedTuple):
    text: str
    detail: str = ""


class Bullets(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str] | None
    rows: Sequence[Row]
    align: str = ""  # an `r` at the place of each right-aligned column
    inset: bool = False  # the rows


class Bar(NamedTuple):
    label: str
    text: str  # the size, as it is read
    size: float


class Bars(NamedTuple):
    """Signed contributions, which lead from a starting figure to a total."""

    start: Bar
    steps: Sequence[Bar]
    total: Bar


class Note(NamedTuple):
    """A remark beside the result. The renderer respells the settings in it, with `nnes.messages.respelt`."""

    text: str


class Gap:
    """A break between two groups of blocks. A heading or a chart has its own."""


Block: TypeAlias = "Text | Heading | Bullets | Table | Bars | Note | Gap | Chart"
Blocks = Iterator[Block]
