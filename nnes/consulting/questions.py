"""A question of the interview."""

from collections.abc import Mapping
from dataclasses import dataclass

from nnes.model.columns import Attribute
from nnes.model.conditions import blank_of
from nnes.model.inference import Inference
from nnes.model.kinds.compound import Compound, Feature

COMMON_BLANK = 0.25  # a blank is worth offering if this share of the cases like the present one have it


@dataclass(frozen=True)
class Question:
    attribute: str
    text: str  # in the recipe's words, or else the attribute's name
    unit: str
    choices: tuple[str, ...]  # a category's values, where "" is blank, or a list's items; otherwise none
    range: tuple[float, float] | None  # of a number, as learned; none if no case has it
    blank: bool  # whether "" is a reply
    meanings: Mapping[str, str]  # of some of the choices
    kind: str = "category"  # the reply to a "list" is any number of the choices
    hint: str = ""  # what to type, where that is neither a number nor one choice
    offer_blank: bool = False  # whether a blank is worth showing among the choices
    offer_other: bool = False  # whether "not listed" is: there may well be values that the cases did not have


def question_about(answer: Inference, attribute: Attribute) -> Question:
    """`answer` is the one so far."""
    expert, learned = answer.expert, attribute.origin == "cases"
    name, words, hint = attribute.name, expert.words(attribute.name), ""
    text, span = f"{name}?", (attribute.low, attribute.high) if attribute.is_number and learned else None
    if isinstance(attribute, Compound):
        text, hint = attribute.question(), attribute.hint
    elif isinstance(attribute, Feature):
        meaning = expert.words(attribute.source.name).meanings.get(attribute.part)
        text = attribute.source.question(attribute) + (f" ({meaning})" if meaning else "")
    labels, blank = attribute.labels, attribute.blank
    if attribute.kind == "list":  # it keeps its rare items last
        labels = tuple(sorted(labels, key=str.casefold))
    return Question(
        *(name, words.question or text, words.unit, labels, span, blank, words.meanings, attribute.kind, hint),
        offer_blank=blank and ("" in words.meanings or _is_often_blank(answer, attribute)),
        offer_other=learned and not hint and not attribute.ordered and len(set(labels) - {""}) > 2,
    )


def _is_often_blank(answer: Inference, attribute: Attribute) -> bool:
    """Among the cases that fit the facts so far. A rare blank is too easily taken for "I don't know"."""
    background, index = answer.expert.background, answer.expert.index(attribute.name)
    if isinstance(attribute, Compound) or not background.bins.sizes[index]:
        return True
    shares = (
        background.mixture.posterior(answer.facts)[0] @ background.mixture.likelihoods[:, background.bins.of(index)]
    )
    return bool(shares[-1 if attribute.is_number else int(blank_of(attribute))] >= COMMON_BLANK * shares.sum())
