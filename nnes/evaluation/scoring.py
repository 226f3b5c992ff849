"""Score an expert on a table of solved cases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from nnes.arrays import Array, fingerprints
from nnes.cells import Labels
from nnes.errors import TableError, listing
from nnes.evaluation.pooling import aligned, trivial
from nnes.expert import Expert
from nnes.learning.acquire import acquire
from nnes.learning.cases import TypedCases, typed_columns
from nnes.learning.screening import MOST_VALUES
from nnes.metrics.scores import Score, headlines, score_beside
from nnes.model.answers import Answers
from nnes.model.columns import Column
from nnes.model.drift import Shift, drift_notes, find_drift
from nnes.model.facts import read_column
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target
from nnes.progress import Progress
from nnes.recipes.recipe import Recipe
from nnes.tables.table import Table
from nnes.teaching.imputation import imputed


@dataclass(frozen=True)
class Evaluation:
    """Plain data. `drift` is for a stored expert, and the fields after it are those of a cross-validation."""

    table: str
    scores: dict[str, Score]  # by target
    notes: list[str]
    drift: list[Shift] = field(default_factory=list)
    how: str = ""  # the folds, in words
    folds: list[dict[str, Score]] = field(default_factory=list)  # each one's headline figures, by target
    ignored: Mapping[str, str] = field(default_factory=dict)  # column to reason
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def score(self) -> Any:
        """The target's score; keyed by target where there are several."""
        return self.scores if len(self.scores) > 1 else next(iter(self.scores.values()))


def score_expert(
    expert: Expert, source: Any, progress: Progress, missing_ok: bool = False, **reading: Any
) -> Evaluation:
    table, targets, truth, notes = _solved(expert, expert.read(source, **reading))
    progress("Answering", 0.1)
    answers = expert.predict(table, missing_ok=missing_ok)
    notes += _unknown_notes(answers)
    linear: Sequence[Verdicts | None] = [None] * len(targets)
    if expert.cases is None or not expert.has_network:
        learned, lack = truth, "came without its cases" if expert.has_network else "has rules alone"
        notes.append(f"The expert {lack}: there is no linear model, and the guess is this table's own.")
    else:
        progress("Learning a linear model to compare with", 0.5)
        stored = expert.cases.table()
        columns = (*(each for each in expert.attributes if each.origin == "cases"), *expert.targets)
        cases = imputed(TypedCases(*typed_columns(stored, columns), {}, stored.take([])))  # rare blanks are unknown
        learned, model = cases.truth, acquire(cases, Recipe(settings={"method": "linear"}))
        linear = list(map(aligned, model.predict(table, missing_ok=missing_ok).verdicts, targets))
        own = [each.origin == "cases" for each in expert.features]
        notes += _overlap_notes(np.vstack([answers.facts[own], truth]), np.vstack([expert.solved.given[own], learned]))
    scores = {
        target.name: score_beside(aligned(verdicts, target), row, trivial(target, learned_row, table.rows), baseline)
        for target, verdicts, row, learned_row, baseline in zip(
            targets, answers.verdicts, truth, learned, linear, strict=True
        )
    }
    for name, held_out in expert.record.held_out.items():
        scores[name]["learned"] = headlines(dict(held_out), "cases")
    drift = find_drift(expert, [*answers.cells.by_column, *truth], answers.cells.rejected)
    return Evaluation(table.origin, scores, [*table.notes, *notes, *drift_notes(drift)], drift)


def _solved(expert: Expert, table: Table) -> tuple[Table, list[Target], Array, list[str]]:
    """The rows that have answers, the targets with any new classes, their truth (targets, rows), and notes."""
    truth, targets, notes = np.empty((len(expert.targets), table.rows)), [], []
    for target, row in zip(expert.targets, truth, strict=True):
        targets.append(_read_truth(table, target, row))
        if new := targets[-1].labels[target.width :]:
            notes.append(f"The expert never learned {listing(new)}, so those cases count as mistakes.")
    unsolved = np.isnan(truth).any(axis=0)
    if unsolved.all():
        raise TableError(f"{table.origin} has no row with a usable {listing(each.name for each in targets)} to check.")
    if unsolved.any():
        first = table.place(int(unsolved.argmax()))
        notes.append(
            f"Left out {unsolved.sum():,} of {table.rows:,} rows for a blank or unusable target, from {first}."
        )
    return table.take(np.flatnonzero(~unsolved)), targets, truth[:, ~unsolved], notes


def _read_truth(table: Table, target: Target, out: Array) -> Target:
    """Fill `out` (rows,), and give the target with the classes that only this table has."""
    rejected = read_column(table, _column_of(table, target), target, out)
    if target.is_number or not rejected:
        return target
    codes = {label: code for code, label in enumerate(dict.fromkeys(rejected.values()), target.width)}
    if len(rejected) == np.count_nonzero(np.isnan(out)) == table.rows or len(codes) > MOST_VALUES:
        raise TableError(
            f"{target.name} in {table.origin} holds {listing(codes, most=5)}, but the expert's classes are "
            f"{listing(target.labels, most=5)}. Check the table."
        )
    out[list(rejected)] = [codes[label] for label in rejected.values()]
    return replace(
        target,
        labels=(*target.labels, *codes),
        class_weights=target.class_weights and target.class_weights + (1.0,) * len(codes),
    )


def _column_of(table: Table, target: Column) -> str:
    index = Labels(table.names).find(target.name)
    if index is None:
        raise TableError(
            f"{table.origin} has no {target.name} to check the answers by. For answers alone, use predict."
        )
    return table.names[index]


def _unknown_notes(answers: Answers) -> list[str]:
    unknown = answers.expert.layout.unknown(answers.facts)
    if not unknown.any():
        return []
    names = listing(each.name for each, row in zip(answers.expert.attributes, unknown, strict=True) if row.any())
    return [f"{unknown.any(axis=0).sum():,} of {len(answers):,} rows had a blank or unusable fact, in {names}."]


def _overlap_notes(tested: Array, learned: Array) -> list[str]:
    """Each has the facts and then the truth, (features + targets, cases)."""
    new, old = (fingerprints(map(pl.Series, each)) for each in (tested, learned))
    if not (shared := np.isin(new, old).sum()):
        return []
    return [overlap_note(int(shared), tested.shape[1], "cases")]


def overlap_note(shared: int, rows: int, what: str) -> str:
    return (
        f"{shared:,} of these {rows:,} rows are {what} that the expert learned from, which flatters it. "
        "For held-out figures, evaluate the table alone."
    )
