"""Offer columns to the compound kinds, and turn the columns that they took into features."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnes.arrays import Array, fingerprints
from nnes.learning.cases import Typed, Verbatim
from nnes.learning.kinds.evidence import Candidate, Evidence
from nnes.learning.kinds.registry import LEARNERS
from nnes.model.kinds.compound import Compound
from nnes.model.targets import Target
from nnes.training.individuals import distinct_cases

COMMON_SITUATION = 10  # cases


class Expanded(NamedTuple):
    typed: list[Typed]  # the features, then the targets
    ignored: dict[str, str]  # the columns that proved useless, with the reasons
    notes: list[str]


def recognised(candidate: Candidate) -> Compound | None:
    """The column as the first kind that takes it has it."""
    offered = (learner for kind, learner in LEARNERS.items() if candidate.asked in (None, kind.KIND))
    column = next(filter(None, (learner.recognise(candidate) for learner in offered)), None)
    return column and replace(column, insisted=candidate.asked is not None)


def expanded(
    typed: Sequence[Typed],
    subjects: Array | None,
    groups: Array | None,
    seed: int,
    written: Collection[str] = (),
    people: Sequence[str] = (),
) -> Expanded:
    """Each compound column is fitted in turn, beside the plain ones and those fitted before it.

    `written` has the names that rules mention, and `people` the subjects' own names or codes.
    """
    waiting = [(column, row) for column, row in typed if isinstance(column, Verbatim)]
    if not waiting:
        return Expanded(list(typed), {}, [])
    individuals = _distinct_cases(typed) if subjects is None else subjects
    if groups is None:
        groups = _without_common_situations(individuals, typed) if subjects is None else subjects
    done = {column.name: [(column, row)] for column, row in typed if not isinstance(column, Verbatim)}
    result = Expanded([], {}, [])
    for column, row in sorted(waiting, key=lambda pair: _turn(pair[0])):
        insisted = column.source.insisted
        evidence = Evidence(
            _in_order(typed, done), individuals, groups, insisted, seed, _parts_named(column, written), people
        )
        used, codes = np.unique(row.astype(int), return_inverse=True)  # a fold has only some of the cells
        cells = [column.labels[index] for index in used.tolist()]
        fitted = LEARNERS[type(column.source)].fit(column.source, cells, codes, evidence)
        if isinstance(fitted, str):
            result.ignored[column.name] = fitted
        else:
            done[column.name] = list(zip(replace(fitted.column, insisted=insisted).features, fitted.facts, strict=True))
            result.notes.extend(fitted.notes)
    return result._replace(typed=_in_order(typed, done))


def _parts_named(column: Verbatim, written: Collection[str]) -> tuple[str, ...]:
    start = f"{column.name}: ".casefold()
    return tuple(name[len(start) :] for name in sorted(written) if name.casefold().startswith(start))


def _turn(column: Verbatim) -> int:
    """Lists come first: their features need no targets, and what they explain is not left for the others to."""
    return -1 if column.source.kind == "list" else list(LEARNERS).index(type(column.source))


def _in_order(typed: Sequence[Typed], done: dict[str, list[Typed]]) -> list[Typed]:
    return [feature for column, _ in typed for feature in done.get(column.name, [])]


def _distinct_cases(typed: Sequence[Typed]) -> Array:
    """A text, a list or a date marks a case as its own, as a measurement does."""
    personal = [each.is_number or (isinstance(each, Verbatim) and each.source.kind != "category") for each, _ in typed]
    targets = sum(isinstance(column, Target) for column, _ in typed)
    cells = np.array([row for _, row in typed], float)
    return distinct_cases(cells[:-targets], cells[-targets:], np.array(personal))


def _without_common_situations(copies: Array, typed: Sequence[Typed]) -> Array:
    """(cases,): equal for copies, except that facts which often recur with different answers are no copies.

    Otherwise the cases of a stock phrase would be put in folds by their answers, and their scores would show which.
    """
    facts = fingerprints(row.astype(float) for column, row in typed if not isinstance(column, Target))
    _, situations, sizes = np.unique(facts, return_inverse=True, return_counts=True)
    _, first, copies = np.unique(copies, return_index=True, return_inverse=True)
    is_common = (sizes >= COMMON_SITUATION) & (np.bincount(situations[first]) > 1)
    return np.where(is_common[situations], len(copies) + np.arange(len(copies)), copies)
