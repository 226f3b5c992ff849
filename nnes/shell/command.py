"""A command is declared once. The shell, the command line, completion and the manual all read that declaration."""

import argparse
import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

from nnes.errors import UsageError
from nnes.options import Kind, declared
from nnes.shell.screen import Screen

if TYPE_CHECKING:
    from nnes.expert import Answer, Expert
    from nnes.knowledge.store import KnowledgeBase


class Argument:
    """What `add_argument` takes, and what Tab offers: `words`, or an "expert", "fact", "case", "path" or "source"."""

    def __init__(self, *names: str, completes: str | None = None, words: Sequence[str] = (), **options: Any) -> None:
        self.names, self.completes, self.options = names, completes, options
        self.words = options.get("choices", words)


def flags(options: Any, *names: str) -> list[Argument]:
    """Flags for the named fields of a dataclass of options, or for all of them."""
    fields = declared(options)
    return [_flag(name, **fields[name].metadata) for name in names or fields]


def _flag(name: str, kind: Kind, meaning: str) -> Argument:
    return Argument(
        f"--{name.replace('_', '-')}", words=kind.words, help=f"{meaning} [{kind.legal}]".replace("%", "%%")
    )


EXPERT = Argument("name", metavar="NAME", completes="expert", help="An expert; NAME@3 is its third version")
FACTS = Argument("facts", metavar="attr=value", nargs="*", completes="fact", help="What is known; attr= is a blank")
FORCE = Argument("--force", action="store_true", help="Overwrite the file if it exists")
COMMON = (
    Argument("--kb", completes="path", help="The knowledge base: a path or URL (default: NNES_KB, else your own)"),
    Argument("--json", action="store_true", help="Print the result as JSON"),
    Argument("--debug", action="store_true", help="Show a traceback with any error"),
)


@dataclass
class Session:
    """What lasts from one command to the next in the shell."""

    kb: str | None = None
    consultation: Any = None  # the last one, for `whatif`


@dataclass
class Call:
    """One use of a command."""

    args: argparse.Namespace
    screen: Screen
    session: Session = field(default_factory=Session)

    @property
    def kb(self) -> "KnowledgeBase":
        from nnes.knowledge.store import KnowledgeBase

        return KnowledgeBase(self.args.kb or self.session.kb)

    def expert(self) -> "Expert":
        return self.kb.load(self.args.name)

    def given(self, options: Any) -> dict[str, Any]:
        """The flags that were given, of those that a dataclass of options declares."""
        return {name: value for name in declared(options) if (value := getattr(self.args, name, None)) is not None}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:]}. See: {self.prog} --help")


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[Call], None]
    arguments: tuple[Argument, ...]
    examples: tuple[str, ...]

    @property
    def description(self) -> str:
        return inspect.getdoc(self.run) or ""

    @property
    def summary(self) -> str:
        return self.description.partition("\n")[0]

    def parser(self) -> Parser:
        parser = Parser(
            f"nnes {self.name}",
            description=self.description,
            epilog="examples:\n" + "\n".join(f"  {example}" for example in self.examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        for argument in (*self.arguments, *COMMON):
            parser.add_argument(*argument.names, **argument.options)
        return parser


def command(name: str, *arguments: Argument, examples: Sequence[str]) -> Callable[[Callable[[Call], None]], Command]:
    """Declare a command. Its docstring is its help."""
    return lambda run: Command(name, run, arguments, tuple(examples))


def work_out_reasons(screen: Screen, answer: "Answer") -> dict[str, Any]:
    """The reasons as data, under a progress bar: with many stored cases they take a while. The answer keeps them."""
    with screen.progress() as progress:
        progress("Working out the reasons", 0)
        return answer.reasons.as_dict()


def facts_of(expert: "Expert", words: Iterable[str]) -> dict[str, str]:
    return pairs(words, (attribute.name for attribute in expert.attributes))


def pairs(words: Iterable[str], names: Iterable[str] = (), form: str = "attr=value") -> dict[str, str]:
    """Split each word at its first `=`, or after one of `names` that has an `=` of its own."""
    awkward = [name for name in names if "=" in name]
    found: dict[str, str] = {}
    for word in words:
        key = next((name for name in awkward if word.startswith(f"{name}=")), word.partition("=")[0])
        if key == word:
            raise UsageError(f"'{word}' is not of the form {form}. Put quotes around a name or value with spaces.")
        if found.setdefault(key, word[len(key) + 1 :]) != word[len(key) + 1 :]:
            raise UsageError(f"{key} is given twice, with different values.")
    return found
