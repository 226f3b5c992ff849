"""`predict`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field

import polars as pl

from nnes.expert import Expert
from nnes.model.sheet import answered
from nnes.options import updated
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command, flags
from nnes.shell.formats import count
from nnes.tables.read import read_batches
from nnes.tables.reading import Reading
from nnes.tables.write import write_table


@dataclass
class Tally:
    rows: int = 0
    noted: int = 0  # rows with a note
    notes: list[str] = field(default_factory=list)  # on how the table was read


@command(
    "predict",
    EXPERT,
    Argument("table", metavar="TABLE", completes="path", help="The cases to answer; - is standard input"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file"),
    Argument("--missing-ok", action="store_true", help="Count a column that the table lacks as unknown"),
    FORCE,
    *flags(Reading),
    examples=["predict car datasets/car.csv -o answers.csv", "predict flood datasets/flood.csv"],
)
def predict(call: Call) -> None:
    """Answer every row of a table.

    Each row comes back as it came, with <target>_predicted, confidence (or low and high) and note.
    Without -o they go to standard output, as CSV.
    """
    args, screen, expert = call.args, call.screen, call.expert()
    tally = Tally()
    if args.output in (None, "-"):
        sheets = _sheets(call, expert, tally, lambda *_: None)
        _print_json(sheets) if args.json else write_table(sheets, "-")
    else:
        with screen.progress() as progress:
            write_table(_sheets(call, expert, tally, progress), args.output, args.force, [args.table, call.kb.file])
        noted = f"; {tally.noted:,} with a note" * bool(tally.noted)
        screen.result(
            {"expert": expert.name, "version": expert.version, "output": args.output, **asdict(tally)},
            lambda: screen.say(f"Answered {count(tally.rows, 'row')} in {args.output}{noted}."),
        )
    screen.note(*tally.notes)


def _sheets(call: Call, expert: Expert, tally: Tally, progress: Callable[[str, None], None]) -> Iterator[pl.DataFrame]:
    for table in read_batches(call.args.table, updated(Reading(), call.given(Reading)), expert.record.columns):
        sheet = answered(table, expert.predict(table, missing_ok=call.args.missing_ok))
        tally.rows += sheet.height
        tally.noted += sheet.to_series(-1).count()
        tally.notes += [note for note in table.notes if note not in tally.notes]
        progress(f"Answered {tally.rows:,} rows", None)
        yield sheet


def _print_json(sheets: Iterable[pl.DataFrame]) -> None:
    """One array, written a piece at a time."""
    opening = "["
    for sheet in sheets:
        if sheet.height:
            print(opening, sheet.write_json()[1:-1], sep="", end="")
            opening = ",\n"
    print("[]" if opening == "[" else "]")
