"""`teach`."""

from pathlib import Path
from typing import Any

from nnes.operations.teaching import teach_and_store, teach_recipe_and_store
from nnes.recipes.files import SUFFIXES
from nnes.shell.command import EXPERT, Argument, Call, command, flags, pairs
from nnes.tables.reading import Reading
from nnes.views.versions import revision_data, revision_view, taught_data, taught_view


@command(
    "teach",
    EXPERT,
    Argument(
        "cases",
        metavar="attr=value|TABLE|RECIPE",
        nargs="+",
        completes="case",
        help="One case with its answer, a table of cases, or a recipe",
    ),
    Argument("--key", metavar="COL", help="A column that tells cases apart, so that a known one is updated"),
    Argument("--append", action="store_true", help="Every row is a new case, even if an equal one is stored"),
    *flags(Reading),
    examples=[
        "teach iris sepal_length=6.3 sepal_width=2.8 petal_length=5.1 petal_width=1.5 species=Iris-versicolor",
        "teach pumps march.xlsx --key ticket",
        "teach pumps april.csv --append",
        "teach pumps pumps.yaml",
    ],
)
def teach_(call: Call) -> None:
    """Add or correct cases, and learn a new version.

    Another answer to the facts of just one stored case corrects it. A table that was taught before doubles nothing.
    Classes, values and columns may be new. A recipe gives wording, rules, formulas, classes and spellings, and the
    network is trained again only if it must be.
    """
    args, (first, *rest) = call.args, call.args.cases
    if rest or ("=" in first and not Path(first).is_file()):
        teach_and_report(call, [pairs(args.cases, call.expert().record.columns)], key=args.key, append=args.append)
    elif Path(first).suffix.lower() in SUFFIXES:
        with call.screen.progress() as progress:
            revision = teach_recipe_and_store(call.kb, args.name, first, progress)
        call.screen.result(revision_data(revision), revision_view(revision))
    else:
        teach_and_report(call, first, key=args.key, append=args.append, **call.given(Reading))


def teach_and_report(call: Call, cases: Any, **options: Any) -> None:
    with call.screen.progress() as progress:
        old, taught, conflicts = teach_and_store(call.kb, call.args.name, cases, progress=progress, **options)
    call.screen.note(*conflicts)
    call.screen.result(taught_data(old, taught), taught_view(old, taught))
