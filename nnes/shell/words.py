"""A typed line as words. Facts are full of <, >, |, ; and apostrophes, so only spaces and paired quotes are special."""

import re
from typing import Any

_QUOTED = r"""(?<![^\s=])(?P<quote>["'])(?P<inside>.*?)(?P=quote)(?![^\s=])"""
_WORD = re.compile(rf"(?:{_QUOTED}|\S)+")


def split(line: str) -> list[str]:
    return [re.sub(_QUOTED, r"\g<inside>", word.group()) for word in _WORD.finditer(line)]


def quoted(text: str) -> str:
    """The text as one word, or as one side of attr=value."""
    if not re.search(r"""\s|^["']""", text):
        return text
    return f"'{text}'" if '"' in text else f'"{text}"'


def as_flag(name: str, value: Any) -> str:
    """A setting as it is typed on the command line."""
    flag = "--type" if name == "types" else f"--{name.replace('_', '-')}"
    if value is None or value is True:
        return flag
    given = [f"{key}={each}" for key, each in value.items()] if isinstance(value, dict) else [str(value)]
    return " ".join(f"{flag} {quoted(each)}" for each in given)


def last_word_start(line: str) -> int:
    """Where the word being typed begins. It may have a quote still open."""
    for closing in ('"', "'"):
        if len(split(line + closing)) < len(split(line + "x")):
            line += closing
    return [word.start() for word in _WORD.finditer(line if line[-1:].strip() else line + "x")][-1]
