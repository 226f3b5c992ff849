"""All that reaches the terminal. Results go to stdout; notes and progress go to stderr."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nnes.cells import escape_controls
from nnes.messages import respelt
from nnes.progress import Progress
from nnes.shell.rendering import render, styled
from nnes.shell.words import as_flag
from nnes.urls import without_password
from nnes.views.blocks import Block, Note, Part, Text

if TYPE_CHECKING:
    from rich.console import Console

UNCUT = 100_000  # columns: a pipe gets whole lines
QUIET_SECONDS = 2  # between lines of progress, where there is no terminal to redraw a bar on


class Screen:
    def __init__(self, as_json: bool = False) -> None:
        self.as_json = as_json

    @cached_property
    def out(self) -> "Console":
        return _console(stderr=self.as_json)  # under --json, stdout holds the JSON and nothing else

    @cached_property
    def err(self) -> "Console":
        return _console(stderr=True)

    def result(self, data: Any, *views: Iterable[Block]) -> None:
        """A command's result: `data` under --json, and the views otherwise."""
        if self.as_json:
            escaped = sys.stdout.isatty()  # a terminal would obey the control codes that JSON lets through
            print(json.dumps(_with_flags(data), indent=2, ensure_ascii=escaped, allow_nan=False), flush=True)
        else:
            self.draw(block for view in views for block in view)

    def draw(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            render(block, self.err if isinstance(block, Note) else self.out)

    def say(self, *parts: Part) -> None:
        self.draw([Text(*parts)])

    def note(self, *notes: str) -> None:
        self.draw(map(Note, notes))

    def error(self, message: str) -> None:
        for index, line in enumerate(without_password(respelt(message, as_flag)).split("\n")):
            self.err.print(styled([("" if index else "Error: ", "error"), line]), soft_wrap=True)

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A callback that shows what is going on, and the share of the job that is done, where that is known."""
        if not sys.stderr.isatty():
            yield _progress_lines()
            return
        import rich.progress
        from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with rich.progress.Progress(*columns, console=self.err, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Reading", total=None)
            total = 1.001  # just out of reach, since the clock stops at the end
            yield lambda stage, done: bar.update(
                task, description=escape_controls(stage), completed=done, total=total if done else None
            )

    def read(self, prompt: str, completions: Sequence[str] = ()) -> str:
        """A line from the user. Raises EOFError at Ctrl-D or the end of piped input."""
        if sys.stdin.isatty() and sys.stdout.isatty():
            import prompt_toolkit
            from prompt_toolkit.completion import WordCompleter

            words = WordCompleter([escape_controls(word) for word in completions], ignore_case=True, sentence=True)
            return prompt_toolkit.prompt(escape_controls(prompt), completer=words, complete_while_typing=False)
        self.out.print(styled([prompt]), end="")
        line = sys.stdin.readline()
        if not sys.stdin.isatty():
            self.say(line.rstrip("\r\n"))  # so that a piped dialogue reads like a typed one
        if not line:
            raise EOFError
        return line.rstrip("\r\n")


def _with_flags(data: Any) -> Any:
    """Plain data, with the settings in its notes spelt as flags."""
    if not isinstance(data, dict):
        return data
    return data | {"notes": [respelt(note, as_flag) for note in data["notes"]]} if "notes" in data else data


def _console(stderr: bool) -> "Console":
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=UNCUT if piped else None)


def _progress_lines() -> Progress:
    last = time.monotonic()

    def report(stage: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last > QUIET_SECONDS:
            last = time.monotonic()
            print(escape_controls(stage) + (f" ({done:.0%})" if done else ""), file=sys.stderr)

    return report
