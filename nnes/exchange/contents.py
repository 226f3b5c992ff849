"""What an exported file holds, so that its owner can judge who may have it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from nnes.encoding.columns import Column
from nnes.exchange.privacy import without_cases
from nnes.network import Array
from nnes.reasoning.expert import Expert
from nnes.reasoning.summary import MOST_CASES
from nnes.reasoning.withheld import is_withheld
from nnes.training.lesson import Lesson
from nnes.training.textbook import is_textbook

RARE = 5  # a label or a figure with fewer cases than this may point to someone


@dataclass(frozen=True)
class Contents:
    expert: str
    version: int | None
    cases: int = 0
    set_aside: tuple[str, ...] = ()  # the columns that go only with the cases
    labels: Mapping[str, int] = field(default_factory=dict)  # how many are named, by column
    rare_labels: Mapping[str, list[str]] = field(default_factory=dict)  # those with under RARE cases, by column
    ranges: tuple[str, ...] = ()  # the numbers whose range is given, or in ONNX implied by their scaling
    exact_figures: tuple[str, ...] = ()  # those whose range or summary gives the figures of single cases
    withheld: tuple[str, ...] = ()  # the attributes whose values stay behind
    summary: bool = False  # the background and the held-out scores
    wording: bool = False  # the description, questions, meanings and advice
    by_heart: bool | None = None  # the answers repeat a truth table; None where there are no cases to tell by


def contents(expert: Expert, with_cases: bool = False, onnx: bool = False) -> Contents:
    shared = expert if with_cases else without_cases(expert)
    columns = [each for each in (*shared.attributes, *shared.targets) if not is_withheld(each)]
    labels = {each.name: len(each.labels) for each in columns if each.labels}
    unread = {each.name for each, used in zip(shared.attributes, shared.encoding.used, strict=True) if not used}
    ranges = tuple(each.name for each in columns if each.is_number and not (onnx and each.name in unread))
    found = Contents(
        expert.name,
        expert.version,
        cases=expert.record.rows * with_cases,
        set_aside=tuple(shared.record.ignored),
        labels=labels,
        rare_labels={name: rare for name, rare in _rare_labels(expert).items() if rare and name in labels},
        ranges=ranges,
        withheld=tuple(each.name for each in shared.attributes if is_withheld(each)),
        summary=not onnx,
        wording=not onnx and bool(shared.about or shared.wording),
    )
    if expert.cases is None:
        return found
    lesson = Lesson(expert.attributes, expert.targets, expert.solved.facts, expert.solved.truth)
    exact = tuple(name for name in _exact_figures(expert) if name in ranges)
    return replace(found, exact_figures=exact, by_heart=is_textbook(lesson))


def _rare_labels(expert: Expert) -> dict[str, list[str]]:
    counts = _recorded_counts(expert) if expert.cases is None else _label_counts(expert)
    return {
        column.name: [label for label, count in zip(column.labels, row, strict=True) if label and count < RARE]
        for column, row in counts.items()
    }


def _label_counts(expert: Expert) -> dict[Column, Array]:
    return {
        column: np.bincount(row[~np.isnan(row)].astype(int), minlength=len(column.labels))
        for column, row in _distinct_cases(expert).items()
        if column.labels
    }


def _recorded_counts(expert: Expert) -> dict[Column, Array]:
    """Each label's cases, as far as the background and the held-out scores tell."""
    bins, counts = expert.background.bins, dict[Column, Array]()
    totals = expert.background.arrays["counts"].sum(axis=0) * max(1, expert.record.rows / MOST_CASES)
    for index in bins.read:
        if expert.attributes[index].labels:
            counts[expert.attributes[index]] = totals[bins.of(index)]
    for target in expert.targets:
        if scores := expert.record.held_out.get(target.name, {}).get("classes"):
            counts[target] = np.array([scores.get(label, {}).get("cases", 0) for label in target.labels])
    return counts


def _distinct_cases(expert: Expert) -> dict[Column, Array]:
    """Each column's facts. Rows with the same figures are copies; rows of labels alone may be alike by chance."""
    columns, facts = [*expert.attributes, *expert.targets], np.vstack([expert.solved.facts, expert.solved.truth])
    if any(column.is_number for column in columns):
        facts = np.unique(facts, axis=1)
    return dict(zip(columns, facts, strict=True))


def _exact_figures(expert: Expert) -> list[str]:
    """The numbers whose range ends at a rare figure, in an expert that was stored before ranges were rounded.

    Such an expert is told by every range running exactly from its least case to its greatest.
    """
    rows = {each: row[np.isfinite(row)] for each, row in _distinct_cases(expert).items() if each.is_number}
    rows = {each: row for each, row in rows.items() if len(row)}
    if any((each.low, each.high) != (row.min(), row.max()) for each, row in rows.items()):
        return []
    return [each.name for each, row in rows.items() if min((row == each.low).sum(), (row == each.high).sum()) < RARE]
