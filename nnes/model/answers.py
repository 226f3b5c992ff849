"""The answers to a table. Each field is computed when it is read; with several targets, it is keyed by target."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.arrays import Array
from nnes.display import Displayed
from nnes.model.cautions import cautions, unfamiliar_cases
from nnes.model.model import Model
from nnes.model.outputs import Verdicts, by_target

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

    from nnes.model.drift import Shift
    from nnes.model.facts import Cells
    from nnes.model.rules.provisos import Remarks

MOST_NAMED = 8  # unknown attributes that one row's note lists by name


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
        return unfamiliar_cases(self.expert, self.facts, self.verdicts)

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
