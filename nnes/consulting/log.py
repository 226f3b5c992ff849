"""A CSV file of consultations. Once someone has filled in the right answers, it can be taught."""

import csv
import io
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from nnes.cells import spell_number, tidy
from nnes.errors import TableError, listing
from nnes.files import FileError, Source, restrict
from nnes.model.answer_columns import beside, free_name
from nnes.model.inference import Inference
from nnes.model.model import Model
from nnes.tables.table import Table
from nnes.tables.text import detect_encoding
from nnes.tables.write import delimited

UNKNOWN = "?"
CODE_PAGES = [f"cp{page}" for page in (*range(1250, 1259), 874, 932, 936, 949, 950)]  # of Excel's plain "CSV"
SAVE_AS_UTF8 = "Save it again as CSV UTF-8, or name a new file."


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
        text, encoding = log._read(expert)
        log._columns(text, _row(Inference(expert, expert.parse({})), {}))
        log._check_letters("".join(_words(expert)), encoding)
        return log

    def add(self, answer: Inference, checked: Mapping[str, str]) -> None:
        """Append a row in one write, so that concurrent rows do not mix. `checked` has the right answers by target."""
        row, (text, encoding) = _row(answer, checked), self._read(answer.expert)
        row = row.select(row.get_column(name, default=pl.Series(name, [None])) for name in self._columns(text, row))
        header_and_row, row_alone = (block.decode() for block in delimited([row, row], ","))
        self._check_letters(header_and_row, encoding)
        with self.path.open("a", encoding=encoding, newline="") as file:
            restrict(self.path, [self.source])
            line_end = "\n" if text and not text.endswith("\n") else ""
            file.write(line_end + row_alone if text or file.tell() else header_and_row)

    def _read(self, expert: Model) -> tuple[str, str]:
        """The log so far, and its encoding, which a spreadsheet may have changed."""
        if not self.path.exists():
            return "", "utf-8"
        with self.path.open("r+b") as file:  # it must be writable
            content = file.read()
        try:
            encoding = _encoding(content, _words(expert), str(self.path))
            return content.decode(encoding).removeprefix("\ufeff"), encoding
        except (TableError, UnicodeError):
            raise FileError(f"{self.path} is not text in one encoding. {SAVE_AS_UTF8}") from None

    def _check_letters(self, text: str, encoding: str) -> None:
        try:
            text.encode(encoding)
        except UnicodeEncodeError as error:
            raise FileError(f"{self.path} is {encoding}, which has no '{text[error.start]}'. {SAVE_AS_UTF8}") from None

    def _columns(self, text: str, row: pl.DataFrame) -> list[str]:
        """The file's own columns, to which a user may have added; or the row's, for a new file."""
        columns = [tidy(name) for name in next(csv.reader(io.StringIO(text, newline="")), row.columns)]
        ours = {tidy(name): name for name in row.columns}
        if lacking := [name for name in ours if name not in columns]:
            raise FileError(f"{self.path} is not this expert's log: it lacks {listing(lacking, 5)}. Name a new file.")
        # A column that the user added gets a placeholder name, and so an empty cell.
        return [ours.pop(name, f"{place} of the user's") for place, name in enumerate(columns)]


def _words(expert: Model) -> list[str]:
    """The expert's names and labels that depend on an encoding."""
    words = (word for each in (*expert.attributes, *expert.targets) for word in (each.name, *each.labels))
    return [word for word in (expert.name, *words) if not word.isascii()]


def _encoding(content: bytes, words: list[str], origin: str) -> str:
    """A guess is unsure on a short file, so it yields to an encoding in which the expert's own words are found."""
    guess = "utf-8" if content.isascii() else detect_encoding(content, origin)
    if guess.startswith("utf"):
        return guess

    def evidence(encoding: str) -> tuple[int, int]:
        """How many words are found; and among code pages that find the same ones, how many could be written."""
        text = content.decode(encoding, "replace")
        found = sum(word in text for word in words)
        return found, found and sum(word.encode(encoding, "replace").decode(encoding) == word for word in words)

    return max([guess, *CODE_PAGES], key=evidence)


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
