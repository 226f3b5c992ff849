"""An expert's answers. Each field is computed when it is read; with several targets, it is keyed by target."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnes.arrays import Array
from nnes.display import Displayed
from nnes.model.cautions import cautions, rests_on_cases
from nnes.model.model import Model
from nnes.model.outputs import Verdicts

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from nnes.model.drift import Shift
    from nnes.model.facts import Cells
    from nnes.model.rules.provisos import Remarks
    from nnes.model.rules.trace import Trace

MOST_NAMED = 8  # unknown attributes that one row's note lists by name


def by_target(verdicts: Sequence[Verdicts], read: Callable[[Verdicts], Any]) -> Any:
    return read(verdicts[0]) if len(verdicts) == 1 else {each.target.name: read(each) for each in verdicts}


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

        return Trace(self.expert.rule_engine, self.facts, self.verdicts)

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
        return bool(_unfamiliar(self.expert, self.facts, self.verdicts)[0])

    @property
    def unknown(self) -> list[str]:
        return [self.expert.attributes[index].name for index in np.flatnonzero(self.expert.layout.unknown(self.facts))]

    @property
    def known(self) -> dict[str, Any]:
        """The known facts by attribute, as `ask` takes them."""
        return self.expert.layout.known(self.facts[:, 0], self.cells)

    @cached_property
    def notes(self) -> list[str]:
        reasons = self.expert.record.ignored
        unused = [f"{name} plays no part: it was set aside ({reasons[name]})." for name in self.aside]
        found = cautions(self.expert, self.facts, self.verdicts, np.array([self.unfamiliar]))
        undefined = list(self.trace.notes()) if self.trace else []
        return unused + self.expert.layout.notes(self.cells) + undefined + [note for _, note in found]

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


def _unfamiliar(expert: Model, facts: Array, verdicts: Sequence[Verdicts]) -> Array:
    if not expert.written:
        return expert.background.unfamiliar(facts)
    learned = rests_on_cases(expert, verdicts)
    return learned & expert.background.unfamiliar(facts) if learned.any() else learned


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
    return event.as_dict(event.risks(verdict).item()) if event and verdict.is_answered else None


def ranking(verdict: Verdicts) -> dict[str, float] | None:
    """The first case's probabilities by label, likeliest first."""
    pairs = zip(verdict.target.labels, verdict.beliefs[:, 0].tolist(), strict=False)
    return (dict(sorted(pairs, key=lambda pair: -pair[1])) or None) if verdict.is_answered else None


