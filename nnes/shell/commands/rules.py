"""`rules`."""

from nnes.shell.command import EXPERT, Argument, Call, command
from nnes.views.reasons import rules_data, rules_view


@command(
    "rules",
    EXPERT,
    Argument("--most", metavar="N", type=int, default=25, help="The most rules in a list (default: 25)"),
    examples=["rules iris", "rules car --most 8"],
)
def rules(call: Call) -> None:
    """Print an expert as an ordered list of IF-THEN rules, and how faithful they are.

    Beside each rule are the share of the cases that it decides, and how often the network agrees on those.
    """
    expert = call.expert()
    with call.screen.progress() as progress:
        found = expert.rules(call.args.most, progress)
    call.screen.result(rules_data(expert, found), rules_view(expert, found))
