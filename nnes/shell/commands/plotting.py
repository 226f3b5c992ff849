"""`plot`."""

from nnes.errors import Error
from nnes.files import writing
from nnes.shell import picture_charts, terminal_charts
from nnes.shell.charts import as_data, fit_charts, learning_charts
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.shell.formats import title


@command(
    "plot",
    EXPERT,
    Argument("--only", choices=["curves", "fit"], help="Just the learning curves, or just the fit"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="A .png or .svg file, in place of the terminal"),
    FORCE,
    examples=["plot iris", "plot flood --only fit -o flood.png"],
)
def plot(call: Call) -> None:
    """Draw an expert's learning curves, and its fit to held-out cases.

    The fit is a confusion matrix for classes, and desired against predicted for values.
    """
    args, screen, expert = call.args, call.screen, call.expert()
    kinds = {"curves": learning_charts, "fit": fit_charts}
    charts = [chart for kind, make in kinds.items() if args.only in (None, kind) for chart in make(expert)]
    if not charts:
        raise Error(f"{title(expert)} has no {args.only or 'curves or fit'} to draw. Learn it from its table again.")
    shows_cases = args.only != "curves" and any(target.is_number for target in expert.targets)  # a point for each
    data = {"expert": expert.name, "version": expert.version, "output": args.output}
    if args.output is None:
        screen.result(data | {"charts": list(map(as_data, charts))}, lambda: terminal_charts.draw(screen, charts))
    else:
        picture_charts.check_picture(args.output)
        sources = [call.kb.file] if shows_cases and expert.cases else []
        with screen.progress() as progress, writing(args.output, args.force, sources) as draft:
            progress("Drawing", None)
            notes = picture_charts.save(charts, title(expert), draft)
        screen.result(data, lambda: screen.say(f"Drew {title(expert)} in {args.output}."))
        screen.note(*notes)
    if shows_cases and expert.cases is None:
        screen.note("Desired against predicted values needs the cases, and this expert came without them.")
