"""Cases as text, one line of CSV each, so that equal cases are equal lines."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from nnes.arrays import Array
from nnes.exchange import form
from nnes.exchange.plain import FormatError, require
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.columns import Column
from nnes.model.kinds.compound import Compound
from nnes.model.record import Cases

if TYPE_CHECKING:
    from nnes.tables.table import Table

ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\0": "\\0"}


class CaseLines(form.Cases):
    @classmethod
    def of(cls, cases: Cases, expert: Expert) -> "CaseLines":
        import polars as pl  # late, because `ask` does without it

        from nnes.tables.table import texts_of

        frame = cases.table().frame
        numbers = _numbers(expert)
        cells = {each.name: each for each in frame}
        for name in cells.keys() - numbers:
            texts = texts_of(cells[name]).str.replace_many(ESCAPES)
            cells[name] = texts.replace("", None) if name in expert.record.ignored else texts  # one spelling of nothing
        lines = pl.DataFrame(cells).write_csv(include_header=False)
        return cls(tuple(cells), numbers, dict(cases.held_out()), dict(cases.filled()), lines, dict(cases.beliefs()))

    def table(self) -> "Table":
        import polars as pl

        from nnes.tables.table import Table

        schema = dict.fromkeys(self.columns, pl.String()) | dict.fromkeys(self.numbers, pl.Float64())
        try:  # the skipped line keeps polars from taking the first case's first letters for a file's signature
            frame = pl.read_csv(f"cases\n{self.lines}".encode(), has_header=False, skip_lines=1, schema=schema)
        except pl.exceptions.PolarsError:
            raise FormatError("the cases do not fit their columns") from None
        unescapes = {escape: letter for letter, escape in ESCAPES.items()}
        cells = [each.str.replace_many(unescapes) if each.dtype == pl.String else each for each in frame]
        return Table(pl.DataFrame(cells), "the stored cases", unit="case")

    def held_out(self) -> Mapping[str, Array]:
        return self.pairs

    def filled(self) -> Mapping[str, Array]:
        return self.guessed

    def beliefs(self) -> Mapping[str, Array]:
        return self.believed

    def check(self, expert: Expert) -> None:
        """Raise a FormatError unless these could be the expert's cases."""
        learned = _stored_columns(expert)
        names = sorted([*(column.name for column in learned), *expert.record.ignored])
        fit = self.columns == expert.record.columns and sorted(self.columns) == names
        require(fit and self.numbers == _numbers(expert), "the cases' columns are not the expert's")
        require(all(pairs.ndim == 2 == len(pairs) for pairs in self.pairs.values()), "cases.pairs has the wrong shape")
        require(self.lines.count(",") >= self.lines.count("\n") * (len(self.columns) - 1), "the cases lack cells")
        frame = self.table().frame
        require(frame.height == expert.record.rows, f"it has {frame.height:,} cases, not {expert.record.rows:,}")
        for name, rows in self.guessed.items():
            legal = rows.ndim == 1 and rows.dtype.kind == "i" and ((rows >= 0) & (rows < frame.height)).all()
            require(legal, f"cases.guessed.{name} must number some of the cases")
        require(all(row < frame.height for row in expert.record.corrections), "record.corrections must number cases")
        require(_fit_targets(self.believed, expert), "cases.believed does not fit the targets and the cases")
        for column in (each for each in learned if not isinstance(each, Compound)):
            cells = frame.get_column(column.name)
            possible = cells.is_in(column.labels) if column.labels else cells.is_finite()
            require(possible.all(), f"a case has an impossible {column.name}")


def _fit_targets(believed: Mapping[str, Array], expert: Expert) -> bool:
    """Each has a row of the cases' indices, and then two rows for a value, or one for each class that has cases."""
    if not believed:
        return True
    tested = next(iter(believed.values()))[:1].ravel()
    unlearned = expert.written.without_cases
    rows = {each.name: len(each.labels) - len(unlearned.get(each.name, ())) or 2 for each in expert.targets}
    return (
        {name: each.shape for name, each in believed.items()} == {name: (1 + rows[name], len(tested)) for name in rows}
        and all(np.isfinite(each).all() and (each[0] == tested).all() for each in believed.values())
        and len(tested) > 0
        and 0 <= tested.min() <= tested.max() < expert.record.rows
    )


def _stored_columns(expert: Expert) -> list[Column]:
    """A formula is never stored, and a declared fact is only once it has been taught."""
    if isinstance(expert, Forecaster):  # it stores its history, and not the lags
        return list(expert.history_columns)
    stored = [each for each in expert.attributes if each.origin == "cases" or each.name in expert.record.columns]
    return [*stored, *expert.targets]


def _numbers(expert: Expert) -> tuple[str, ...]:
    return tuple(column.name for column in _stored_columns(expert) if column.is_number)
