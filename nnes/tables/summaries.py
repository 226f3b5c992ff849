"""Rows that sum up other rows: totals, subtotals, means, deviations and the like.

A label, a blank or a place at the table's edge makes a row a suspect. It is left out only if its numbers bear that
out, so a firm named Total, a rating of 'average' and a record flood all stay.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from nnes import cells
from nnes.errors import listing
from nnes.tables.numbers import parse_column
from nnes.tables.statistics import STATISTICS, Floats, evidence, running_totals
from nnes.tables.summary_words import summary_labels
from nnes.tables.table import Table, as_array, texts_of

Mask = NDArray[np.bool_]

EDGE = 6  # rows at each end of a table that are always suspects
SAMPLE = 2_000
COMMON_LABEL = 10  # rows of that sample
MOST_NUMBER_COLUMNS, MOST_LABEL_COLUMNS = 24, 4
MOST_MISSES = 8  # after so many suspects of one kind that are cases, the rest are taken for cases too
# The bits of evidence that a suspect needs, by what sets it apart from the cases.
LABEL_AND_BLANK, LABEL_AT_EDGE, LABEL, BLANK, SHARED_LABEL, UNMARKED_TOTAL, UNMARKED = 1, 4, 7, 7, 14, 16, 22
SEARCH = 5  # the bits that a case can score by chance, as many runs of rows and statistics are tried
_USUAL = (("total",), ("mean",), ("total", "mean"), ("deviation",))


def without_summaries(table: Table, categories: set[str] | None = None) -> Table:
    """`categories` gathers the labels that prove to be values of cases, so that a file's later batches skip them."""
    numeric, labels = _columns(table)
    if not numeric or table.rows < 2:
        return table
    if table.rows > 5 * SAMPLE and not _has_suspects(
        table, numeric, labels, set() if categories is None else categories
    ):
        return table
    search = _Search(table, numeric, labels)
    found = search.run()
    notes = list(table.notes)
    if found.any():
        rows = "the row that sums" if found.sum() == 1 else f"{found.sum():,} rows that sum"
        notes.append(f"Left out {rows} up others: {_described(table, found)}.")
    if (doubtful := search.doubtful()).any():
        notes.append(f"Kept {_described(table, doubtful)}. Delete any row that is a summary, and not a case.")
    return replace(table.take(~found) if found.any() else table, notes=tuple(notes))


def _described(table: Table, rows: Mask) -> str:
    return listing([f"{table.place(row)} ('{_excerpt(table, row)}')" for row in np.flatnonzero(rows).tolist()], most=4)


def _excerpt(table: Table, row: int) -> str:
    return cells.excerpt(", ".join(filter(None, map(cells.spell, table.frame.row(row)))))


