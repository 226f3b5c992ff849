"""`export` and `import`."""

from collections.abc import Iterator
from dataclasses import asdict

from nnes.errors import listing
from nnes.exchange.contents import RARE, Contents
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
    It says what the file does hold.
    """
    args = call.args
    with call.screen.progress() as progress:
        progress("Exporting", None)
        held = call.kb.export(args.name, args.output, with_cases=args.with_cases, force=args.force)

    def show() -> None:
        call.screen.say(f"Exported {held.expert}@{held.version} to {args.output}, {_cases(held.cases)}.")
        for sentence in _with_cases(held) if held.cases else _without_cases(held):
            call.screen.say(sentence)

    call.screen.result(asdict(held) | {"output": args.output}, show)


def _with_cases(held: Contents) -> Iterator[str]:
    aside = f", with the columns that were set aside: {listing(held.set_aside)}" * bool(held.set_aside)
    yield f"The file holds every case in full{aside}. Give it only to someone who may see them."


def _without_cases(held: Contents) -> Iterator[str]:
    yield "The file holds:"
    yield "- The network, and the names of the attributes and targets."
    if held.labels:
        yield f"- The labels of {listing(f'{name} ({number:,})' for name, number in held.labels.items())}."
    if held.rare_labels:
        rare = listing(f"{name}={label}" for name, labels in held.rare_labels.items() for label in labels)
        yield f"- Rare labels, with under {RARE} cases each, which may point to someone: {rare}."
    if held.ranges:
        yield f"- The {'range' if held.summary else 'scale'} of {listing(held.ranges)}."
    if held.summary:
        yield "- A summary of the cases in groups, the settings, and the held-out scores."
    if held.wording:
        yield "- The description, questions and advice, as they were written."
    if held.by_heart:
        yield "- A truth table or a few patterns, learned by heart: its answers repeat the cases."
    if held.exact_figures:
        yield (
            f"- Exact figures of single cases, in the {'ranges and the summary' if held.summary else 'scales'} of "
            f"{listing(held.exact_figures)}. Learn the expert from its table again to keep them out."
        )
    if held.withheld:
        yield f"The values of {listing(held.withheld)} stay behind: the network does not read them."
    if held.by_heart is None:
        yield "This expert came without its cases, so nnes cannot check it for exact figures or a truth table."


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
