"""The cmd2 shell. It keeps the prompt and the history; each line runs exactly as it would on the command line."""

import re
import sys
from collections.abc import Callable, Sequence
from types import FrameType

import cmd2
import platformdirs
from cmd2.parsing import Statement, StatementParser
from prompt_toolkit.history import InMemoryHistory

from nnes.shell import commands, signals
from nnes.shell.command import Session
from nnes.shell.completion import LineCompleter
from nnes.shell.words import split
from nnes.urls import without_password

OWN_COMMANDS = ("history", "run_script", "quit", "_eof")  # cmd2's; the rest of its built-ins are left out


class PlainParser(StatementParser):
    """No redirection, pipes or terminators: `class=>50K` is a fact."""

    def parse(self, line: str) -> Statement:
        name, _, rest = re.sub(r"\s", " ", line.strip(), count=1).partition(" ")
        name = "" if name.startswith("#") else {"exit": "quit"}.get(name, name)
        return Statement.from_dict({"args": rest, "raw": without_password(line), "command": name})


class Recall(InMemoryHistory):
    """What the up arrow brings back."""

    def append_string(self, string: str) -> None:
        super().append_string(without_password(string))


class Shell(cmd2.Cmd):
    def __init__(self, session: Session, run: Callable[[Sequence[str], Session], int]) -> None:
        self.interactive = sys.stdin.isatty()
        history = platformdirs.user_state_path("nnes") / "history" if self.interactive else ""
        super().__init__(allow_cli_args=False, terminators=[], shortcuts={}, persistent_history_file=str(history))
        self.nnes_session, self.run = session, run
        self.prompt = "nnes> "
        self.intro = "Type help to see the commands, or demo to watch an expert at work." if self.interactive else ""
        self.statement_parser = PlainParser(terminators=[], shortcuts={})
        self.main_session.completer = LineCompleter(session, [*commands.MODULES, "help", *OWN_COMMANDS[:-1]])
        self.main_session.lexer = None
        self.main_session.history = Recall([item.raw for item in self.history])
        self.main_session.default_buffer.history = self.main_session.history

    def sigint_handler(self, signum: int, frame: FrameType | None) -> None:
        signals.stop(signum, frame)

    def termination_signal_handler(self, signum: int, frame: FrameType | None) -> None:
        signals.stop(signum, frame)

    def onecmd(self, statement: Statement | str, *, add_to_history: bool = True) -> bool:
        if not isinstance(statement, Statement):
            statement = self.statement_parser.parse(statement)
        if statement.command in OWN_COMMANDS:
            return super().onecmd(statement, add_to_history=add_to_history)
        if add_to_history:
            self.history.append(self.statement_parser.parse(statement.raw))
        words = [statement.command, *split(statement.args)]
        if words[0] == "help" and words[1:] and words[1] in OWN_COMMANDS:
            return super().onecmd(statement, add_to_history=False)
        code = self.run(words[1:] if words[0] == "nnes" and words[1:] else words, self.nnes_session)
        if words == ["help"]:
            self.poutput("\nIn the shell there are also history, run_script and quit. Tab completes.")
        if not self.interactive:  # a script goes on, and fails in the end
            self.exit_code = self.exit_code or code
        return False
