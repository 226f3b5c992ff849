"""`evaluate` and `compare`."""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl

from nnes.errors import UsageError
from nnes.evaluation.compare import PUBLISHED, Comparing, Comparison, Curves, compare
from nnes.evaluation.evaluate import evaluate
from nnes.evaluation.examination import Evaluation
from nnes.evaluation.folds import Folding
from nnes.files import writing
from nnes.options import declared, updated
from nnes.recipes.files import find_recipe
from nnes.shell import picture_charts, terminal_charts
from nnes.shell.charts import Graph, overlay
from nnes.shell.command import FORCE, Argument, Call, command, flags
from nnes.shell.evaluations import NAMES, show_comparison, show_evaluation
from nnes.shell.formats import title
from nnes.shell.learning_flags import LEARNING, learning_options
from nnes.tables.reading import Reading
from nnes.training.workers import Workers

CURVE_COLUMNS = ("way", "seed", "fold", "curve", "step", "value")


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
    options = learning_options(call) | call.given(Folding) | call.given(Workers)
    if call.args.table is None:
        _check_table_alone(call)
        with call.screen.progress() as progress:
            evaluation = evaluate(call.args.subject, progress=progress, **options)
        return _report(call, evaluation, f"Cross-validated {evaluation.table} in {evaluation.how}.")
    if learning := [key for key, value in options.items() if value and key not in declared(Reading)]:
        raise UsageError(f"A stored expert is scored as it is, so {learning[0]} cannot apply. Give the table alone.")
    expert = call.kb.load(call.args.subject)
    with call.screen.progress() as progress:
        reading = call.given(Reading)
        evaluation = evaluate(expert, call.args.table, progress=progress, missing_ok=call.args.missing_ok, **reading)
    heading = f"Scored {title(expert)} on {evaluation.table}."
    return _report(call, evaluation, heading, expert=expert.name, version=expert.version)


def _check_table_alone(call: Call) -> None:
    subject = call.args.subject
    if call.args.missing_ok:
        raise UsageError("--missing-ok is for scoring a stored expert: evaluate NAME TABLE.")
    if re.fullmatch(r"\w[\w@-]*", subject) and not Path(subject).exists() and not find_recipe(subject):
        raise UsageError(f"There is no table or recipe {subject}. To score a stored expert: evaluate {subject} TABLE")


def _report(call: Call, evaluation: Evaluation, heading: str, **data: object) -> None:
    def show() -> None:
        call.screen.say(heading)
        show_evaluation(call.screen, evaluation)

    fields = {key: value for key, value in asdict(evaluation).items() if evaluation.folds or key in ("table", "notes")}
    fields.pop("scores", None)
    call.screen.result(data | {"target": list(evaluation.scores), "score": evaluation.score} | fields, show)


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
    args, screen = call.args, call.screen
    options = learning_options(call) | call.given(Comparing) | call.given(Workers)
    _check_outputs(call)
    with ExitStack() as files, screen.progress() as progress:  # a file that cannot be written is refused at the start
        picture, curves = (
            path and files.enter_context(writing(path, args.force)) for path in (args.output, args.curves)
        )
        comparison = compare(args.source, progress=progress, **options)
        if picture:
            picture_charts.save([_overlay(comparison)], comparison.table, picture)
        if curves:
            pl.concat(_curve_frames(comparison.curves)).write_csv(curves)

    def show() -> None:
        show_comparison(screen, comparison)
        terminal_charts.draw(screen, [_overlay(comparison)] if args.plot else [])
        for path in filter(None, (args.output, args.curves)):
            screen.say(f"Wrote {path}.")
        screen.note(*comparison.notes)

    screen.result({key: value for key, value in vars(comparison).items() if key != "curves"}, show)


def _check_outputs(call: Call) -> None:
    args = call.args
    ways = updated(Comparing(), {"only": args.only or args.method}).only
    if (args.plot or args.output) and not set(ways) & set(PUBLISHED):
        raise UsageError("Only bp, ga and gabp have curves to overlay. Add one of them to --only.")
    if args.output:
        picture_charts.check_picture(args.output)
    if args.curves and Path(args.curves).suffix.lower() != ".csv":
        raise UsageError(f"The curves are written as CSV, so {args.curves} should end with .csv.")


def _overlay(comparison: Comparison) -> Graph:
    first: dict[str, Curves] = {}
    for run in comparison.curves:
        if run.way in PUBLISHED:
            first.setdefault(run.way, run)
    goal = comparison.ways[next(iter(first))]["settings"]["error_goal"]
    return overlay({NAMES[way]: run.curves for way, run in first.items()}, goal)


def _curve_frames(runs: Sequence[Curves]) -> Iterator[pl.DataFrame]:
    yield pl.DataFrame(schema=dict(zip(CURVE_COLUMNS, (str, int, int, str, int, float), strict=True)))
    for run in runs:
        for name, curve in run.curves.items():
            steps = np.arange(len(curve)) + name.startswith("ga_")  # BP's curve begins before its first epoch
            cells = run.way, run.seed, run.fold, name, steps, np.asarray(curve, float)
            yield pl.DataFrame(dict(zip(CURVE_COLUMNS, cells, strict=True))).cast({pl.Int32: pl.Int64})
