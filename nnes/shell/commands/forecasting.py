"""`forecast`."""

from nnes.operations.forecasting import forecast
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command, flags
from nnes.tables.reading import Reading
from nnes.views.blocks import Note, Text
from nnes.views.forecasts import forecast_data, forecast_view
from nnes.views.formats import count


@command(
    "forecast",
    EXPERT,
    Argument(
        "table", metavar="TABLE", nargs="?", completes="path", help="Readings to go on from (default: the stored)"
    ),
    Argument("-o", "--output", metavar="FILE", completes="path", help="A .png or .svg plot, or a table such as .csv"),
    FORCE,
    *flags(Reading),
    examples=["forecast river", "forecast river -o week.png", "forecast river latest.csv -o week.xlsx"],
)
def forecast_(call: Call) -> None:
    """Give a forecaster's next steps, with their 90% intervals and a plot.

    A table's readings carry on from the stored history, and are not stored. To store them, use teach.
    """
    args, screen = call.args, call.screen
    outlook = forecast(call.kb, args.name, args.table, args.output, args.force, **call.given(Reading))
    if args.output is None:
        screen.result(forecast_data(outlook), forecast_view(outlook))
    elif args.output == "-":  # the table has gone to standard output
        screen.note(*outlook.notes)
    else:
        written = Text(f"Wrote {count(len(outlook.answers), 'forecast')} to {args.output}.")
        screen.result(forecast_data(outlook) | {"output": args.output}, [written], map(Note, outlook.notes))
