"""What an exported file holds, so that its owner can judge who may have it."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from nnes.arrays import Array
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.model.background.fitting import MOST_CASES
from nnes.model.columns import Column, is_withheld
from nnes.model.rounding import rounded_range
from nnes.training.dataset import Dataset
from nnes.training.truth_tables import is_truth_table

RARE = 5  # a label with fewer cases than this may point to someone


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
    disclosures: tuple[str, ...] = ()  # a sentence on each text, code or list that needs one
    summary: bool = False  # the background and the held-out scores
    wording: bool = False  # the description, questions, meanings and advice
    rules: bool = False  # written rules or formulas
    by_heart: bool | None = None  # the answers repeat a truth table; None where there are no cases to tell by


def contents(expert: Expert, with_cases: bool = False, onnx: bool = False) -> Contents:
    shared = expert if with_cases else without_cases(expert)
    columns = [each for each in (*shared.attributes, *shared.targets) if not is_withheld(each)]
    labels = {each.name: len(each.labels) for each in columns if each.labels}
    unread = {each.name for each, used in zip(shared.features, shared.encoding.used, strict=True) if not used}
    ranges = tuple(each.name for each in columns if each.is_number and not (onnx and each.name in unread))
    found = Contents(
        expert.name,
        expert.version,
        cases=expert.record.rows * with_cases,
        set_aside=tuple(shared.record.ignored),
        labels=labels,
        ranges=ranges,
        withheld=tuple(each.name for each in shared.attributes if is_withheld(each)),
        disclosures=tuple(filter(None, (each.disclosure for each in shared.layout.compounds))),
        summary=not onnx,
        wording=not onnx and bool(shared.about or shared.wording),
        rules=bool(shared.written.rules or shared.written.formulas),
    )
    if expert.cases is None:
        return replace(found, rare_labels=_rare_labels(_recorded_counts(expert), labels, expert))
    rows = [row for row, each in enumerate(expert.features) if each.origin == "cases"]
    learned = tuple(expert.features[row] for row in rows)
    dataset = Dataset(learned, expert.targets, expert.solved.facts[rows], expert.solved.truth)
    exact = tuple(name for name in _exact_figures(dataset) if name in ranges)
    rare = _rare_labels(_label_counts(dataset), labels, expert)
    return replace(found, rare_labels=rare, exact_figures=exact, by_heart=is_truth_table(dataset))


def _rare_labels(counts: Mapping[Column, Array], exported: Container[str], expert: Expert) -> dict[str, list[str]]:
    """A class that only a recipe declared has no case to point to."""
    declared = {(name, label) for name, labels in expert.written.without_cases.items() for label in labels}
    rare = {
        column.name: [
            label
            for label, count in zip(column.labels, row, strict=True)
            if label and count < RARE and (column.name, label) not in declared
        ]
        for column, row in counts.items()
    }
    return {name: labels for name, labels in rare.items() if labels and name in exported}


def _label_counts(dataset: Dataset) -> dict[Column, Array]:
    """Each label's cases, of which copies count once."""
    return {
        column: np.bincount(row[np.unique(whose, return_index=True)[1]].astype(int), minlength=len(column.labels))
        for column, row, whose in _columns(dataset)
        if column.labels
    }


def _recorded_counts(expert: Expert) -> dict[Column, Array]:
    """Each label's cases, as far as the background and the held-out scores tell."""
    bins, counts = expert.background.bins, dict[Column, Array]()
    totals = expert.background.arrays["counts"].sum(axis=0) * max(1, expert.record.rows / MOST_CASES)
    for index in bins.read:
        if expert.features[index].labels:
            counts[expert.features[index]] = totals[bins.of(index)]
    for target in expert.targets:
        if scores := expert.record.held_out.get(target.name, {}).get("classes"):
            counts[target] = np.array([scores.get(label, {}).get("cases", 0) for label in target.labels])
    return counts


def _columns(dataset: Dataset) -> Iterator[tuple[Column, Array, Array]]:
    """Each column with its facts, and the individual behind each fact. Blank numbers are left out."""
    for column, row in zip([*dataset.attributes, *dataset.targets], [*dataset.facts, *dataset.truth], strict=True):
        known = np.isfinite(row)
        yield column, row[known], dataset.individuals[known]


def _exact_figures(dataset: Dataset) -> list[str]:
    """The numbers whose range learning would now round, in an expert that was stored before it did.

    Such an expert is told by every range running exactly from its least case to its greatest.
    """
    numbers = [(column, row, whose) for column, row, whose in _columns(dataset) if column.is_number and len(row)]
    if any((column.low, column.high) != (row.min(), row.max()) for column, row, _ in numbers):
        return []
    return [column.name for column, row, whose in numbers if rounded_range(row, whose) != (column.low, column.high)]
