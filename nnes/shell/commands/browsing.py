"""`list`, `versions` and `show`."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from nnes.knowledge.catalogue import Listing
from nnes.shell.command import EXPERT, Argument, Call, command
from nnes.shell.formats import count, figure, percent, title
from nnes.shell.portrait import neurons, portrait, show_neurons, show_portrait
from nnes.shell.screen import Part


@command("list", examples=["list", "list --kb plant.db"])
def list_(call: Call) -> None:
    """List the experts, each at its current version."""
    listed = call.kb.experts()

    def show() -> None:
        if not listed:
            return call.screen.say("There are no experts yet. Learn one, such as: learn iris")
        rows: list[Sequence[Part]] = [((each.expert, "bold"), *_brief(each)) for each in listed]
        return call.screen.table(["expert", "version", "cases", "held out", "stored"], rows, align="lrr")

    call.screen.result([asdict(each) for each in listed], show)


@command("versions", EXPERT, examples=["versions iris"])
def versions(call: Call) -> None:
    """List an expert's versions."""
    listed = call.kb.versions(call.args.name)
    rows: list[Sequence[Part]] = [
        (("current" * each.current, "bold green"), *_brief(each), each.origin) for each in listed
    ]
    call.screen.result(
        [asdict(each) for each in listed],
        lambda: call.screen.table([listed[0].expert, "version", "cases", "held out", "stored", "from"], rows, "lrr"),
    )


@command(
    "show",
    EXPERT,
    Argument("--weights", action="store_true", help="Add every neuron's weights"),
    examples=["show iris", "show iris@1 --weights"],
)
def show(call: Call) -> None:
    """Show what an expert knows, where it came from, and how good it is."""
    screen, expert = call.screen, call.expert()
    (listing,) = (each for each in call.kb.versions(call.args.name) if each.version == expert.version)
    with screen.progress() as progress:
        progress("Ranking the attributes", None)
        data = portrait(expert) | {"created": listing.created, "current": listing.current}
    if call.args.weights:
        data |= neurons(expert)

    def draw() -> None:
        source = f"{count(expert.record.rows, 'case')} of {expert.record.origin}"
        screen.say((title(expert), "bold green"), f", stored {_local(listing.created)}, learned from {source}.")
        show_portrait(screen, expert)
        if call.args.weights:
            show_neurons(screen, data)
        screen.note(*expert.record.notes)

    screen.result(data, draw)


def _brief(listing: Listing) -> tuple[str, ...]:
    scores = [
        f"{target} {percent(score['accuracy'])}"
        if "accuracy" in score
        else f"{target} RMSE {figure(score.get('rmse'))}"
        for target, score in listing.held_out.items()
    ]
    return str(listing.version), f"{listing.rows:,}", "; ".join(scores), _local(listing.created)


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
