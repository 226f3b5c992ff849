"""Writes commands.md and settings.md from the declarations in the code: python docs/reference.py"""

import argparse
from pathlib import Path

from nnes.options import declared
from nnes.recipes.settings import Settings
from nnes.shell import commands
from nnes.shell.command import COMMON
from nnes.shell.learning_flags import LEARNING
from nnes.tables.reading import Reading
from nnes.training.published.settings import Published
from nnes.training.search.settings import Search
from nnes.training.workers import Workers

STAMP = "<!-- Written by docs/reference.py. Change the code, and run that again. -->"
SETTING_FLAGS = {f"--{name.replace('_', '-')}" for kind in (Settings, Reading, Workers) for name in declared(kind)}

COMMANDS = """Each command runs on its own, as `nnes ask ...`, or in the shell that `nnes` opens. `NAME` is an expert's
current version, and `NAME@3` its third.

Results go to standard output, in UTF-8, and progress and notes to standard error. The exit code is 0, 1 for a failure,
2 for wrong usage, or 130 after Ctrl-C. Commands piped into `nnes` all run, and it exits with the first failure's code.

In the shell, Tab completes commands, experts, attributes, values and paths, and `history`, `run_script` and `quit`
work too. There are no pipes or redirection there, so `employment=>=7` is a fact. Put quotes round a name or value with
spaces: `purpose="new car"`."""

SETTINGS = """Give a setting as `--set key=value`, under `settings` in a [recipe](recipes.md), or as a keyword in
[Python](python.md). Those of the first three tables are also flags, such as `--time-limit 60`."""

SECTIONS = {
    "Learning": (Settings, ""),
    "Reading a table": (Reading, "In a recipe these go under `reading`. [Tables](tables.md) has the guesses."),
    "Workers": (Workers, "These are not kept in a recipe, since they do not change the result."),
    "The default learner": (Search, "Those without a default follow from [the effort and the table](learning.md)."),
    "The published methods": (Published, "The defaults are the `paper` [preset's](published-methods.md#the-presets)."),
}


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(escaped, line)) + " |" for line in lines)


def escaped(cell):
    return cell.replace("|", "\\|").replace("<", "\\<")


def arguments(listed):
    rows = [[f"`{spelt(each)}`", each.options.get("help", "").replace("%%", "%")] for each in listed]
    rows = [row for row in rows if row[1] != argparse.SUPPRESS]
    return [table(["Argument", "Meaning"], rows)] if rows else []


def spelt(argument):
    metavar = argument.options.get("metavar", "")
    return f"{', '.join(argument.names)} {metavar}".strip() if argument.names[0].startswith("-") else metavar


def command_parts(name):
    command = commands.load(name)
    own = [each for each in command.arguments if each not in LEARNING and each.names[0] not in SETTING_FLAGS]
    yield from [f"### {name}", command.description.replace("<", "\\<"), *arguments(own)]
    if LEARNING[0] in command.arguments:
        yield "It also takes [the learning flags](#the-learning-flags)."
    elif shared := [f"`{each.names[0]}`" for each in command.arguments if each not in own]:
        yield f"It also takes these [settings](settings.md): {', '.join(shared)}."
    yield "\n".join(["```", *(f"nnes {example}" for example in command.examples), "```"])


def commands_page():
    yield from ["# Commands", STAMP, COMMANDS, "Every command takes these:", *arguments(COMMON)]
    for topic, names in commands.TOPICS.items():
        yield from [f"## {topic}", *(part for name in names for part in command_parts(name))]
    yield from ["## The learning flags", *arguments(each for each in LEARNING if each.names[0] not in SETTING_FLAGS)]
    yield "The [settings](settings.md) for learning, reading a table and workers are flags as well."


def settings_page():
    yield from ["# Settings", STAMP, SETTINGS]
    for title, (options, remark) in SECTIONS.items():
        rows = [
            [f"`{name}`", field.metadata["meaning"], field.metadata["kind"].legal, default(field.default)]
            for name, field in declared(options).items()
        ]
        yield from filter(None, [f"## {title}", remark, table(["Setting", "Meaning", "May be", "Default"], rows)])


def default(value):
    return "" if value is None else ",".join(map(str, value)) if isinstance(value, tuple) else str(value)


def pages():
    return {"commands.md": "\n\n".join(commands_page()) + "\n", "settings.md": "\n\n".join(settings_page()) + "\n"}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
