"""`diff`."""

from nnes.operations.diffing import diff_versions
from nnes.options import number
from nnes.shell.command import Argument, Call, command
from nnes.views.versions import difference_data, difference_view


def whole_number(text: str) -> int:
    return number(0, whole=True).parse(text)


@command(
    "diff",
    Argument("name", metavar="OLD", completes="expert", help="A version; alone, NAME means the one before it and it"),
    Argument("other", metavar="NEW", nargs="?", completes="expert", help="Another (default: the current version)"),
    Argument("--table", completes="path", help="Compare their answers to this table, not to their own cases"),
    Argument("--most", type=whole_number, default=20, metavar="N", help="Disagreements to list (default: 20)"),
    examples=["diff iris", "diff iris@1 iris@2", "diff iris@1 --table datasets/iris.csv"],
)
def diff_(call: Call) -> None:
    """Compare two versions: settings, scores, and the cases on which they disagree.

    Two values disagree when one lies outside the other's interval.
    """
    args = call.args
    with call.screen.progress() as progress:
        found = diff_versions(call.kb, args.name, args.other, table=args.table, most=args.most, progress=progress)
    call.screen.result(difference_data(*found), difference_view(*found))
