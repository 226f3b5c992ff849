"""Teaching: add or correct some cases, and learn again in the same way."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import UsageError, listing
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.forecasting.new_readings import new_readings
from nnes.learning.cases import TypedCases, Verbatim
from nnes.learning.expertise.vocabulary import TOO_FEW
from nnes.model.drift import Shift
from nnes.model.outputs import Verdicts
from nnes.progress import Progress, silent
from nnes.recipes.from_expert import for_teaching
from nnes.teaching.batch import Batch, origins, read_batch, stored_cases
from nnes.teaching.corrections import MOST_CORRECTIONS, with_corrections
from nnes.teaching.imputation import are_sparse
from nnes.teaching.merge import Merged, merge_as_new, merge_by_facts, merge_by_key
from nnes.teaching.new_columns import waiting_columns, widened, with_new_facts, without_new_facts
from nnes.teaching.objections import Objection, objection
from nnes.teaching.readings import check_key, hits
from nnes.teaching.relearning import learn_again
from nnes.teaching.shifts import taught_drift, taught_drift_notes

MOST_BY_HAND = 20  # rows of a table whose every answer must stick
MOST_WRONG = 10  # mistakes that are listed


@dataclass(frozen=True)
class Performance:
    """How well one version does, on held-out cases and on the taught ones."""

    held_out: Mapping[str, Mapping[str, Any]]  # scores, by target
    cases: int  # the taught ones that have an answer; a forecaster's rows may give only what is known ahead
    right: int  # of those; a value is right inside its interval
    wrong: list[dict[str, Any]]  # the first few mistakes: place, target, taught and answer


@dataclass(frozen=True)
class Taught:
    expert: Expert  # not saved yet; the original object if nothing was new
    added: int
    changed: int
    unchanged: int
    before: Performance
    after: Performance
    notes: list[str] = field(default_factory=list)
    drift: list[Shift] = field(default_factory=list)  # the columns in which the new cases are unlike the old
    objections: list[Objection] = field(default_factory=list)  # to the cases taught by hand that are still wrong


def teach(
    expert: Expert, cases: Any, key: str | None = None, progress: Progress = silent, append: bool = False
) -> Taught:
    """Teach a table, or a list of dicts in which None is unknown.

    `key` is a column that tells the cases apart. With `append`, every row is a new case.
    """
    if key and append:
        raise UsageError("`append=True` adds every row, and `key=` updates the known ones. Give just one of them.")
    progress("Reading the cases", 0)
    if isinstance(expert, Forecaster):
        return _teach_readings(expert, cases, key, progress)
    stored = stored_cases(expert)
    batch = read_batch(expert, stored, cases, keyed=bool(key))
    stored = widened(stored, batch.cases)
    merged = _merged(expert, stored, batch, key, append)
    drift = taught_drift(expert, stored, merged.taught)
    notes, learned = [*batch.notes, *merged.notes, *taught_drift_notes(expert, drift)], expert
    if merged.added or merged.changed:
        learned = learn_again(expert, merged.cases, for_teaching(expert), progress)
        notes += [*_notes(expert, learned, stored, merged), *learned.record.notes]
    progress("Checking the corrections", 1)
    learned = _corrected(expert, learned, merged, batch)
    if learned is not expert:
        learned = replace(learned, record=replace(learned.record, notes=tuple(notes)))
    before, after = (_performance(each, merged.taught, batch) for each in (expert, learned))
    unchanged = len(merged.taught) - merged.added - merged.changed
    objections = list(_objections(learned, merged, batch)) if _is_by_hand(batch) else []
    return Taught(learned, merged.added, merged.changed, unchanged, before, after, notes, drift, objections)


def _teach_readings(expert: Forecaster, readings: Any, key: str | None, progress: Progress) -> Taught:
    check_key(expert, key)
    new = new_readings(expert, readings)
    learned = new.learned(progress) if new.added or new.changed else expert
    before, after = (Performance(each.record.held_out, *hits(each, new, MOST_WRONG)) for each in (expert, learned))
    notes = new.source.notes if learned is expert else learned.record.notes
    return Taught(learned, new.added, new.changed, new.unchanged, before, after, list(notes))


def _merged(expert: Expert, stored: TypedCases, batch: Batch, key: str | None, append: bool) -> Merged:
    """A typed case that has a new column is a new case: that fact may be just what sets it apart."""
    has_new_column = any(name not in expert.record.columns for name in batch.cases.aside)
    if key:
        merged = merge_by_key(stored, batch, key)
    elif append or not len(stored) or (batch.manual and has_new_column):
        merged = merge_as_new(stored, batch)
    else:
        merged = merge_by_facts(stored, without_new_facts(stored, batch), origins(expert))
    return with_new_facts(merged, stored, batch.cases, waiting_columns(expert.record, stored))


def _is_by_hand(batch: Batch) -> bool:
    """Whether someone has checked each case. A longer table has its share of noise, which must not be forced."""
    return len(batch.cases) <= (MOST_CORRECTIONS if batch.manual else MOST_BY_HAND)


def _corrected(expert: Expert, learned: Expert, merged: Merged, batch: Batch) -> Expert:
    """`learned` is `expert` where no case is new. It is then kept, unless a stored case can be put right."""
    new = merged.positions[_is_by_hand(batch) & ~_has_waiting_facts(learned, merged.taught)].tolist()
    corrections = [*expert.record.corrections, *new]
    if learned is not expert:
        return with_corrections(learned, merged.cases, corrections)
    if not batch.manual:
        return expert
    tuned = with_corrections(expert, merged.cases, corrections)
    return expert if tuned.network is expert.network else tuned


def _has_waiting_facts(expert: Expert, taught: TypedCases) -> Array:
    """(cases,): the reason for such a case's answer may be a fact that the network cannot read yet."""
    given = [taught.aside[name].is_not_null().to_numpy() for name in waiting_columns(expert.record, taught)]
    return np.any([np.zeros(len(taught), bool), *given], axis=0)


