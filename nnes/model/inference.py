"""The answer to one case. Each field is computed when it is read; with several targets, it is keyed by target."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnes.arrays import Array
from nnes.model.cautions import cautions, unfamiliar_cases
from nnes.model.model import Model
from nnes.model.outputs import Verdicts, by_target

if TYPE_CHECKING:
    from nnes.model.rules.trace import Trace


class Inference:
    """One case's facts, and what follows from them. The base of `nnes.Answer`."""

    def __init__(
        self, expert: Model, facts: Array, aside: Sequence[str] = (), cells: Mapping[str, str] | None = None
    ) -> None:
        """`facts` is (features, 1). `aside` names the columns that were given, but that the expert set aside.

        `cells` has the text that was given for each compound column.
        """
        self.expert, self.facts, self.aside, self.cells = expert, facts, aside, cells or {}
        self.verdicts = expert.judge(facts)

    @property
    def beliefs(self) -> Array:
        """(outputs, 1)."""
        return np.vstack([each.beliefs for each in self.verdicts])

    @property
    def value(self) -> Any:
        """A label as the user wrote it, or a number in its own units. None where there is `no_answer`."""
        return by_target(self.verdicts, _value)

    @property
    def meaning(self) -> Any:
        """What the recipe says that the class means, or None."""
        return by_target(self.verdicts, lambda each: self.expert.words(each.target.name).meanings.get(_value(each)))

    @property
    def advice(self) -> Any:
        """The recipe's advice for the class, with any proviso; or None."""
        return by_target(self.verdicts, self.advice_on)

    @property
    def provided_that(self) -> Any:
        """What must hold for the answer to stand, where a certain rule is still open; or None."""
        return by_target(self.verdicts, self.proviso_on)

    @property
    def no_answer(self) -> Any:
        """Why the rules leave the case with no answer, or None."""
        return by_target(self.verdicts, self.refusal_on)

    def advice_on(self, verdict: Verdicts) -> str | None:
        advice, proviso = self.expert.words(verdict.target.name).advice.get(_value(verdict)), self.proviso_on(verdict)
        return f"Provided that {proviso}: {advice}" if advice and proviso else advice

    def proviso_on(self, verdict: Verdicts) -> str | None:
        return (self.trace.standings[verdict.target.name].provisos[0] or None) if self.trace else None

    def refusal_on(self, verdict: Verdicts) -> str | None:
        return (self.trace.standings[verdict.target.name].refusals[0] or None) if self.trace else None

    @cached_property
    def trace(self) -> "Trace | None":
        """How the rules stand on this case. None for an expert that has none."""
        if self.expert.rule_engine is None:
            return None
        from nnes.model.rules.trace import Trace

        return Trace(self.expert.rule_engine, self.expert.rule_engine.circuit.evaluate(self.facts), self.verdicts)

    @property
    def confidence(self) -> Any:
        return by_target(self.verdicts, _confidence)

    @property
    def probabilities(self) -> Any:
        """By label, likeliest first. None for a value."""
        return by_target(self.verdicts, ranking)

    @property
    def interval(self) -> Any:
        """The 90% interval (low, high). None for a class."""
        return by_target(self.verdicts, _interval)

    @property
    def rare_event(self) -> Any:
        """The `event`, its `risk`, the `usual` risk and how many `times` that it is. None where no class is rare."""
        return by_target(self.verdicts, lambda each: _rare_event(self.expert, each))

    @cached_property
    def unfamiliar(self) -> bool:
        """Whether the known facts look like nothing that was learned."""
        return bool(unfamiliar_cases(self.expert, self.facts, self.verdicts)[0])

    @property
    def unknown(self) -> list[str]:
        gaps = self.expert.layout.unknown(self.facts)[:, 0].tolist()
        return [attribute.name for attribute in compress(self.expert.attributes, gaps)]

    @property
    def known(self) -> dict[str, Any]:
        """The known facts by attribute, as `ask` takes them."""
        return self.expert.layout.known(self.facts[:, 0], self.cells)

    @cached_property
    def notes(self) -> list[str]:
        reasons = self.expert.record.ignored
        unused = [f"{name} plays no part: it was set aside ({reasons[name]})." for name in self.aside]
        undefined = list(self.trace.notes()) if self.trace else []
        return unused + self.expert.layout.notes(self.cells) + undefined + self.cautions

    @cached_property
    def cautions(self) -> list[str]:
        """The notes that say why the answer may be unreliable."""
        return [note for _, note in cautions(self.expert, self.facts, self.verdicts, np.array([self.unfamiliar]))]

    def with_facts(self, changed: Mapping[int, float], cells: Mapping[str, str] | None = None) -> Self:
        """The answer after changing some facts, which are keyed by row. They may come from some new `cells`."""
        facts = self.facts.copy()
        facts[list(changed), 0] = list(changed.values())
        return type(self)(self.expert, facts, (), {**self.cells, **(cells or {})})

    def as_dict(self) -> dict[str, Any]:
        fields = ("value", "confidence", "probabilities", "interval", "rare_event", "unfamiliar", "unknown", "notes")
        worded = ("meaning", "advice", "provided_that", "no_answer")
        found = {key: getattr(self, key) for key in (*fields, *worded)}
        rules = self.trace.as_dict() if self.trace else None
        return {"expert": self.expert.name, "version": self.expert.version, **found, "rules": rules}

    def __repr__(self) -> str:
        return f"Answer(value={self.value!r}, confidence={self.confidence!r}, interval={self.interval!r})"


def _value(verdict: Verdicts) -> Any:
    if not verdict.is_answered:
        return None
    return verdict.target.labels[verdict.codes.item()] if verdict.target.labels else verdict.values.item()


def _confidence(verdict: Verdicts) -> float | None:
    return verdict.beliefs.item(verdict.codes.item()) if verdict.target.labels and verdict.is_answered else None


def _interval(verdict: Verdicts) -> tuple[float, ...] | None:
    return (*verdict.intervals[0].tolist(),) if verdict.intervals is not None and verdict.is_answered else None


def _rare_event(expert: Model, verdict: Verdicts) -> dict[str, Any] | None:
    event = expert.rare_events.get(verdict.target.name)
    return event.as_dict(verdict) if event and verdict.is_answered else None


def ranking(verdict: Verdicts) -> dict[str, float] | None:
    """The first case's probabilities by label, likeliest first."""
    pairs = zip(verdict.target.labels, verdict.beliefs[:, 0].tolist(), strict=False)
    return (dict(sorted(pairs, key=lambda pair: -pair[1])) or None) if verdict.is_answered else None
