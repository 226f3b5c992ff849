"""The stored experts that are timed, and what is made from them. Each is a function of the scale.

An expert is learned once. Each call stores it under a new name and returns that, so no job finds an earlier one's
versions, or its results in a cache.
"""

import contextlib
import shutil
import sqlite3
from functools import cache
from itertools import count
from pathlib import Path

import nnes
from benchmarks.features import files
from benchmarks.timing import HERE

FORMAT_1 = HERE.parent / "tests/samples/knowledge-1.db"
OLD_EXPERTS = 10  # the usual number in a file

_numbers = count(1)
_learned = cache(nnes.learn)


def new_name():
    return f"expert-{next(_numbers)}"


def _stored(*versions):
    name = new_name()
    for expert in versions:
        nnes.KnowledgeBase().save(name, expert)
    return name


def households(scale):
    return _stored(_learned(files.households(scale)))


def usual(scale):
    """The same expert at every scale."""
    return households(1)


def two_versions(scale):
    return _stored(_learned(files.households(scale)), _learned(files.newcomers(scale)))


def with_rules(scale):
    return _stored(_learned(files.recipe(scale)))


def tissues(scale):
    return _stored(_learned(files.tissues(scale)))


def bird_strikes(scale):
    """The same expert at every scale."""
    return _stored(_learned(files.bird_strikes(1)))


def weather(scale):
    return _stored(_learned(files.weather(scale), horizon=7))


def house_sales(scale):
    return _stored(_learned(files.house_sales(scale), horizon=3, group="city"))


@cache
def tissue_replies(scale):
    return _replies(tissues(scale), files.tissue(scale))


@cache
def household_replies(scale):
    return _replies(with_rules(scale), files.household(scale) | {"employed": "yes"})


def _replies(name, facts):
    """The facts that an interview asks for, in the order asked."""
    talk, replies = nnes.KnowledgeBase().load(name).consult(), {}
    while question := talk.next_question():
        replies[question.attribute] = facts[question.attribute]
        talk.tell(question.attribute, facts[question.attribute])
    return replies


@cache
def exported(scale):
    nnes.KnowledgeBase().export(households(scale), path := Path(f"exported-{scale}.yaml"), with_cases=True)
    return path


def format_1(scale):
    """The tests' format 1 file, with copies of its first expert named copy-0, copy-1 and so on."""
    path = shutil.copyfile(FORMAT_1, f"{new_name()}.db")
    first = nnes.KnowledgeBase(path).names()[0]
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        for (table,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'nnes'"):
            for _, *row in connection.execute(f"SELECT * FROM {table} WHERE expert = ?", [first]).fetchall():
                copies = [[f"copy-{number}", *row] for number in range(OLD_EXPERTS * scale)]
                connection.executemany(f"INSERT INTO {table} VALUES (?{', ?' * len(row)})", copies)
    return path
