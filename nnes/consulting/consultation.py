"""The interview: close the open rules, ask for the most informative facts until the answer settles, then test it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

from nnes.consulting.lookahead import Lookahead
from nnes.consulting.questions import Question, question_about
from nnes.errors import FactError
from nnes.explaining.thresholds import rounded
from nnes.model.cautions import rests_on_cases
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition
from nnes.model.inference import Inference
from nnes.model.kinds.compound import column_of
from nnes.model.kinds.layout import Told, merged

if TYPE_CHECKING:
    from nnes.model.rules.conclusions import Rule

SETTLED = 0.01  # the risk of a changed answer at which to stop asking
SETTLED_SHARE = 0.1  # or this share of the risk with no fact known, if that is less
FEW_NUMBERS = 10  # with more open than this, the risk must be smaller in proportion
MOST_TESTS = 2  # questions that test a conclusion
LEAST_POWER = 0.3  # a test is asked only if it has this chance of exposing a case of a new class
REPLY_SAMPLES = 512
NUMBER_REPLIES, CATEGORY_REPLIES = 5, 10  # the most that `why` shows

Answer = TypeVar("Answer", bound=Inference)


@dataclass(frozen=True)
class LikelyReply:
    """A possible reply to a question, and the answer that it would lead to."""

    reply: Condition
    chance: float | None  # None for a fact that no case has
    answer: Inference


class Consultation(Generic[Answer]):
    def __init__(self, start: Answer, facts: Mapping[str, Any] | None = None) -> None:
        """`start` is the answer with no facts. Every later answer is of its type."""
        self.expert = expert = start.expert
        self._start = start
        self._given = expert.told(facts or {}, noticed=True)  # NaN where the user does not know
        self._given_names = [expert.attribute(name).name for name in facts or {}]
        self._replies: list[tuple[str, Told]] = []
        self._tests: list[bool] = []  # for each reply, whether it tested a conclusion
        self._update()

    @property
    def answer(self) -> Answer:
        """The answer as things stand: the one that `ask` gives for the same facts."""
        return self._answer

    @property
    def risk(self) -> float:
        """The chance that the facts not yet asked for would change the answer. It covers those that the cases have."""
        return self._lookahead.risk

    @property
    def most_helpful(self) -> str | None:
        """As the answer's, but never a fact that the user could not give."""
        return self._lookahead.most_helpful()

    @property
    def asked(self) -> list[str]:
        """The attributes replied to so far, in order. Facts given at the start are not among them."""
        return [name for name, _ in self._replies]

    @property
    def settled(self) -> bool:
        """Whether no open rule could overturn the answer, more facts are unlikely to, and it has passed its tests."""
        answer = self.answer
        if (answer.trace and answer.trace.threats) or not all(each.is_answered for each in answer.verdicts):
            return False
        return self._concluded and not self.testing and not self.answer.unfamiliar

    @property
    def testing(self) -> bool:
        """Whether the next question only checks that the case is like those learned."""
        return self._concluded and self._next_test() is not None

    @property
    def _concluded(self) -> bool:
        """Whether more facts are unlikely to change the answer. It never is before anything has been asked or told."""
        if self._lookahead.for_rules is not None:
            return False
        begun = self._given_names or self._replies or not self._lookahead.open.any()
        # The background takes numbers to vary independently within a cluster. Real ones move together, so the more of
        # them are open, the more it understates the risk.
        numbers = np.count_nonzero(self._lookahead.open & [each.is_number for each in self.expert.features])
        low = self.risk * max(1, numbers / FEW_NUMBERS) <= SETTLED
        return bool(begun and low and (not self.risk or self.risk <= self._tolerance))

    @cached_property
    def _tolerance(self) -> float:
        """The risk at which to stop. It is relative to the initial risk, or a rare class would never be looked for."""
        return min(SETTLED, Lookahead(self._start).risk * SETTLED_SHARE)

    def next_question(self) -> Question | None:
        """What an open rule needs; then the most informative question for its cost; then any test; and then None."""
        lookahead = self._lookahead
        if (index := lookahead.for_rules) is None:
            index = self._next_test() if self._concluded else lookahead.most_informative(lookahead.costs)
        return None if index is None else question_about(self.answer, lookahead.subject(index))

    def _next_test(self) -> int | None:
        """The attribute that is likeliest to expose a case of a new class, if it is worth its cost."""
        novelty = self.expert.background.novelty
        if novelty is None or sum(self._tests) >= MOST_TESTS or self.answer.unfamiliar:
            return None
        if not rests_on_cases(self.expert, self.answer.verdicts)[0]:
            return None
        costs = self._lookahead.costs
        worth = novelty.power(self.answer.facts) * self._lookahead.open / (costs / np.median(costs)).clip(1)
        return int(worth.argmax()) if worth.max() >= LEAST_POWER else None

    def question(self, attribute: str) -> Question:
        return question_about(self.answer, self.expert.attribute(attribute))

    def tell(self, attribute: str, reply: Any) -> None:
        """Give a fact, or None for one that cannot be found out. A reply that is refused changes nothing."""
        told = self.expert.told({attribute: reply}, noticed=True)
        self._tests.append(bool(self._lookahead.open[list(told.facts)].any()) and self.testing)
        self._replies.append((self.expert.attribute(attribute).name, told))
        self._update()

    def after(self, attribute: str, reply: Any) -> Self:
        """A copy with one more reply. This consultation stays as it is."""
        later = copy.copy(self)
        later._replies, later._tests = list(self._replies), list(self._tests)
        later.tell(attribute, reply)
        return later

    def back(self) -> str:
        """Take back the last reply, and name its attribute."""
        if not self._replies:
            raise FactError("There is no reply to take back.")
        name, _ = self._replies.pop()
        self._tests.pop()
        self._update()
        return name

    def why(self, attribute: str) -> list[LikelyReply]:
        """What a fact would decide: its likely replies, and the answer after each.

        A compound column is represented by its most informative feature, if it has one that a person can judge.
        """
        layout = self.expert.layout
        if not (
            rows := [row for row in layout.rows(self.expert.attribute(attribute)) if layout.having("readable")[row]]
        ):
            return []
        index = max(rows, key=lambda row: self._lookahead.gains[row]) if len(rows) > 1 else rows[0]
        column, answer = self.expert.features[index], self.answer
        return [
            LikelyReply(Condition(index, column, "=", fact), chance, answer.with_facts({index: fact}))
            for fact, chance in _likely_facts(answer, index).items()
        ]

    def serves(self, attribute: str) -> "list[Rule]":
        """The open rule that a fact would help to decide, after those through which it would. It may be empty."""
        goals, rows = self._lookahead.goals, self.expert.layout.rows(self.expert.attribute(attribute))
        return next(filter(None, map(goals.route, rows)), []) if goals else []

    def opens(self, attribute: str) -> list[str]:
        """The attributes whose ask_if waits for a fact."""
        goals = self._lookahead.goals
        gated = goals.gated(self.expert.index(attribute)) if goals else []
        return list(dict.fromkeys(column_of(self.expert.features[index]).name for index in gated))

    def whatif(self, facts: Mapping[str, Any]) -> Answer:
        """The answer if some facts were different. The consultation stays as it is."""
        return self.answer.with_facts(*self.expert.told(facts))

    def as_dict(self) -> dict[str, Any]:
        own = {"most_helpful": self.most_helpful, "asked": self.asked, "risk": self.risk, "settled": self.settled}
        return self.answer.as_dict() | {"facts": self.answer.known} | own

    def _update(self) -> None:
        told, names = merged([self._given, *(told for _, told in self._replies)]), (*self._given_names, *self.asked)
        self._answer = self._start.with_facts(*told) if told.facts else self._start
        self._lookahead = Lookahead(self._answer, self.expert.layout.given_up(told, names), names)


def _likely_facts(answer: Inference, index: int) -> Mapping[float, float | None]:
    """Typical values of one attribute, given the other facts, each with the chance of a reply nearest to it."""
    expert, others = answer.expert, answer.facts.copy()
    if expert.needed[index] and not expert.averaged[index]:
        return dict.fromkeys(map(float, range(len(expert.features[index].labels[:CATEGORY_REPLIES]))))
    others[index] = np.nan
    row = expert.background.draw(others, REPLY_SAMPLES)[index, 0]
    row = row[~np.isnan(row)]  # an attribute that the network does not read is never drawn
    if expert.features[index].is_number and (filled := row != BLANK).any():
        typical = rounded(expert, index, np.quantile(row[filled], (np.arange(NUMBER_REPLIES) + 0.5) / NUMBER_REPLIES))
        row[filled] = typical[abs(row[filled] - typical[:, None]).argmin(axis=0)]
    facts, counts = np.unique(row, return_counts=True)
    likeliest = np.sort(np.argsort(-counts, kind="stable")[:CATEGORY_REPLIES])
    return {facts[each]: counts[each] / len(row) for each in likeliest}
