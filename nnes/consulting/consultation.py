"""The interview: ask for the most telling fact, until more facts are unlikely to change the answer."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from nnes.consulting.lookahead import Lookahead
from nnes.consulting.replies import replies_to
from nnes.errors import FactError
from nnes.model.answers import Inference
from nnes.model.conditions import Condition

SETTLED = 0.01  # the risk of a changed answer at which to stop asking
SETTLED_SHARE = 0.1  # or this share of the risk with no fact known, if that is less
LEAST_COST = 1e-6

Answer = TypeVar("Answer", bound=Inference)


@dataclass(frozen=True)
class Question:
    attribute: str
    text: str  # in the recipe's words, or else the attribute's name
    unit: str
    choices: tuple[str, ...]  # a category's values, where "" is blank; none for a number
    range: tuple[float, float] | None  # of a number, as learned
    blank: bool  # whether "" is a reply
    meanings: Mapping[str, str]  # of some of the choices


@dataclass(frozen=True)
class LikelyReply:
    """One way that a question may be answered."""

    reply: Condition
    chance: float
    answer: Inference  # as it would then stand


class Consultation(Generic[Answer]):
    def __init__(self, start: Answer, facts: Mapping[str, Any] | None = None) -> None:
        """`start` is the answer with no facts. Every later answer is of its type."""
        self.expert = expert = start.expert
        self._start = start
        self._costs = np.array([max(expert.words(each.name).cost, LEAST_COST) for each in expert.attributes])
        self._given = self._parsed(facts or {})  # by attribute, in the order told; NaN where the user does not know
        self._replies: list[tuple[int, float]] = []
        self._review()

    @property
    def answer(self) -> Answer:
        """The answer as things stand: the one that `ask` gives for the same facts."""
        return self._answer

    @property
    def risk(self) -> float:
        """The chance that the facts not yet asked for would change the answer."""
        return self._lookahead.risk

    @property
    def asked(self) -> list[str]:
        """The attributes replied to so far, in order. Facts given at the start are not among them."""
        return [self.expert.attributes[index].name for index, _ in self._replies]

    @property
    def settled(self) -> bool:
        """Whether more facts are unlikely to change the answer. It never is before anything has been asked or told."""
        begun = self._given or self._replies or not self._lookahead.open.any()
        return bool(begun) and self.risk <= self._tolerance

    @cached_property
    def _tolerance(self) -> float:
        """Where all but one class are rare, a small risk from the start would end the search before it found them."""
        at_first = Lookahead(self._start, np.zeros(len(self._costs), bool)).risk
        return min(SETTLED, at_first * SETTLED_SHARE)

    def next_question(self) -> Question | None:
        """The question that tells most for its cost, or None once the answer has settled."""
        if self.settled:
            return None
        return self.question(self.expert.attributes[self._lookahead.most_telling(self._costs)].name)

    def question(self, attribute: str) -> Question:
        column = self.expert.attributes[self.expert.index(attribute)]
        words, span = self.expert.words(column.name), (column.low, column.high) if column.is_number else None
        text = words.question or f"{column.name}?"
        return Question(column.name, text, words.unit, column.labels, span, column.blank, words.meanings)

    def tell(self, attribute: str, reply: Any) -> None:
        """Give a fact, or None for one that cannot be found out. A reply that is refused changes nothing."""
        self._replies.extend(self._parsed({attribute: reply}).items())
        self._review()

    def back(self) -> str:
        """Take back the last reply, and name its attribute."""
        if not self._replies:
            raise FactError("There is no reply to take back.")
        index, _ = self._replies.pop()
        self._review()
        return self.expert.attributes[index].name

    def why(self, attribute: str) -> list[LikelyReply]:
        """What a fact would decide: its likely replies, and the answer after each."""
        index, facts = self.expert.index(attribute), self.answer.facts
        replies = replies_to(self.expert, index, facts)
        return [LikelyReply(reply, chance, self.answer.with_facts({index: reply.fact})) for reply, chance in replies]

    def whatif(self, facts: Mapping[str, Any]) -> Answer:
        """The answer if some facts were otherwise. The consultation stays as it is."""
        return self.answer.with_facts(self._parsed(facts))

    def as_dict(self) -> dict[str, Any]:
        return self.answer.as_dict() | {"facts": self.answer.known, "asked": self.asked, "risk": self.risk}

    def _parsed(self, facts: Mapping[str, Any]) -> dict[int, float]:
        parsed = self.expert.parse(facts)[:, 0]
        return {index: parsed[index] for index in map(self.expert.index, facts)}

    def _review(self) -> None:
        told = self._given | dict(self._replies)
        skipped = np.zeros(len(self._costs), bool)
        skipped[list(told)] = np.isnan(list(told.values()))
        self._answer = self._start.with_facts(told) if told else self._start
        self._lookahead = Lookahead(self._answer, skipped)