def _columns(table: Table) -> tuple[list[str], list[str]]:
    """The columns of numbers, and those that may hold a label. The first may be both, as 'Total' under ids is."""
    sample = table.frame[:, : 2 * MOST_NUMBER_COLUMNS].gather_every(table.rows // 15 + 1)
    numeric = [column.name for column in sample if _is_numeric(column)]
    labels = [name for index, name in enumerate(sample.columns) if name not in numeric or not index]
    return numeric[:MOST_NUMBER_COLUMNS], labels[:MOST_LABEL_COLUMNS]


def _is_numeric(column: pl.Series) -> bool:
    texts = [text for text in map(cells.spell, column) if not cells.is_number_gap(text)]
    return sum(bool(cells.readings(text)) for text in texts) * 2 > len(texts)


def _has_suspects(table: Table, numeric: list[str], labels: list[str], categories: set[str]) -> bool:
    """A quick look at a long table, to save parsing all its numbers twice."""
    sample = table.frame.gather_every(table.rows // SAMPLE)[1:-1]
    edges = pl.concat([table.frame.head(EDGE), table.frame.tail(EDGE)])
    for name in dict.fromkeys(numeric + labels):
        usual, edge = (texts_of(rows.to_series(table.index(name)).alias("")) for rows in (sample, edges))
        longest = usual.str.len_bytes().fill_null(0).to_numpy().max()
        if (edge.has_nulls() and not usual.has_nulls()) or (edge.str.len_bytes() > longest).any():
            return True
    head, common = table.take(range(SAMPLE)), set[str]()
    for name in labels:
        column = table.column(name)
        # Letters sort after digits, so the greatest cell shows whether a column of numbers has any.
        if column.dtype == pl.String and (name not in numeric or str(column.max()) > ":"):
            words = set(summary_labels(column)) - categories
            if any((head.column(name) == word).sum() < COMMON_LABEL for word in words):
                return True
            common |= words
    # A label such as "all paid" that is common among the first rows, and sums up nothing there, is a category.
    if common and _Search(head, numeric, labels).run().any():
        return True
    categories |= common
    return bool(running_totals(_numbers(head, numeric)))


def _numbers(table: Table, names: list[str]) -> Floats:
    return np.column_stack([parse_column(table, name).values for name in names])


class _Search:
    def __init__(self, table: Table, numeric: list[str], labels: list[str]) -> None:
        self.numbers = _numbers(table, numeric)  # (rows, columns)
        self.labels = [texts_of(table.column(name)).str.strip_chars().fill_null("") for name in labels]
        self.words = [summary_labels(column) for column in self.labels]
        self.named = np.array(
            [column.is_in(list(words)) for column, words in zip(self.labels, self.words, strict=True)]
        )
        self.blank = np.array([column == "" for column in self.labels])  # (labels, rows), as `named` is
        self.table, self.starts_with_numbers = table, labels[0] in numeric
        self.positions = as_array(table.positions)
        self.found = np.zeros(table.rows, dtype=bool)

    def run(self) -> Mask:
        blanks = [self.blank.all(axis=0), *self.blank]
        marks: list[Any] = [*self.named, self.named.any(axis=0), *blanks, self.named.any(axis=0) | self.blank[0]]
        for marked in {mark.tobytes(): mark for mark in marks if 0 < mark.mean() < 0.7}.values():
            self._try_together(marked)
        self._try_edges()
        self._try_running_totals()
        if self.found.any():
            self._try_edges()  # a grand total shows once its subtotals are gone
        self._try_neighbours()
        return self.found

    def doubtful(self) -> Mask:
        """Last rows that are labelled as summaries, and by nothing else, though their numbers do not agree."""
        kept = np.zeros_like(self.found)
        for row in np.flatnonzero(~self.found)[::-1][:EDGE].tolist():
            if not any(re.fullmatch(r"(grand )?\w{3,}:?", label, re.IGNORECASE) for label in self._own_labels(row)):
                break
            kept[row] = True
        return kept

    def _own_labels(self, row: int) -> list[str]:
        """The row's summary labels that no case shares."""
        columns = [column for column, named in zip(self.labels, self.named, strict=True) if named[row]]
        return [column[row] for column in columns if (column.filter(~self.found) == column[row]).sum() == 1]

    def _try_together(self, marked: Mask, cost: float = 0) -> None:
        """Suspects of one kind. If most of them match, their evidence adds up. `cost` is that of finding each."""
        cases = np.flatnonzero(~marked & ~self.found)
        suspects = np.flatnonzero(marked & ~self.found).tolist()
        scores: dict[int, tuple[float, float]] = {}
        for tried, row in enumerate(suspects):
            if tried - len(scores) >= MOST_MISSES + len(scores):
                break
            if (score := self._score(row, cases, self._spans(row, cases)))[0] > 0:
                scores[row] = score[0] - cost, score[1]
        pooled = sum(bits - SEARCH for bits, _ in scores.values()) if len(scores) >= 0.75 * len(suspects) else 0
        for row, (bits, needed) in scores.items():
            self.found[row] = pooled >= needed or bits >= needed + 3 * np.log2(len(suspects))
        if scores and self.found[list(scores)].all() and pooled >= LABEL and not cost:
            self._add_look_alikes([row for row in suspects if row not in scores], list(scores))

    def _add_look_alikes(self, rows: list[int], summaries: list[int]) -> None:
        """A subtotal that is out of date, or whose rows began in an earlier batch, has the others' label or blanks."""
        for row in rows:
            for column, named in zip(self.labels, self.named, strict=True):
                same_blanks = self.blank[:, row].any() and (self.blank[:, row] == self.blank[:, summaries[0]]).all()
                self.found[row] |= named[row] and (same_blanks or column[row] in column.gather(summaries))

    def _try_edges(self) -> None:
        for step in (-1, 1):
            rows = np.flatnonzero(~self.found)[::step]
            for count, row in enumerate(rows[: min(EDGE, len(rows) // 2)].tolist()):
                cases = rows[count + 1 :][::step]
                # Only the outermost row is sure to be at the edge: those beyond any other may be cases.
                bits, needed = self._score(row, cases, [cases])
                is_outermost = self.found[rows[:count]].all()
                if bits >= needed + 4 * (not is_outermost) or (is_outermost and self._is_stale(row, cases)):
                    self.found[row] = True

    def _is_stale(self, row: int, cases: NDArray[np.intp]) -> bool:
        """Whether a labelled last row that matches nothing is set apart, has its label among numbers, or is huge."""
        if row < cases[-1] or not self._own_labels(row):
            return False
        if not any(cells.readings(cells.spell(cell)) for cell in self.table.frame.row(row)):
            return False
        steps = np.diff(self.positions[cases[0] : row + 1])
        if (steps[-1] > 1 and (steps[:-1] == 1).all()) or (self.starts_with_numbers and self.named[0, row]):
            return True
        sizes, others = abs(self.numbers[row]), np.nan_to_num(abs(self.numbers[cases]))
        is_large = (sizes > others.max(axis=0)) & (sizes >= 0.7 * others.sum(axis=0))
        return "total" in self._statistics(row) and bool(is_large.any())

    def _try_running_totals(self) -> None:
        """Subtotals with no known label and no blank, below their rows or above them."""
        for step in (1, -1):
            rows = np.flatnonzero(~self.found & ~self._is_grand_total())[::step]
            if totals := running_totals(self.numbers[rows]):
                covers_table = len(totals) > 1 and totals[-1] >= len(rows) - EDGE
                marked = np.isin(np.arange(len(self.found)), rows[totals])
                marked[rows[totals[-1] :]] |= covers_table
                self._try_together(marked | self._is_grand_total(), cost=1 if covers_table else 12)

    def _is_grand_total(self) -> Mask:
        """Whether a first or last row may be the total above or below a full set of subtotals."""
        rows = np.zeros_like(self.found)
        thirds = np.nansum(self.numbers[~self.found], axis=0) / 3  # the cases, their subtotals and itself
        rows[[0, -1]] = np.isclose(self.numbers[[0, -1]], thirds, rtol=1e-4).mean(axis=1) > 0.5
        return rows

    def _try_neighbours(self) -> None:
        """Summaries come in runs, as a mean and its deviation do, so a row beside one needs less evidence."""
        waiting = np.flatnonzero(self.found)[-200:].tolist()
        while waiting:
            summary = waiting.pop()
            for row in (summary - 1, summary + 1):
                if 0 <= row < len(self.found) and not self.found[row] and self._continues_run(row, summary):
                    self.found[row] = True
                    waiting.append(row)

    def _continues_run(self, row: int, summary: int) -> bool:
        cases = np.flatnonzero(~self.found)
        beyond = cases[cases >= row] if row > summary else cases[cases <= row]
        if len(beyond) > min(2 * EDGE, len(cases) // 2):
            return False
        cases = np.setdiff1d(cases, beyond)
        if row > summary and self._own_labels(row):
            return True
        others = self.numbers[cases]
        return any(evidence(self.numbers[row], others, others, [name], 1) >= BLANK for name in STATISTICS)

    def _statistics(self, row: int) -> tuple[str, ...]:
        named = (words.get(column[row], ()) for column, words in zip(self.labels, self.words, strict=True))
        return tuple(dict.fromkeys(name for names in named for name in names))

    def _score(self, row: int, cases: NDArray[np.intp], spans: Iterable[NDArray[np.intp]]) -> tuple[float, float]:
        """The row's best evidence, and how much it needs."""
        if len(cases) < 2:
            return 0, UNMARKED
        named, others = self._statistics(row), self.numbers[cases]
        if named:
            tries = [(named[:1], 0.5), (named, 0.5)]
        else:
            tries = [(statistics, 0.66 if statistics == ("total",) else 1) for statistics in _USUAL]
        scores = [
            (bits, self._needed(row, cases, statistics))
            for span in spans
            for statistics, share in tries
            if (bits := evidence(self.numbers[row], self.numbers[span], others, statistics, share))
        ]
        return max(scores, key=lambda score: score[0] - score[1], default=(0, UNMARKED))

    def _needed(self, row: int, cases: NDArray[np.intp], statistics: tuple[str, ...]) -> float:
        has_blank = (self.blank[:, row] & (self.blank[:, cases].mean(axis=1) < 0.02)).any()
        if not self._statistics(row):
            return BLANK if has_blank else UNMARKED_TOTAL if statistics == ("total",) else UNMARKED
        if has_blank or not self._own_labels(row):
            return LABEL_AND_BLANK if has_blank else SHARED_LABEL
        return LABEL if cases[0] < row < cases[-1] or len(cases) < 4 else LABEL_AT_EDGE

    def _spans(self, row: int, cases: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        """What a row may sum up: the run of cases above or below it, all above, all, or those of a group."""
        split = int(np.searchsorted(cases, row))
        above, below = cases[:split], cases[split:]
        yield from (np.split(above, np.flatnonzero(np.diff(above) > 1)[-1:] + 1)[-1], cases)
        yield np.split(below, np.flatnonzero(np.diff(below) > 1)[:1] + 1)[0]
        if len(above) and len(below):
            yield above
        said = " ".join(column[row] for column in self.labels)
        for column in self.labels:
            groups = column.gather(cases).unique()
            for group in groups if len(groups) * 2 <= min(len(cases), 200) else ():
                if group and re.search(rf"(?<!\w){re.escape(group)}(?!\w)", said):
                    yield cases[(column == group).to_numpy()[cases]]
