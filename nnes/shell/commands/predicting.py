"""`predict`."""

from collections.abc import Iterable
from dataclasses import asdict

import polars as pl

from nnes.operations.predicting import Prediction, predict_to_file
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command, flags
from nnes.tables.reading import Reading
from nnes.tables.write import write_table
from nnes.views.blocks import Text
from nnes.views.formats import count, identity


@command(
    "predict",
    EXPERT,
    Argument("table", metavar="TABLE", completes="path", help="The cases to answer; - is standard input"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file"),
    Argument("--missing-ok", action="store_true", help="Count a column that the table lacks as unknown"),
    Argument("--probabilities", action="store_true", help="Add a column for each class, with its probability"),
    FORCE,
    *flags(Reading),
    examples=["predict car datasets/car.csv -o answers.csv", "predict flood datasets/flood.csv"],
)
def predict(call: Call) -> None:
    """Answer every row of a table.

    Each row comes back as it came, with <target>_predicted, confidence (or low and high) and note.
    Without -o they go to standard output, as CSV. Columns that have shifted since learning are reported.
    """
    args, screen = call.args, call.screen
    options = call.given(Reading) | {"missing_ok": args.missing_ok, "probabilities": args.probabilities}
    if args.output in (None, "-"):
        done = Prediction(call.expert())
        sheets = done.sheets(args.table, **options)
        _print_json(sheets) if args.json else write_table(sheets, "-")
    else:
        with screen.progress() as progress:
            done = predict_to_file(
                call.kb, args.name, args.table, args.output, args.force, progress=progress, **options
            )
        data = {"output": args.output, "rows": done.rows, "noted": done.noted, "notes": done.notes}
        data["drift"] = [asdict(shift) for shift in done.drift]
        noted = f"; {done.noted:,} with a note" * bool(done.noted)
        report = Text(f"Answered {count(done.rows, 'row')} in {args.output}{noted}.")
        screen.result(identity(done.expert) | data, [report])
    screen.note(*done.notes)


def _print_json(sheets: Iterable[pl.DataFrame]) -> None:
    """One array, written a piece at a time."""
    opening = "["
    for sheet in sheets:
        if sheet.height:
            print(opening, sheet.write_json()[1:-1], sep="", end="")
            opening = ",\n"
    print("[]" if opening == "[" else "]")
