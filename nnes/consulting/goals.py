"""Backward chaining: the facts that the open rules wait for, asked only when their questions make sense."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from nnes.arrays import Array

if TYPE_CHECKING:
    from nnes.model.rules.conclusions import Rule
    from nnes.model.rules.trace import Trace


@dataclass(frozen=True, eq=False)
class Goals:
    trace: "Trace"
    skipped: Collection[int]  # the attributes that will stay unknown
    costs: Array  # (attributes,)

    @cached_property
    def pursued(self) -> "dict[Rule, list[int]]":
        """The open rules that questions could close, each with the attributes that it needs; cheapest first.

        Certain rules come before those with a chance. Of the latter, the network's lookahead sees to any that need only
        facts which the cases have.
        """
        attributes, found = self.trace.book.attributes, {}
        for rules, is_certain in [(self.trace.threats, True), (self.trace.open_chances, False)]:
            needs = {rule: [each for each in self.trace.needs(rule) if self._can_ask(each)] for rule in rules}
            for rule in sorted(needs, key=lambda rule: sum(self._costs[each] for each in needs[rule])):
                if any(is_certain or attributes[each].origin == "declared" for each in needs[rule]):
                    found[rule] = needs[rule]
        return found

    def best(self) -> int | None:
        """Of the attributes that the first rule needs, the one that serves the most rules for its cost."""
        if not self.pursued:
            return None
        served = Counter(index for needs in self.pursued.values() for index in needs)
        return max(next(iter(self.pursued.values())), key=lambda index: served[index] / self._costs[index])

    def first(self, index: int) -> int:
        """The attribute itself; or, while its ask_if is open, one that would decide that."""
        ask_if = self.trace.book.ask_if
        while index in ask_if and (earlier := list(filter(self._can_ask, self.trace.needs_of(ask_if[index])))):
            index = earlier[0]
        return index

    def route(self, index: int) -> "list[Rule]":
        """The rules that lead from an attribute to the answer. Empty if no open rule needs it."""
        rules = [*self.pursued, *self.trace.open_chances]
        return next((self.trace.route(rule, index) for rule in rules if index in self.trace.needs(rule)), [])

    def gated(self, index: int) -> list[int]:
        """The unknown attributes whose ask_if waits for this one."""
        ask_if = self.trace.book.ask_if
        return [each for each in ask_if if self._can_ask(each) and index in self.trace.needs_of(ask_if[each])]

    def _can_ask(self, index: int) -> bool:
        return self.trace.unknown[index] and index not in self.skipped and index not in self.trace.senseless

    @cached_property
    def _costs(self) -> list[float]:
        return self.costs.tolist()
