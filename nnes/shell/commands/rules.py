"""`rules`."""

from nnes.shell.command import EXPERT, Argument, Call, command
from nnes.shell.reasons import show_rules
from nnes.shell.reports import per_target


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
    data = {
        "expert": expert.name,
        "version": expert.version,
        "rules": per_target({each.target: [rule.as_dict() for rule in each.rules] for each in found.lists}),
        "agreement": per_target({each.target: each.agreement for each in found.lists}),
        "rmse": per_target({each.target: each.rmse for each in found.lists}),
        "tested": found.tested,
        "imagined": found.imagined,
    }
    call.screen.result(data, lambda: show_rules(call.screen, expert, found))
