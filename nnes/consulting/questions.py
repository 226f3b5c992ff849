"""A question of the interview."""

from collections.abc import Mapping
from dataclasses import dataclass

from nnes.model.columns import Attribute
from nnes.model.kinds.compound import Compound, Feature
from nnes.model.model import Model


@dataclass(frozen=True)
class Question:
    attribute: str
    text: str  # in the recipe's words, or else the attribute's name
    unit: str
    choices: tuple[str, ...]  # a category's values, where "" is blank, or a list's items; otherwise none
    range: tuple[float, float] | None  # of a number, as learned
    blank: bool  # whether "" is a reply
    meanings: Mapping[str, str]  # of some of the choices
    kind: str = "category"  # the reply to a "list" is any number of the choices
    hint: str = ""  # what to type, where that is neither a number nor one choice


def question_about(expert: Model, attribute: Attribute) -> Question:
    name, words, hint = attribute.name, expert.words(attribute.name), ""
    text, span = f"{name}?", (attribute.low, attribute.high) if attribute.is_number else None
    if isinstance(attribute, Compound):
        text, hint = attribute.question(), attribute.hint
    elif isinstance(attribute, Feature):
        meaning = expert.words(attribute.source.name).meanings.get(attribute.part)
        text = attribute.source.question(attribute) + (f" ({meaning})" if meaning else "")
    labels, blank = attribute.labels, attribute.blank
    return Question(name, words.question or text, words.unit, labels, span, blank, words.meanings, attribute.kind, hint)
