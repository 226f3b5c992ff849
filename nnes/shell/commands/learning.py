"""`learn`."""

from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.learning.starter import write_starter
from nnes.shell.command import FORCE, Argument, Call, command
from nnes.shell.formats import count, title
from nnes.shell.learning_flags import LEARNING, learning_options
from nnes.shell.reports import show_summary, summary
from nnes.training.workers import workers


@command(
    "learn",
    Argument("source", metavar="TABLE", completes="source", help="A table, a recipe, or a shipped recipe's name"),
    Argument("--name", help="What to call the expert (default: the file's stem)"),
    Argument("--write-recipe", metavar="FILE", completes="path", help="Also write a recipe (.yaml) to fill in"),
    FORCE,
    *LEARNING,
    examples=["learn iris", "learn pumps.xlsx --target fault --ignore notes", "learn flood --preset thesis"],
)
def learn(call: Call) -> None:
    """Learn an expert from a table of solved cases, and store it.

    Learning a name again adds a version.
    """
    screen = call.screen
    with screen.progress() as progress, workers(call.args.jobs, call.args.scheduler) as executor:
        table, recipe = gather(call.args.source, name=call.args.name, **learning_options(call))
        call.kb.check_saving(recipe.name)
        if starter := call.args.write_recipe:
            write_starter(table, recipe, call.args.source, starter, call.args.force)
        expert = acquire(table, recipe, progress, executor)
        progress("Storing", 1)
        expert = call.kb.save(recipe.name, expert)

    def show() -> None:
        record = expert.record
        source = f" from {count(record.rows, 'case')} of {record.origin} in {record.work['seconds']:.1f} s."
        screen.say("Learned ", (title(expert), "bold green"), source)
        show_summary(screen, expert)
        screen.note(*record.notes)
        if starter:
            screen.note(f"Wrote {starter}. Fill in its questions and advice, then run: teach {expert.name} {starter}")

    screen.result(summary(expert), show)
