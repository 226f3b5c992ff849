"""`export` and `import`."""

from dataclasses import asdict

from nnes.shell.command import EXPERT, FORCE, Argument, Call, command
from nnes.views.blocks import Text
from nnes.views.exports import export_view, with_cases
from nnes.views.formats import identity, title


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
    It says what the file does hold.
    """
    args = call.args
    with call.screen.progress() as progress:
        progress("Exporting", 0)
        held = call.kb.export(args.name, args.output, with_cases=args.with_cases, force=args.force)
    call.screen.result(asdict(held) | {"output": args.output}, export_view(held, args.output))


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
        progress("Importing", 0)
        expert = call.kb.import_file(call.args.file, call.args.name)
    cases = expert.record.rows if expert.cases else 0
    report = Text("Imported ", (title(expert), "result"), f", {with_cases(cases)}.")
    call.screen.result(identity(expert) | {"cases": cases}, [report])
    if expert.version != 1:
        call.screen.note(f"There was already an expert {expert.name}. Its other versions are kept: see `versions`.")
