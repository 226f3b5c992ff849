"""All that reaches the terminal. Results go to stdout; notes and progress go to stderr. Users' text stays text."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nnes.cells import escape_controls
from nnes.errors import without_password
from nnes.messages import respelt
from nnes.shell.words import quoted

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Part = str | tuple[str, str]  # text, or text and its rich style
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

    def result(self, data: Any, show: Callable[[], object]) -> None:
        """A command's result: `data` under --json, and whatever `show` draws otherwise."""
        if self.as_json:
            # Escaped on a terminal, which would obey the control codes that JSON lets through.
            print(
                json.dumps(_with_flags(data), indent=2, ensure_ascii=sys.stdout.isatty(), allow_nan=False), flush=True
            )
        else:
            show()

    def say(self, *parts: Part) -> None:
        self.out.print(_text(parts))

    def note(self, *notes: str) -> None:
        for note in notes:
            self.err.print(_text([("Note: ", "yellow"), respelt(note, as_flag)]), soft_wrap=True)

    def error(self, message: str) -> None:
        for index, line in enumerate(without_password(respelt(message, as_flag)).split("\n")):
            self.err.print(_text([("" if index else "Error: ", "bold red"), line]), soft_wrap=True)

    def table(self, header: Sequence[str] | None, rows: Iterable[Sequence[Part]], align: str = "") -> None:
        """Aligned columns, wrapped and never cut. `align` has an `r` at the place of each right-aligned one."""
        from rich.table import Table
        from rich.text import Text

        rows = list(rows)
        table = Table(box=None, show_header=bool(header), header_style="bold", pad_edge=False)
        for index, title in enumerate(header or [""] * len(rows[0] if rows else "")):
            table.add_column(_text([title]), justify="right" if align[index:][:1] == "r" else "left", overflow="fold")
        for row in rows:
            table.add_row(*(_text([cell]) for cell in row))
        for line in self.out.render_lines(table, pad=False):
            text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
            text.rstrip()
            self.out.print(text, soft_wrap=True)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str, float | None], None]]:
        """A callback that shows what is going on, and the share of the job that is done, where that is known."""
        if not sys.stderr.isatty():
            yield _progress_lines()
            return
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with Progress(*columns, console=self.err, transient=True, redirect_stdout=False) as bar:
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
        self.out.print(_text([prompt]), end="")
        line = sys.stdin.readline()
        if not sys.stdin.isatty():
            self.say(line.rstrip("\r\n"))  # so that a piped dialogue reads like a typed one
        if not line:
            raise EOFError
        return line.rstrip("\r\n")


def as_flag(name: str, value: Any) -> str:
    """A setting as it is typed on the command line."""
    flag = "--type" if name == "types" else f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return flag
    given = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else [str(value)]
    return " ".join(f"{flag} {quoted(each)}" for each in given)


def _with_flags(data: Any) -> Any:
    """Plain data, with the settings in its notes spelt as flags."""
    if not isinstance(data, dict):
        return data
    return data | {"notes": [respelt(note, as_flag) for note in data["notes"]]} if "notes" in data else data


def _console(stderr: bool) -> "Console":
    from rich.console import Console

    piped = not (sys.stderr if stderr else sys.stdout).isatty()
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=UNCUT if piped else None)


def _text(parts: Iterable[Part]) -> "Text":
    from rich.text import Text

    return Text.assemble(
        *(escape_controls(part) if isinstance(part, str) else (escape_controls(part[0]), part[1]) for part in parts)
    )


def _progress_lines() -> Callable[[str, float | None], None]:
    last = time.monotonic()

    def report(stage: str, done: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > QUIET_SECONDS:
            last = time.monotonic()
            print(escape_controls(stage) + (f" ({done:.0%})" if done else ""), file=sys.stderr)

    return report
