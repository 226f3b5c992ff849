"""`learn`."""

from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.operations.learning import learn_and_store
from nnes.shell.command import FORCE, Argument, Call, command
from nnes.shell.learning_flags import LEARNING, learning_options
from nnes.views.blocks import Blocks, Note, Text
from nnes.views.expert_summary import learned_data, learned_view


@command(
    "learn",
    Argument("source", metavar="TABLE", completes="source", help="A table, a recipe, or a shipped recipe's name"),
    Argument("--name", help="What to call the expert (default: the file's stem)"),
    Argument("--write-recipe", metavar="FILE", completes="path", help="Also write a recipe (.yaml) to fill in"),
    FORCE,
    *LEARNING,
    examples=[
        "learn iris",
        "learn pumps.xlsx --target fault --ignore notes",
        "learn flood --preset thesis",
        "learn sales.csv --horizon 14 --group shop --known promotion",
    ],
)
def learn(call: Call) -> None:
    """Learn an expert from a table of solved cases, and store it.

    A table of just a time and a value is a series, and gives a forecaster. Learning a name again adds a version.
    """
    args, starter = call.args, call.args.write_recipe
    with call.screen.progress() as progress:
        expert = learn_and_store(
            call.kb, args.source, args.name, starter, args.force, progress, **learning_options(call)
        )
    hint = Note(f"Wrote {starter}. Fill in its questions and advice, then run: teach {expert.name} {starter}")
    call.screen.result(learned_data(expert), learned_view(expert), [hint] if starter else [], _next_step(expert))


def _next_step(expert: Expert) -> Blocks:
    if isinstance(expert, Forecaster):
        yield Text("For the next steps: ", (f"nnes forecast {expert.name}", "command"))
