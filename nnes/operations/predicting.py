"""`nnes.predict_to_file`: a table's rows with their answers, a piece at a time."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from nnes.errors import UsageError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.model.answer_columns import answered
from nnes.model.drift import DriftCheck, Shift, drift_notes
from nnes.options import updated
from nnes.progress import Progress, silent
from nnes.tables.read import read_batches
from nnes.tables.reading import Reading
from nnes.tables.table import Table
from nnes.tables.write import write_table


@dataclass
class Prediction:
    """The counts grow as the sheets are taken, and the drift is known after the last."""

    expert: Expert
    rows: int = 0
    noted: int = 0  # rows with a note
    notes: list[str] = field(default_factory=list)  # on how the table was read, and on drift
    drift: list[Shift] = field(default_factory=list)

    def sheets(
        self,
        table: Any,
        missing_ok: bool = False,
        progress: Progress = silent,
        probabilities: bool = False,
        **reading: Any,
    ) -> Iterator[pl.DataFrame]:
        if probabilities and all(target.is_number for target in self.expert.targets):
            raise UsageError("`probabilities=True` needs classes. This expert answers a value, with its low and high.")
        check = DriftCheck(self.expert)
        for piece in self._pieces(table, reading):
            answers = self.expert.predict(piece, missing_ok=missing_ok)
            check.add(answers.cells.by_column, answers.cells.rejected)
            sheet = answered(piece, answers, probabilities)
            self.rows += sheet.height
            self.noted += sheet.to_series(-1).count()
            self.notes += [note for note in piece.notes if note not in self.notes]
            progress(f"Answered {self.rows:,} rows", 0)
            yield sheet
        self.drift = [] if isinstance(self.expert, Forecaster) else check.shifts()
        self.notes += drift_notes(self.drift)

    def _pieces(self, table: Any, reading: dict[str, Any]) -> Iterable[Table]:
        if isinstance(self.expert, Forecaster):  # whole, since a row's lags may be anywhere in it
            return [self.expert.read(table, **reading)]
        return read_batches(table, updated(Reading(), reading), self.expert.record.columns)


def predict_to_file(
    kb: KnowledgeBase, reference: str, table: Any, output: PathLike, force: bool = False, **options: Any
) -> Prediction:
    """Write each row with its answer. The keywords are `probabilities`, `progress`, and those of `Expert.predict`."""
    if output == "-":
        raise UsageError("Give the name of a file to write, such as answers.csv.")
    prediction, source = Prediction(kb.load(reference)), table if isinstance(table, str | os.PathLike) else None
    write_table(
        prediction.sheets(table, **options), output, force, [source, kb.file], labels=_label_columns(prediction.expert)
    )
    return prediction


def _label_columns(expert: Expert) -> list[str]:
    """The columns that a workbook must keep as text, so that the classes 1.1 and 1.10 stay apart."""
    labelled = [each.name for each in (*expert.attributes, *expert.targets) if each.labels]
    return [*labelled, *(f"{name}_predicted" for name in labelled), *expert.record.ignored]
