"""The stored experts, and their versions."""

from collections.abc import Sequence

from nnes.knowledge.catalogue import Listing
from nnes.views.blocks import Blocks, Row, Table, Text
from nnes.views.formats import figure, local_time, percent

NO_EXPERTS = "There are no experts yet. Learn one, such as: learn iris"
COLUMNS = ("version", "cases", "held out", "stored")


def experts_view(listed: Sequence[Listing]) -> Blocks:
    rows: list[Row] = [[(each.expert, "strong"), *_cells(each)] for each in listed]
    yield Table(["expert", *COLUMNS], rows, "lrr") if rows else Text(NO_EXPERTS)


def versions_view(listed: Sequence[Listing]) -> Blocks:
    rows: list[Row] = [[("current" * each.current, "result"), *_cells(each), each.origin] for each in listed]
    yield Table([listed[0].expert, *COLUMNS, "from"], rows, "lrr")


def _cells(stored: Listing) -> tuple[str, ...]:
    scores = [
        f"{name} {percent(score['accuracy'])}" if "accuracy" in score else f"{name} RMSE {figure(score.get('rmse'))}"
        for name, score in stored.held_out.items()
    ]
    return str(stored.version), f"{stored.rows:,}", "; ".join(scores), local_time(stored.created)
