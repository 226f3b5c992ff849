"""`evaluate` and `compare`."""

import argparse
import re
from pathlib import Path

from nnes.errors import UsageError
from nnes.evaluation.compare import Comparing
from nnes.evaluation.evaluate import evaluate
from nnes.evaluation.folds import Folding
from nnes.operations.comparing import check_overlay, compare_and_write, overlay
from nnes.options import declared
from nnes.recipes.files import find_recipe
from nnes.shell.command import FORCE, Argument, Call, command, flags
from nnes.shell.learning_flags import LEARNING, learning_options
from nnes.tables.reading import Reading
from nnes.views.blocks import Note, Text
from nnes.views.evaluations import comparison_view, evaluation_data, evaluation_view


@command(
    "evaluate",
    Argument("subject", metavar="[NAME] TABLE", completes="source", help="A table or a recipe; or first an expert"),
    Argument("table", nargs="?", metavar="", completes="path", help=argparse.SUPPRESS),
    *flags(Folding),
    Argument("--missing-ok", action="store_true", help="With NAME: count a column that the table lacks as unknown"),
    *LEARNING,
    examples=["evaluate iris datasets/iris.csv", "evaluate wine --folds 10", "evaluate flood --folds loo"],
)
def evaluate_command(call: Call) -> None:
    """Score a stored expert on a table, or cross-validate a way of learning.

    With a table alone, all of learning is repeated in each fold, and nothing is stored.
    """
    args, options, expert = call.args, learning_options(call) | call.given(Folding), None
    if args.table is None:
        _check_table_alone(call)
    elif learning := [key for key, value in options.items() if value and key not in declared(Reading)]:
        raise UsageError(f"A stored expert is scored as it is, so {learning[0]} cannot apply. Give the table alone.")
    else:
        expert, options = call.kb.load(args.subject), call.given(Reading) | {"missing_ok": args.missing_ok}
    with call.screen.progress() as progress:
        evaluation = evaluate(expert or args.subject, args.table, progress=progress, **options)
    call.screen.result(evaluation_data(evaluation, expert), evaluation_view(evaluation, expert))


def _check_table_alone(call: Call) -> None:
    subject = call.args.subject
    if call.args.missing_ok:
        raise UsageError("--missing-ok is for scoring a stored expert: evaluate NAME TABLE.")
    if re.fullmatch(r"\w[\w@-]*", subject) and not Path(subject).exists() and not find_recipe(subject):
        raise UsageError(f"There is no table or recipe {subject}. To score a stored expert: evaluate {subject} TABLE")


@command(
    "compare",
    Argument("source", metavar="TABLE", completes="source", help="A table, a recipe, or a shipped recipe's name"),
    *flags(Comparing),
    Argument("--plot", action="store_true", help="Overlay the published methods' curves in the terminal"),
    Argument("-o", "--output", metavar="FILE", completes="path", help="Overlay them in a .png or .svg file"),
    Argument("--curves", metavar="FILE", completes="path", help="Write every run's curves to a .csv file"),
    FORCE,
    *LEARNING,
    examples=["compare iris --plot", "compare iris --only bp,gabp --repeats 3 --split row --curves curves.csv"],
)
def compare_command(call: Call) -> None:
    """Set BP, the GA, GA-BP and other ways of learning side by side, on the same folds.

    The others are the default learner, its rules, its most similar cases, and a linear model.
    Settings go to the published methods, under the paper's preset unless another is given.
    """
    args, options = call.args, learning_options(call) | call.given(Comparing)
    if args.plot:
        check_overlay(options)
    with call.screen.progress() as progress:
        comparison = compare_and_write(args.source, args.output, args.curves, args.force, progress=progress, **options)
    charts = [overlay(comparison)] if args.plot else []
    written = [Text(f"Wrote {path}.") for path in (args.output, args.curves) if path]
    data = {key: value for key, value in vars(comparison).items() if key != "curves"}
    call.screen.result(data, comparison_view(comparison), charts, written, map(Note, comparison.notes))
