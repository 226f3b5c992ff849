"""`rules` and `recipe`."""

from nnes.errors import UsageError
from nnes.forecaster import Forecaster
from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.views.blocks import Gap, Note, Text
from nnes.views.formats import identity
from nnes.views.reasons import rules_data, rules_view
from nnes.views.written import written_view


@command(
    "rules",
    EXPERT,
    Argument("--most", metavar="N", type=int, default=25, help="The most rules in a list (default: 25)"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="Also write them as a recipe (.yaml) to adopt"),
    FORCE,
    examples=["rules iris", "rules car --most 8", "rules iris -o iris-rules.yaml"],
)
def rules(call: Call) -> None:
    """Print an expert's written rules, and its network as an ordered list of IF-THEN rules.

    Beside each rule of the list are the share of the cases that it decides, and how often the network agrees on those.
    """
    args, expert = call.args, call.expert()
    if args.output and isinstance(expert, Forecaster):
        raise UsageError(f"{expert.name} is a forecaster, which cannot be taught rules. Leave out -o to read them.")
    with call.screen.progress() as progress:
        found = expert.rules(args.most, progress) if expert.has_network else None
    hints = []
    if args.output:
        from nnes.operations.recipes import write_expert_recipe

        write_expert_recipe(expert, args.output, args.force, found)
        hints.append(Note(f"Wrote {args.output}. Keep the rules that you trust, then run: {_teach(call)}"))
    written = {"written": [rule.as_dict() for rule in expert.rulebook.rules] if expert.written else []}
    data = (rules_data(expert, found) if found else identity(expert)) | written
    extracted = [*[Gap()] * bool(expert.written), *rules_view(expert, found)] if found else []
    call.screen.result(data, [*written_view(expert), *extracted], hints)


@command(
    "recipe",
    EXPERT,
    Argument("-o", "--output", metavar="FILE", completes="path", help="The file (.yaml) to write (default: NAME.yaml)"),
    FORCE,
    examples=["recipe iris", "recipe pumps@2 -o old.yaml"],
)
def recipe(call: Call) -> None:
    """Write an expert's recipe: its questions, advice, rules and formulas, to edit and to teach back."""
    from nnes.operations.recipes import write_expert_recipe

    args, expert = call.args, call.expert()
    args.output = args.output or f"{expert.name}.yaml"
    write_expert_recipe(expert, args.output, args.force)
    done = Text(f"Wrote {args.output}. Edit it, then run: ", (_teach(call), "command"))
    call.screen.result(identity(expert) | {"file": args.output}, [done])


def _teach(call: Call) -> str:
    return f"teach {call.args.name} {call.args.output}"
