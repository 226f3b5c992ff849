"""An expert's answers. Each field is computed when it is read; with several targets, it is keyed by target."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nnes.arrays import Array
from nnes.display import Displayed
from nnes.model.cautions import cautions
from nnes.model.model import Model
from nnes.model.outputs import Verdicts, interpret

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from nnes.model.drift import Shift
    from nnes.model.facts import Cells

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
        self.beliefs, self.variance = expert.reason(facts)  # (outputs, 1)
        self.verdicts = interpret(expert.targets, self.beliefs, self.variance)

    @property
    def value(self) -> Any:
        """A label as the user wrote it, or a number in its own units."""
        return by_target(self.verdicts, _value)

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
        return by_target(self.verdicts, lambda each: None if each.intervals is None else (*each.intervals[0].tolist(),))

    @property
    def rare_event(self) -> Any:
        """The `event`, its `risk`, the `usual` risk and how many `times` that it is. None where no class is rare."""
        return by_target(self.verdicts, lambda each: _rare_event(self.expert, each))

    @cached_property
    def unfamiliar(self) -> bool:
        """Whether the known facts look like nothing that was learned."""
        return bool(self.expert.background.unfamiliar(self.facts)[0])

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
        return unused + self.expert.layout.notes(self.cells) + [note for _, note in found]

    def with_facts(self, changed: Mapping[int, float], cells: Mapping[str, str] | None = None) -> Self:
        """The answer after changing some facts, which are keyed by row. They may come from some new `cells`."""
        facts = self.facts.copy()
        facts[list(changed), 0] = list(changed.values())
        return type(self)(self.expert, facts, (), {**self.cells, **(cells or {})})

    def as_dict(self) -> dict[str, Any]:
        fields = ("value", "confidence", "probabilities", "interval", "rare_event", "unfamiliar", "unknown", "notes")
        return {"expert": self.expert.name, "version": self.expert.version} | {
            key: getattr(self, key) for key in fields
        }

    def __repr__(self) -> str:
        return f"Answer(value={self.value!r}, confidence={self.confidence!r}, interval={self.interval!r})"


def _value(verdict: Verdicts) -> Any:
    return verdict.target.labels[verdict.codes.item()] if verdict.target.labels else verdict.values.item()


def _confidence(verdict: Verdicts) -> float | None:
    return verdict.beliefs.item(verdict.codes.item()) if verdict.target.labels else None


def _rare_event(expert: Model, verdict: Verdicts) -> dict[str, Any] | None:
    event = expert.rare_events.get(verdict.target.name)
    return event.as_dict(event.risks(verdict).item()) if event else None


def ranking(verdict: Verdicts) -> dict[str, float] | None:
    """The first case's probabilities by label, likeliest first."""
    pairs = zip(verdict.target.labels, verdict.beliefs[:, 0].tolist(), strict=False)
    return dict(sorted(pairs, key=lambda pair: -pair[1])) or None


class Answers(Displayed):
    """The answers to a table, as NumPy arrays with a row for each of its rows."""

    def __init__(self, expert: Model, cells: "Cells", beliefs: Array, variance: Array | None) -> None:
        self.expert, self.cells, self.beliefs, self.variance = expert, cells, beliefs, variance
        self.verdicts = interpret(expert.targets, beliefs, variance)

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

    @cached_property
    def unfamiliar(self) -> Array:
        """(rows,): whether each looks like nothing that was learned."""
        return self.expert.background.unfamiliar(self.facts)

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
        for rows, note in [*self._cell_notes(), *cautions(self.expert, self.facts, self.verdicts, self.unfamiliar)]:
            earlier, which = np.unique(codes[rows], return_inverse=True)
            codes[rows] = len(texts) + which
            texts += [f"{texts[code]} {note}".lstrip() for code in earlier.tolist()]
        return texts, codes

    def _cell_notes(self) -> Iterator[tuple[Array, str]]:
        attributes, unknown = self.expert.attributes, np.isnan(self.facts)
        for index, cells in self.cells.rejected.items():
            fault = "is not a usable number" if attributes[index].is_number else "was never seen"
            for text, rows in groupby(sorted(cells, key=cells.__getitem__), cells.__getitem__):
                yield np.fromiter(rows, int), f"{attributes[index].name} '{text}' {fault}, so it counts as unknown."
            unknown[index, list(cells)] = False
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