def _objections(expert: Expert, merged: Merged, batch: Batch) -> Iterator[Objection]:
    taught = merged.taught
    answers = zip(expert.judge(taught.recoded(expert.features)), taught.recoded(expert.targets), strict=True)
    for target, (verdicts, truth) in enumerate(answers):
        missed = ~_hits(verdicts, truth) & ~_has_waiting_facts(expert, taught) & bool(verdicts.target.labels)
        for case in np.flatnonzero(missed)[:MOST_WRONG].tolist():
            yield objection(expert, merged.cases, int(merged.positions[case]), target, batch.table.place(case))


def _notes(expert: Expert, learned: Expert, stored: TypedCases, all_merged: Merged) -> Iterator[str]:
    merged, taught = all_merged.cases, all_merged.taught
    for name in (name for name in taught.aside if name not in expert.record.columns and name in learned.record.ignored):
        reason = learned.record.ignored[name]
        fix = " A rule in a recipe can read it at once." * (reason == TOO_FEW)
        yield f"The new column {name} is stored, but set aside: {reason}.{fix}"
    read = {each.name for each in learned.attributes if each.origin == "cases"}
    gaps = np.isnan(taught.cells) & [[each.name in read and not isinstance(each, Verbatim)] for each in taught.columns]
    if gaps.any():
        names = listing((column.name for column, row in zip(taught.columns, gaps, strict=True) if row.any()), most=8)
        some = f"{gaps.any(axis=0).sum():,} of the cases" if len(taught) > 1 else "the case"
        sparse = ", or at random where many cases lack it" * bool(
            are_sparse(np.isnan(merged.cells))[gaps.any(axis=1)].any()
        )
        yield f"What was unknown in {some} was filled in from the most similar stored case{sparse}: {names}."
    pairs = zip(stored.columns, merged.columns, strict=True)
    if unordered := [was.name for was, now in pairs if getattr(was, "ordered", False) and was.labels != now.labels]:
        yield f"The values of {listing(unordered)} no longer have an order. To give one, learn from a recipe."
    constant = [name for name, texts in stored.aside.items() if texts.n_unique() == 1 and texts.count()]
    if varying := [name for name in constant if merged.aside[name].drop_nulls().n_unique() > 1]:
        yield f"{listing(varying)} now varies, but is still set aside. To use it, `learn` from the whole table."


def _performance(expert: Expert, taught: TypedCases, batch: Batch) -> Performance:
    right, wrong = np.ones(len(taught), bool), []
    answers = expert.judge(taught.recoded(expert.features))
    for verdicts, column, truth in zip(answers, taught.targets, taught.truth, strict=True):
        hits = _hits(verdicts, taught.recoded([verdicts.target])[0])
        right &= hits
        wrong += [
            {
                "place": batch.table.place(case),
                "target": column.name,
                "taught": column.labels[int(truth[case])] if column.labels else truth.item(case),
                "answer": verdicts.values.item(case) if verdicts.answered[case] else None,
            }
            for case in np.flatnonzero(~hits)[:MOST_WRONG].tolist()
        ]
    return Performance(expert.record.held_out, len(taught), int(right.sum()), wrong)


def _hits(verdicts: Verdicts, truth: Array) -> Array:
    if verdicts.intervals is None:
        return (verdicts.codes == truth) & verdicts.answered
    return (verdicts.intervals[:, 0] <= truth) & (truth <= verdicts.intervals[:, 1])
