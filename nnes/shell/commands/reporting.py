"""`report`."""

from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.views.blocks import Text
from nnes.views.formats import identity, title
from nnes.views.html.report_file import write_report


@command(
    "report",
    EXPERT,
    Argument("-o", "--output", metavar="FILE", required=True, completes="path", help="An .html file"),
    FORCE,
    examples=["report iris -o iris.html"],
)
def report(call: Call) -> None:
    """Write one page about an expert, to hand to others.

    It says how good the expert is, where it goes wrong, what matters to it, and its rules. The file needs no other,
    and shows none of the cases.
    """
    args = call.args
    with call.screen.progress() as progress:
        expert = write_report(call.kb, args.name, args.output, args.force, progress)
    done = Text(f"Wrote a report on {title(expert)} to {args.output}. Open it in a browser.")
    call.screen.result(identity(expert) | {"output": args.output}, [done])
