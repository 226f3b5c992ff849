"""A question on the screen, and what a typed reply to it means."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from nnes.cells import Labels, fold
from nnes.consulting.questions import Question
from nnes.errors import FactError, choices
from nnes.model.columns import plain
from nnes.views.blocks import Block, Blocks, Gap, Part, Table, Text

BLANK, NOT_LISTED, NONE = "(blank)", "not listed", "none"
MOST_LINES, MOST_SHOWN = 12, 60  # choices: one a line, then run together, then left to Tab


@dataclass(frozen=True)
class Menu:
    question: Question

    @cached_property
    def replies(self) -> dict[str, str | None]:
        """What each choice is called, and the reply that it stands for. Those not `shown` can still be typed."""
        if self.question.kind == "list":
            return {**{item: item for item in self.question.choices}, NONE: ""}
        labels = self.question.choices or [""] * self.question.blank
        replies: dict[str, str | None] = {label or BLANK: label for label in labels}
        return replies | {NOT_LISTED: replies.get(NOT_LISTED)} if self.question.choices else replies

    @cached_property
    def shown(self) -> list[str]:
        question = self.question
        offered = {BLANK: question.offer_blank, NOT_LISTED: question.offer_other or NOT_LISTED in question.choices}
        return [name for name in self.replies if offered.get(name, True)]

    @cached_property
    def numbered(self) -> dict[str, str]:
        """The choices by number; none where a number could be taken for a value."""
        if not self.question.choices or any(name.replace(".", "", 1).isdigit() for name in self.replies):
            return {}
        return {str(number): name for number, name in enumerate(self.shown, 1)}

    def offers(self, typed: str) -> bool:
        return fold(typed) in map(fold, self.replies)

    def reply(self, typed: str) -> str | None:
        """A choice by its name, number, meaning or first letters. A number goes on to be parsed as it is."""
        if self.question.kind == "list":
            return self._items(typed)
        if not self.question.choices or self.question.hint:
            return "" if self.question.blank and fold(typed).strip("()") == "blank" else typed
        return self._choice(typed)

    def _items(self, typed: str) -> str:
        """Several choices, such as `1 4` or `rattle, drip`. An item that is not on the menu goes on as it is."""
        are_numbers = self.numbered and re.fullmatch(r"[\d ,;]+", typed)
        pieces = [typed] if self.offers(typed) else re.split("[ ,;]" if are_numbers else "[,;|，；、]", typed)
        items = []
        for piece in filter(None, map(str.strip, pieces)):
            is_new = not are_numbers and not any(self._begins(name, fold(piece)) for name in self.replies)
            items.append(piece if is_new and piece not in self.numbered else self._choice(piece))
        return "; ".join(filter(None, items))

    def _choice(self, typed: str) -> str | None:
        names = list(self.replies)
        if (place := Labels(names).find(self.numbered.get(typed, typed))) is not None:
            return self.replies[names[place]]
        begun = [name for name in names if self._begins(name, fold(typed))]
        begun = [name for name in begun if name != NOT_LISTED or len(typed) > len("not")]  # no is not "not listed"
        if len(begun) != 1:
            raise FactError(f"'{typed}' is not one of the choices. {choices(typed, self.shown)}")
        return self.replies[begun[0]]

    def _begins(self, name: str, start: str) -> bool:
        spellings = (name.strip("()"), self.question.meanings.get(name, ""))
        return start[:1].isalpha() and any(fold(spelling).startswith(start) for spelling in spellings)

    def view(self, number: int, commands: Iterable[str]) -> Blocks:
        question = self.question
        name = f"  [{question.attribute}]" * (
            not question.text.startswith((f"{question.attribute}?", f"{question.attribute}:"))
        )
        yield from (Gap(), Text((f"Q{number}. {question.text}", "strong"), (name, "faint")))
        if question.range:
            span = f"{plain(question.range[0], 10)} to {plain(question.range[1], 10)} {question.unit}".strip()
            yield Text(f"A number; the cases run from {span}." + " Or: blank." * question.offer_blank, inset=True)
        elif question.kind == "list":
            yield self._choices()
            yield Text(("Give all that you have noticed, with commas between them.", "faint"), inset=True)
        elif question.hint:
            yield Text(
                f"{question.hint[0].upper()}{question.hint[1:]}." + " Or: blank." * question.offer_blank, inset=True
            )
        elif question.choices:
            yield self._choices()
        else:
            yield Text(f"A number, in {question.unit}." if question.unit else "A number.", inset=True)
        for word in filter(self.offers, commands):
            yield Text((f"Here {word} is a choice. For the command, type /{word}.", "faint"), inset=True)

    def _choices(self) -> Block:
        keys = [f"{key})" for key in self.numbered] or ["-"] * len(self.shown)
        rows = list(zip(keys, self.shown, strict=True))
        if len(rows) <= MOST_LINES:
            meanings = self.question.meanings
            meant = {**meanings, BLANK: meanings.get("", "left empty, as in many of the cases")}
            return Table(None, [[(key, "key"), name, (meant.get(name, ""), "faint")] for key, name in rows], "r", True)
        shown = rows if len(rows) <= MOST_SHOWN else [*rows[:MOST_SHOWN], ("...", "Tab shows the rest"), rows[-1]]
        parts: list[list[Part]] = [[(f"  {key} ", "key"), name] for key, name in shown]
        return Text(*(part for pair in parts for part in pair))
