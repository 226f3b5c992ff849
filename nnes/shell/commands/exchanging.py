"""`export` and `import`."""

from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.shell.formats import count, title


@command(
    "export",
    EXPERT,
    Argument("-o", "--output", metavar="FILE", required=True, completes="path", help="A .yaml or .onnx file"),
    Argument("--with-cases", action="store_true", help="Include the cases, and the columns that were set aside"),
    FORCE,
    examples=["export iris -o iris-expert.yaml", "export iris@1 -o all.yaml --with-cases", "export iris -o iris.onnx"],
)
def export(call: Call) -> None:
    """Write one expert to a file that can be shared.

    It holds no cases unless you ask. Without them it answers and interviews as before, but cannot be taught.
    """
    args = call.args
    with call.screen.progress() as progress:
        progress("Exporting", None)
        expert = call.kb.export(args.name, args.output, with_cases=args.with_cases, force=args.force)
    cases = expert.record.rows * args.with_cases
    call.screen.result(
        {"expert": expert.name, "version": expert.version, "output": args.output, "cases": cases},
        lambda: call.screen.say(f"Exported {title(expert)} to {args.output}, {_cases(cases)}."),
    )


@command(
    "import",
    Argument("file", metavar="FILE", completes="path", help="A .yaml file that `export` wrote"),
    Argument("--name", help="What to call the expert (default: its own name)"),
    examples=["import iris-expert.yaml", "import iris-expert.yaml --name theirs"],
)
def import_(call: Call) -> None:
    """Store an exported expert.

    The file is only data, and is checked first. If the name is taken, it becomes that expert's next version.
    """
    with call.screen.progress() as progress:
        progress("Importing", None)
        expert = call.kb.import_file(call.args.file, call.args.name)
    cases = expert.record.rows if expert.cases else 0
    call.screen.result(
        {"expert": expert.name, "version": expert.version, "cases": cases},
        lambda: call.screen.say("Imported ", (title(expert), "bold green"), f", {_cases(cases)}."),
    )
    if expert.version != 1:
        call.screen.note(f"There was already an expert {expert.name}. Its other versions are kept: see `versions`.")


def _cases(number: int) -> str:
    return f"with its {count(number, 'case')}" if number else "without its cases"
