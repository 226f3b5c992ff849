"""A question as a form's control, and what the control sends back as a reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from nnes.cells import fold
from nnes.consulting.questions import Question
from nnes.expert import Expert
from nnes.model.columns import is_withheld, plain
from nnes.model.kinds.lists import ItemList, split
from nnes.web.consult.state import State
from nnes.web.interviews import resume
from nnes.web.predictions import fault_in

BLANK = "(blank)"  # sent for a blank, since a control that is left empty means "unknown"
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
    separator: str = ";"  # between a list's items
    unusual: bool = False  # the reply is outside the learned range, and so may be a slip
    zero_or_one: bool = False  # it is a number, and the cases had no other

    @property
    def label(self) -> str:
        question = self.question
        if question.text == f"{question.attribute}?":
            is_yes_or_no = {choice.casefold() for choice in question.choices} - {""} == {"yes", "no"}
            return spoken(question.attribute) + "?" * is_yes_or_no
        return spoken(question.text) if question.text.startswith(question.attribute) else question.text

    @property
    def kind(self) -> str:
        return self.question.kind

    @cached_property
    def choices(self) -> list[Choice]:
        chosen = self._items if self.kind == "list" else [self.reply]
        return self._choices(self.question.choices, chosen)

    @cached_property
    def buttons(self) -> list[Choice]:
        """The interview's, where it has any. A form keeps a number's box, since any number is a valid reply."""
        if self.zero_or_one:
            return self._choices(["0", "1", *[""] * self.question.blank], [self.reply])
        return self.choices if self.kind == "category" and len(self.choices) <= MOST_BUTTONS else []

    @property
    def typed(self) -> str:
        return BLANK if self.reply == "" else self.reply or ""

    @property
    def hint(self) -> str:
        question = self.question
        if question.range is None:
            return capitalised(question.hint) if self.kind != "list" else "Tick all that apply"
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
        return self.separator.join(replies) if self.kind == "list" else replies[0]

    def _choices(self, labels: Sequence[str], chosen: Sequence[str | None]) -> list[Choice]:
        labels = sorted(labels, key=lambda label: not label)  # a blank goes last
        return [Choice(label or BLANK, self._words(label), label in chosen) for label in labels if self._offered(label)]

    def _offered(self, label: str) -> bool:
        return bool(label) or self.question.offer_blank or self.reply == ""

    @property
    def _items(self) -> list[str]:
        return split(self.reply or "", self.separator)

    def _words(self, label: str) -> str:
        return capitalised(self.question.meanings.get(label) or label or "left blank")


def askable(state: State) -> list[str]:
    return [each.name for each in state.expert.attributes if not is_withheld(each)]


def control_of(state: State, attribute: str) -> Control:
    """With the reply as it stands. A list's has the items that later questions added, in the order of the choices."""
    column = state.expert.attribute(attribute)
    question = _question(state.expert, column.name)
    reply, facts = state.facts.get(column.name), state.talk.answer.facts[state.expert.layout.rows(column), 0]
    if isinstance(column, ItemList):
        present = column.separator.join(item for item, fact in zip(column.labels, facts, strict=False) if fact == 1)
        return Control(question, None if reply is None else present, separator=column.separator)
    span = question.range
    unusual = bool(reply and span and (facts[0] < span[0] or facts[0] > span[1]))
    return Control(question, reply, unusual=unusual, zero_or_one=span == (0, 1) and _has_ends_alone(state, column.name))


def _has_ends_alone(state: State, attribute: str) -> bool:
    """Whether the summary of the cases shows no number between 0 and 1."""
    bins = state.expert.background.bins
    own = bins.along(state.expert.index(attribute))
    return bins.centres[own].tolist() == [0, 1] and not bins.spreads[own].any()


@lru_cache(maxsize=4096)
def _question(expert: Expert, attribute: str) -> Question:
    return resume(expert, (), ()).question(attribute)


def checked(state: State, control: Control, reply: str | None) -> Control:
    """The control with a new reply, and with the error if the expert refuses it."""
    return replace(control, reply=reply, error=fault_in(state.expert, control.question.attribute, reply))


def spoken(name: str) -> str:
    """A column's name as a label."""
    return capitalised(name.replace("_", " "))


def capitalised(text: str) -> str:
    """A first word such as pH or m3 is left as it is."""
    first = text.partition(" ")[0].rstrip(",:")
    return text[0].upper() + text[1:] if first.replace("-", "").isalpha() and first.islower() else text
