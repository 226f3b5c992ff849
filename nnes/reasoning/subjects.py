"""Which columns identify the subject of a few cases each, such as a patient, rather than describe a case.

A new case is about a new subject, so such a column teaches nothing, and a network that read it would remember people.
The evidence is the column's name, how many cases each value has, and whether other columns are constant within it.
"""

import re
from collections.abc import Sequence

import numpy as np

from nnes.encoding.columns import BLANK, Column, Target
from nnes.network import Array

PEOPLE = (
    "patient|pat|subject|subj|participant|respondent|person|individual|volunteer|donor|child|baby|mother|family|"
    "household|customer|cust|client|member|user|account|applicant|candidate|borrower|policyholder|claimant|tenant|"
    "guest|passenger|employee|emp|staff|worker|student|pupil|player|athlete|animal|name|surname|who|email|e mail|"
    "mrn|ssn|nhs|passport"
)
LASTING = (
    "zip|postcode|postal|post code|plz|fips|city|town|county|state|province|country|nation|region|district|area|"
    "neighbou?rhood|site|location|station|store|shop|branch|plant|department|dept|school|hospital|clinic|team|machine|"
    "device|sensor|line|product|item|sku|part|model|make|brand|manufacturer|type|class|category|kind|species|variety|"
    "breed|material|drug|treatment|diagnosis|icd|symptom|fault|error|job|occupation|industry|"
    "year|quarter|month|week|day|date|hour|time|period|age"
)
PERSON_NAME = re.compile(rf"\b({PEOPLE}) ?(id|no|nr|num|number|code|key|ref|name)?$|^(first|last|full)name$")
LASTING_NAME = re.compile(rf"\b({LASTING})s? ?(id|no|nr|num|number|code|key|name)?$")
ID_NAME = re.compile(r"\b([psu]?id|ptid|uuid|identifier)$|^id\b")
CODE_NAME = re.compile(r"\b(no|nr|number|code|key|ref|serial|record|case)$")

FEWEST_SUBJECTS = 5  # fewer values are kinds, such as a customer who is "trade" or "retail"
MANY_SUBJECTS = 25  # it takes this many values where the name says nothing
FEW_CASES = 12  # for each subject, on average
SOME_CASES = 40  # the same, where the name suggests a subject
CONSTANT = 0.95  # of a subject's successive cases agree on a trait; the rest allows for slips


def subject_columns(columns: Sequence[Column], facts: Array) -> list[str]:
    """The names of those that identify subjects. `facts` is (columns, cases). Targets serve only as evidence."""
    return [
        column.name
        for index, column in enumerate(columns)
        if not isinstance(column, Target) and _identifies(columns, facts, index)
    ]


def filled(column: Column, row: Array) -> Array:
    """(cases,): whether each fact is known and not blank."""
    blank = column.labels.index("") if "" in column.labels else BLANK
    return np.isfinite(row) & (row != blank)


def _identifies(columns: Sequence[Column], facts: Array, index: int) -> bool:
    column, name = columns[index], _words(columns[index].name)
    if LASTING_NAME.search(name):
        return False
    cases = np.flatnonzero(filled(column, facts[index]))
    row = facts[index, cases]
    named = PERSON_NAME.search(name) or ID_NAME.search(name)
    if not len(row) or (column.is_number and not _could_be_codes(row, bool(named or CODE_NAME.search(name)))):
        return False
    sizes = np.unique(row, return_counts=True)[1]
    if len(sizes) < FEWEST_SUBJECTS:
        return False
    many, few = len(sizes) >= MANY_SUBJECTS, sizes.mean() <= FEW_CASES
    plausible = len(sizes) >= 2 * FEWEST_SUBJECTS and (sizes.mean() <= SOME_CASES or PERSON_NAME.search(name))
    if named and (few or plausible):
        return True
    if many and column.labels and sizes.mean() <= FEW_CASES / 2 and sizes.max() <= 2 * FEW_CASES:
        return True  # no value is common, as some of a category's would be
    if not (named or column.labels or (many and few)):
        return False
    traits = [columns[other] for other in _traits(facts, index, cases)]
    if named or (many and few):
        return bool(traits)
    # Each value is one case and its copies, and that case is a record of figures rather than a line of a lookup table.
    return len(traits) == len(columns) - 1 and sum(trait.is_number for trait in traits) >= 2


def _words(name: str) -> str:
    """`PatientID`, `patient_id` and `Patient id.` are all "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _could_be_codes(numbers: Array, named: bool) -> bool:
    """Whole numbers that are named as codes, or that count off runs of cases: 1, 1, 2, 2, 2, 3."""
    if (numbers[:100] % 1).any() or (numbers % 1).any():  # the first test is only quicker
        return False
    steps = np.diff(numbers)
    return named or bool(len(steps) and (steps >= 0).all() and (steps <= 1).mean() >= CONSTANT and not steps.all())


def _traits(facts: Array, index: int, cases: Array) -> list[int]:
    """The other columns that are constant within each value of this one, by more than luck."""
    order = cases[facts[index, cases].argsort(kind="stable")]
    same = facts[index, order[1:]] == facts[index, order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    if len(earlier) < 2 * FEWEST_SUBJECTS:
        return []
    return [
        other
        for other, row in enumerate(facts)
        if other != index and (row[earlier] == row[later]).mean() >= CONSTANT and _chance_agreement(row[cases]) < 0.7
    ]


def _chance_agreement(row: Array) -> float:
    return float(np.square(np.unique(row, return_counts=True)[1] / len(row)).sum())
