"""A CSV file of consultations. Once someone has filled in the right answers, it can be taught."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from nnes.cells import spell_number, tidy
from nnes.errors import listing
from nnes.files import FileError, Source, restrict
from nnes.model.answer_columns import beside, free_name
from nnes.model.answers import Inference
from nnes.model.model import Model
from nnes.tables.table import Table
from nnes.tables.write import delimited

UNKNOWN = "?"


@dataclass(frozen=True)
class Log:
    path: Path
    source: Source  # the knowledge base; the log's permissions are no wider than its

    @classmethod
    def checked(cls, path: str, expert: Model, source: Source) -> "Log":
        """Refuse an unusable file before the first question, rather than after the last."""
        log = cls(Path(path).expanduser(), source)
        if log.path.suffix.lower() != ".csv" or not log.path.parent.is_dir():
            raise FileError(f"Cannot log to {path}. Give the name of a .csv file, in a folder that exists.")
        log._columns(_row(Inference(expert, expert.parse({})), {}))
        return log

    def add(self, answer: Inference, checked: Mapping[str, str]) -> None:
        """Append a row in one write, so that concurrent rows do not mix. `checked` has the right answers by target."""
        row = _row(answer, checked)
        row = row.select(row.get_column(name, default=pl.Series(name, [None])) for name in self._columns(row))
        header_and_row, row_alone = delimited([row, row], ",")
        with self.path.open("a+b") as file:
            restrict(self.path, [self.source])
            size = file.tell()
            file.seek(max(0, size - 1))
            file.write(b"\n" * (file.read() != b"\n") + row_alone if size else header_and_row)

    def _columns(self, row: pl.DataFrame) -> list[str]:
        """The file's own columns, to which a user may have added; or the row's, for a new file."""
        if not self.path.exists():
            return row.columns
        with self.path.open("r+", encoding="utf-8-sig", errors="replace", newline="") as file:  # it must be writable
            columns = [tidy(name) for name in next(csv.reader(file), row.columns)]
        ours = {tidy(name): name for name in row.columns}
        if lacking := [name for name in ours if name not in columns]:
            raise FileError(f"{self.path} is not this expert's log: it lacks {listing(lacking, 5)}. Name a new file.")
        # A column that the user added gets a placeholder name, and so an empty cell.
        return [ours.pop(name, f"{place} of the user's") for place, name in enumerate(columns)]


def _row(answer: Inference, checked: Mapping[str, str]) -> pl.DataFrame:
    """The facts, the right answers where known, the expert's answers, and which expert gave them when."""
    expert, known = answer.expert, answer.known
    facts = {each.name: known.get(each.name, UNKNOWN) for each in expert.attributes}
    cells = {name: fact if isinstance(fact, str) else spell_number(fact) for name, fact in facts.items()}
    cells |= {each.name: checked.get(each.name, "") for each in expert.targets}
    row = beside(Table(pl.DataFrame(cells)), answer.verdicts)
    stamp = {"expert": f"{expert.name}@{expert.version}", "time": datetime.now().astimezone().isoformat(" ", "seconds")}
    stamps = [pl.Series(free_name(name, expert.record.columns), [text]) for name, text in stamp.items()]
    return row.hstack(stamps)
