"""The flags that say how to learn, shared by every command that learns from a table."""

from typing import Any

from nnes.errors import UsageError
from nnes.options import declared
from nnes.recipes.settings import Settings
from nnes.shell.command import Argument, Call, flags, pairs
from nnes.tables.reading import Reading
from nnes.training.workers import Workers

LEARNING = (
    Argument("--target", action="append", metavar="COL", help="The column to answer; repeatable (default: the last)"),
    Argument("--ignore", action="append", metavar="COL", help="A column to leave out; repeatable"),
    Argument(
        "--type",
        action="append",
        metavar="COL=KIND",
        help="Keep a column, as a number, category, text, list or date; repeatable",
    ),
    Argument("--set", action="append", metavar="KEY=VALUE", help="Any other setting; repeatable"),
    Argument(
        "--known", action="append", metavar="COL", help="For a forecaster: a column whose future is known; repeatable"
    ),
    *flags(Settings, *(name for name in declared(Settings) if name != "known")),
    *flags(Reading),
    *flags(Workers),
)
NOT_SETTINGS = ("kb", "name", "source", "subject", "table", "progress", "write_recipe", "output", "curves", "force")


def learning_options(call: Call) -> dict[str, Any]:
    """The keywords of `nnes.learn`."""
    args = call.args
    settings = pairs(args.set or (), form="key=value")
    columns = {"target": args.target, "ignore": args.ignore, "types": pairs(args.type or (), form="column=kind")}
    for key in settings.keys() & {*columns, *NOT_SETTINGS}:
        raise UsageError(f"{key} is not a setting. See the flags in --help.")
    return settings | call.given(Settings) | call.given(Reading) | call.given(Workers) | columns
