"""What Tab offers in the shell."""

import glob
import os
from collections.abc import Iterable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from nnes.cells import escape_controls
from nnes.errors import Error
from nnes.expert import Expert
from nnes.knowledge.store import KnowledgeBase
from nnes.recipes.files import shipped
from nnes.shell import commands
from nnes.shell.command import COMMON, Argument, Session
from nnes.shell.words import last_word_start, quoted, split


class LineCompleter(Completer):
    def __init__(self, session: Session, names: Iterable[str]) -> None:
        self.session, self.names = session, sorted(names)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        start = last_word_start(line)
        typed = _bare(line[start:])
        try:
            offers = list(self._offers(split(line[:start]), typed))
        except Error:  # a missing expert or knowledge base: the command itself will say so
            return
        for offer in offers:
            if _bare(offer).casefold().startswith(typed.casefold()):
                yield Completion(escape_controls(offer), start - len(line))

    def _offers(self, words: list[str], typed: str) -> Iterable[str]:
        if not words or words == ["help"]:
            return self.names
        if words[0] not in commands.MODULES:
            return _paths(typed)
        arguments = (*commands.load(words[0]).arguments, *COMMON)
        flags = {name: each for each in arguments for name in each.names if name.startswith("-")}
        if typed.startswith("-"):
            return flags
        place, plain, given = _place(words[1:], arguments, flags)
        kb = KnowledgeBase(given.get("--kb", self.session.kb))
        match place and place.completes:
            case "expert":
                return map(quoted, kb.names())
            case "fact":
                named, last = plain and "=" not in plain[0], self.session.consultation  # `whatif` may name no expert
                return _facts(kb.load(plain[0]) if named else last and last.expert, plain, typed)
            case "case":
                return [*_facts(kb.load(plain[0]), plain, typed, solved=True), *_paths(typed)]
            case "source":
                return [*shipped(), *_paths(typed)]
            case "path":
                return _paths(typed)
        return place.words if place else ()


def _place(
    words: list[str], arguments: Iterable[Argument], flags: dict[str, Argument]
) -> tuple[Argument | None, list[str], dict[str, str]]:
    """The argument that the next word fills, the positional words so far, and the flags' values."""
    plain, given, waiting = [], {}, None
    for word in words:
        if waiting:
            given[waiting], waiting = word, None
        elif word in flags:
            waiting = None if flags[word].options.get("action") == "store_true" else word
        else:
            plain.append(word)
    if waiting:
        return flags[waiting], plain, given
    places = [each for each in arguments if each.names[0] not in flags]
    places += places[-1:] * len(plain) if places and places[-1].options.get("nargs") in ("*", "+") else []
    return (places[len(plain)] if len(plain) < len(places) else None), plain, given


def _facts(expert: Expert | None, earlier: list[str], typed: str, solved: bool = False) -> Iterator[str]:
    told = {word.partition("=")[0] for word in earlier}
    for column in (*expert.attributes, *expert.targets * solved) if expert else ():
        if typed.startswith(f"{column.name}="):
            yield from (f"{quoted(column.name)}={quoted(label)}" for label in column.labels)
        elif column.name not in told:
            yield f"{quoted(column.name)}="


def _paths(typed: str) -> list[str]:
    found = sorted(glob.glob(glob.escape(typed) + "*"))  # noqa: PTH207  (pathlib would respell what was typed)
    return [quoted(path + os.sep * os.path.isdir(path)) for path in found]  # noqa: PTH112


def _bare(text: str) -> str:
    return text.replace('"', "").replace("'", "")
