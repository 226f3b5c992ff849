"""A question as a form's control, and what the control sends back as a reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nnes.cells import fold
from nnes.consulting.consultation import Question
from nnes.model.columns import plain

BLANK = "(blank)"  # sent for a blank, since a control that is left empty means "unknown"
ITEM_SEPARATOR = ";"
MOST_BUTTONS = 20  # more choices than that go in a drop-down list


class Choice(NamedTuple):
    value: str
    words: str
    chosen: bool


@dataclass(frozen=True)
class Control:
    question: Question
    reply: str | None = None  # as things stand
    error: str = ""

    @property
    def label(self) -> str:
        question = self.question
        return spoken(question.attribute) if question.text == f"{question.attribute}?" else question.text

    @property
    def kind(self) -> str:
        return self.question.kind

    @cached_property
    def choices(self) -> list[Choice]:
        chosen = self._items if self.kind == "list" else [self.reply]
        labels = sorted(self.question.choices, key=lambda label: not label)  # a blank goes last
        return [Choice(label or BLANK, self._words(label), label in chosen) for label in labels if self._offered(label)]

    @property
    def has_buttons(self) -> bool:
        return self.kind == "category" and 0 < len(self.choices) <= MOST_BUTTONS

    @property
    def typed(self) -> str:
        return BLANK if self.reply == "" else self.reply or ""

    @property
    def hint(self) -> str:
        question = self.question
        if question.range is None:
            return spoken(question.hint) if self.kind != "list" else "Tick all that apply"
        low, high = (plain(end, 10) for end in question.range)
        return f"Past cases ran from {low} to {high} {question.unit}".strip()

    @property
    def keyboard(self) -> str:
        """A phone's keypad for decimals has no minus sign."""
        return "decimal" if self.question.range and self.question.range[0] >= 0 else "text"

    @property
    def reply_text(self) -> str:
        if self.reply is None:
            return "Not known"
        if self.kind == "list":
            return ", ".join(map(self._words, self._items)) or "None of them"
        if self.kind == "category" or not self.reply:
            return self._words(self.reply)
        return f"{self.reply} {self.question.unit}".strip()

    def read(self, sent: Sequence[str]) -> str | None:
        """The reply that was sent; None where the control was left empty."""
        filled = [" ".join(text.split()) for text in sent if text.strip()]
        replies = [text for text in filled if text != BLANK or BLANK in self.question.choices]
        if not filled:
            return None
        if not replies or (self.kind == "number" and fold(replies[0]) == "blank"):
            return ""
        return f"{ITEM_SEPARATOR} ".join(replies) if self.kind == "list" else replies[0]

    def _offered(self, label: str) -> bool:
        return bool(label) or self.question.offer_blank or self.reply == ""

    @property
    def _items(self) -> list[str]:
        return [item.strip() for item in (self.reply or "").split(ITEM_SEPARATOR) if item.strip()]

    def _words(self, label: str) -> str:
        return capitalised(self.question.meanings.get(label) or label or "left blank")


def spoken(name: str) -> str:
    """A column's name as a label."""
    return capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    """A first word such as pH or m3 is left as it is."""
    first = text.partition(" ")[0].rstrip(",")
    return text[0].upper() + text[1:] if first.replace("-", "").isalpha() and first.islower() else text
