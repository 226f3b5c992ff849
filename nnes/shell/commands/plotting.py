"""`plot`."""

from nnes.operations.plotting import KINDS, plot
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.views.blocks import Text
from nnes.views.formats import identity, title


@command(
    "plot",
    EXPERT,
    Argument("--only", choices=list(KINDS), help="Just one kind of chart"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="A .png or .svg file, in place of the terminal"),
    FORCE,
    examples=["plot iris", "plot iris --only roc", "plot flood --only fit -o flood.png"],
)
def plot_(call: Call) -> None:
    """Draw an expert's learning curves, and its fit to held-out cases.

    The fit is a confusion matrix for classes, and desired against predicted for values.
    Classes also get ROC, precision-recall and calibration curves.
    """
    args, screen = call.args, call.screen
    with screen.progress() as progress:
        expert, charts, notes = plot(call.kb, args.name, args.output, args.only, args.force, progress)
    data = identity(expert) | {"output": args.output}
    if args.output is None:
        screen.result(data | {"charts": [chart.as_dict() for chart in charts]}, charts)
    else:
        screen.result(data, [Text(f"Drew {title(expert)} in {args.output}.")])
    screen.note(*notes)
