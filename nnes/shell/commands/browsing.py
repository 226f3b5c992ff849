"""`list`, `versions` and `show`."""

from dataclasses import asdict

from nnes.operations.browsing import show
from nnes.shell.command import EXPERT, Argument, Call, command
from nnes.views.catalogue import experts_view, versions_view
from nnes.views.expert_summary import summary_data, summary_view


@command("list", examples=["list", "list --kb plant.db"])
def list_(call: Call) -> None:
    """List the experts, each at its current version."""
    listed = call.kb.experts()
    call.screen.result([asdict(each) for each in listed], experts_view(listed))


@command("versions", EXPERT, examples=["versions iris"])
def versions(call: Call) -> None:
    """List an expert's versions."""
    listed = call.kb.versions(call.args.name)
    call.screen.result([asdict(each) for each in listed], versions_view(listed))


@command(
    "show",
    EXPERT,
    Argument("--weights", action="store_true", help="Add every neuron's weights"),
    examples=["show iris", "show iris@1 --weights"],
)
def show_(call: Call) -> None:
    """Show what an expert knows, where it came from, and how good it is."""
    with call.screen.progress() as progress:
        summary = show(call.kb, call.args.name, progress)
    call.screen.result(summary_data(summary, call.args.weights), summary_view(summary, call.args.weights))
