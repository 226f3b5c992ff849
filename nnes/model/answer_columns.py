"""Append answers, as new columns, to the table that was answered."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Protocol

import numpy as np
import polars as pl

from nnes.arrays import Array
from nnes.model.outputs import Verdicts
from nnes.tables.table import Table


class Answered(Protocol):
    """What is read of `nnes.Answers`, which itself uses this module."""

    verdicts: list[Verdicts]

    @property
    def coded_notes(self) -> tuple[list[str], Array]: ...

    @property
    def provisos(self) -> dict[str, Array]: ...


def answer_frame(answers: Answered, probabilities: bool = False) -> pl.DataFrame:
    """The columns that `answered` adds, by themselves."""
    return answered(Table(pl.DataFrame(height=answers.verdicts[0].beliefs.shape[1])), answers, probabilities)


def answered(table: Table, answers: Answered, probabilities: bool = False) -> pl.DataFrame:
    """Every row and column as it came, then each target's answer with its confidence or interval, then `note`.

    Before the note come `provided_that`, for a target with certain rules, and with `probabilities` each class's.
    """
    texts, codes = answers.coded_notes
    notes = pl.Series("note", [None, *texts[1:]], pl.String).gather(codes)
    shares = _probabilities(answers.verdicts) if probabilities else ()
    return beside(table, answers.verdicts, *_provisos(answers), *shares, notes)


def beside(table: Table, verdicts: Sequence[Verdicts], *further: pl.Series) -> pl.DataFrame:
    own = (column for each in verdicts for column in _where_answered(each, _columns(each, len(verdicts) > 1)))
    columns = [*own, *further]
    names = list(table.names)
    for column in columns:
        names.append(free_name(column.name, names))
    return table.frame.hstack(list(map(pl.Series.alias, columns, names[len(table.names) :])))


def _provisos(answers: Answered) -> Iterator[pl.Series]:
    for target, texts in answers.provisos.items():
        name = f"{target}_" * (len(answers.verdicts) > 1) + "provided_that"
        yield pl.Series(name, texts.tolist(), pl.String).replace("", None)


def _where_answered(verdicts: Verdicts, columns: Iterator[pl.Series]) -> Iterator[pl.Series]:
    unanswered = np.flatnonzero(~verdicts.answered)
    return (column.scatter(unanswered, None) if len(unanswered) else column for column in columns)


def _probabilities(verdicts: Sequence[Verdicts]) -> Iterator[pl.Series]:
    for each in verdicts:
        prefix = f"{each.target.name}_" * (len(verdicts) > 1)
        rows = zip(each.target.labels, each.beliefs, strict=False)
        columns = (pl.Series(f"{prefix}probability_{label}", row.astype(float).round(6)) for label, row in rows)
        yield from _where_answered(each, columns)


def _columns(verdicts: Verdicts, several: bool) -> Iterator[pl.Series]:
    target = verdicts.target
    prefix = f"{target.name}_" * several
    if verdicts.intervals is None:
        yield pl.Series(f"{target.name}_predicted", target.labels).gather(verdicts.codes)
        yield pl.Series(f"{prefix}confidence", np.asarray(verdicts.confidences, float).round(6))
    else:
        places = 6 - int(np.floor(np.log10(target.scale)))  # float32 has about seven significant digits
        names = f"{target.name}_predicted", f"{prefix}low", f"{prefix}high"
        for name, values in zip(names, [verdicts.values, *verdicts.intervals.T], strict=True):
            yield pl.Series(name, values.round(places))


def free_name(name: str, taken: Sequence[str]) -> str:
    """`name`, or `name_2` and so on if the user's table already has such a column."""
    return next(free for n in count(1) if (free := f"{name}_{n}" if n > 1 else name) not in taken)