class Answers(Displayed):
    """The answers to a table, as NumPy arrays with a row for each of its rows."""

    def __init__(self, expert: Model, cells: "Cells", verdicts: list[Verdicts]) -> None:
        self.expert, self.cells, self.verdicts = expert, cells, verdicts

    @property
    def beliefs(self) -> Array:
        """(outputs, rows)."""
        return np.vstack([each.beliefs for each in self.verdicts])

    @property
    def facts(self) -> Array:
        """(features, rows)."""
        return self.cells.facts

    @property
    def values(self) -> Any:
        return by_target(self.verdicts, lambda each: each.values)

    @property
    def confidences(self) -> Any:
        return by_target(self.verdicts, lambda each: each.confidences)

    @property
    def probabilities(self) -> Any:
        """(rows, classes); the columns follow `expert.classes`."""
        return by_target(self.verdicts, lambda each: each.probabilities)

    @property
    def intervals(self) -> Any:
        """(rows, 2): low and high."""
        return by_target(self.verdicts, lambda each: each.intervals)

    @property
    def provided_that(self) -> Any:
        """(rows,): what must hold for each answer to stand, where a certain rule is still open; or ""."""
        none = np.full(len(self), "", object)
        return by_target(self.verdicts, lambda each: self.provisos.get(each.target.name, none))

    @property
    def provisos(self) -> dict[str, Array]:
        """The same, by target, for those that have certain rules."""
        targets = (each for each in self.expert.targets if self._remarks)
        ruled = (each.name for each in targets if any(rule.is_certain for rule in self.expert.rulebook.about(each)))
        return {name: self._remarks[name].provisos for name in ruled}

    @cached_property
    def _remarks(self) -> dict[str, "Remarks"]:
        return self.expert.rule_engine.remarks(self.facts, self.verdicts) if self.expert.rule_engine else {}

    @cached_property
    def unfamiliar(self) -> Array:
        """(rows,): whether each looks like nothing that was learned."""
        return _unfamiliar(self.expert, self.facts, self.verdicts)

    @cached_property
    def drift(self) -> "list[Shift]":
        """The columns that are distributed unlike the learned cases."""
        from nnes.model.drift import find_drift  # late, because `ask` does not need it

        return find_drift(self.expert, self.cells.by_column, self.cells.rejected)

    @property
    def notes(self) -> Array:
        """Each row's notes as one text, which may be empty."""
        texts, codes = self.coded_notes
        return np.array(texts, object)[codes]

    @cached_property
    def coded_notes(self) -> tuple[list[str], Array]:
        """The notes, dictionary-encoded: the distinct texts, with "" first, and each row's index among them."""
        texts, codes = [""], np.zeros(len(self), np.uint32)
        doubts = cautions(self.expert, self.facts, self.verdicts, self.unfamiliar)
        for rows, note in [*self._refusals(), *self._cell_notes(), *doubts]:
            earlier, which = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(texts) + which
            texts += [f"{texts[code]} {note}".lstrip() for code in earlier.tolist()]
        return texts, codes

    def _refusals(self) -> Iterator[tuple[Array, str]]:
        for name, remarks in self._remarks.items():
            reasons, refused = remarks.refusals.__getitem__, np.flatnonzero(remarks.refusals != "")
            for reason, rows in groupby(sorted(refused, key=reasons), reasons):
                yield np.fromiter(rows, int), f"No answer for {name}. {reason}"

    def _cell_notes(self) -> Iterator[tuple[Array, str]]:
        attributes, features = self.expert.attributes, self.expert.features
        unknown, places = self.expert.layout.unknown(self.facts), {each.name: at for at, each in enumerate(attributes)}
        for compound in self.cells.compounds:
            for cases, note, is_fault in compound.notes():
                yield cases, note
                unknown[places[compound.column.name], cases] &= not is_fault
        for index, cells in self.cells.rejected.items():
            fault = "is not a usable number" if features[index].is_number else "was never seen"
            for text, rows in groupby(sorted(cells, key=cells.__getitem__), cells.__getitem__):
                yield np.fromiter(rows, int), f"{features[index].name} '{text}' {fault}, so it counts as unknown."
            if cells:
                unknown[places[features[index].name], list(cells)] = False
        many = np.count_nonzero(unknown, axis=0) > MOST_NAMED if unknown.any() else np.zeros(len(self), bool)
        yield np.flatnonzero(many), f"More than {MOST_NAMED} facts are unknown."
        for index in np.flatnonzero(unknown.any(axis=1)).tolist():
            yield np.flatnonzero(unknown[index] & ~many), f"{attributes[index].name} is unknown."

    def to_polars(self, probabilities: bool = False) -> "pl.DataFrame":
        """The columns that `predict` adds to a table. With `probabilities`, also one for each class."""
        from nnes.model.answer_columns import answer_frame

        return answer_frame(self, probabilities)

    def to_pandas(self, probabilities: bool = False) -> "pd.DataFrame":
        """Likewise, with the rows numbered from 0."""
        import pandas as pd

        return pd.DataFrame({column.name: column.to_numpy() for column in self.to_polars(probabilities)})

    def __len__(self) -> int:
        return self.cells.rows

    def __repr__(self) -> str:
        return f"Answers(values={self.values!r})"
