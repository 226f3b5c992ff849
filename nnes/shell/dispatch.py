"""`nnes`: one command, or the shell where none is given."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from nnes.errors import Error, UsageError, choices
from nnes.shell import commands
from nnes.shell.command import COMMON, Call, Parser, Session
from nnes.shell.screen import Screen
from nnes.shell.signals import INTERRUPTED, keeping_stops
from nnes.views.blocks import Heading, Row, Table

FAILURE, WRONG_USAGE = 1, 2


def start(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a locale's own encoding may lack the users' script, or the bars
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    parser = Parser("nnes", add_help=False, allow_abbrev=False)
    for argument in COMMON:
        parser.add_argument(*argument.names, **argument.options)
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("words", nargs="...")
    try:
        args = parser.parse_args(argv)
    except UsageError as error:
        Screen().error(str(error))
        return WRONG_USAGE
    if args.version:
        from importlib.metadata import version

        print(f"nnes {version('nnes')}")
        return 0
    if argv is None:  # the process is nnes's own
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # see `one_thread`; starting more only delays NumPy's import
        atexit.register(gc.freeze)  # or Python takes a tenth of a second to collect what the system frees anyway
        if args.words[:1] == ["ask"]:  # it ends before any garbage matters
            gc.disable()
    if args.help or args.words:
        carried = ["--json"] * args.json + ["--debug"] * args.debug
        return run(["help"] if args.help else args.words + carried, Session(args.kb))
    from nnes.shell.app import Shell

    return Shell(Session(args.kb), run).cmdloop()


def run(words: Sequence[str], session: Session) -> int:
    """Run one command, and give its exit code."""
    try:
        with keeping_stops():
            _dispatch(words, session)
    except SystemExit as helped:  # argparse exits after --help
        return int(helped.code or 0)
    except KeyboardInterrupt:
        Screen().error("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:  # the reader has gone, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILURE
    except Exception as error:
        if "--debug" in words:
            raise
        Screen().error(_describe(error))
        return WRONG_USAGE if isinstance(error, UsageError) else FAILURE
    return 0


def _dispatch(words: Sequence[str], session: Session) -> None:
    name, *rest = words
    if name == "help":
        return _dispatch([rest[0], "--help"], session) if rest and rest[0] != "help" else _overview(Screen())
    if name not in commands.MODULES:
        raise UsageError(f"There is no command '{name}'. {choices(name, commands.MODULES, most=30)}")
    command = commands.load(name)
    args = command.parser().parse_intermixed_args(rest)
    return command.run(Call(args, Screen(args.json), session))


def _describe(error: Exception) -> str:
    if isinstance(error, Error):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Try a smaller table, or --effort quick."
    return f"Something unforeseen went wrong ({type(error).__name__}). Run again with --debug to see where."


def _overview(screen: Screen) -> None:
    screen.say("nnes turns a table of solved cases into an expert that you can question, and that says why.")
    screen.say("Give it a command, or none to open its shell. For examples: ", ("help COMMAND", "strong"))
    width = max(map(len, commands.MODULES))
    for topic, names in commands.TOPICS.items():
        rows: list[Row] = [[(name.ljust(width), "key"), commands.load(name).summary] for name in names]
        screen.draw([Heading(topic), Table(None, rows, inset=True)])
