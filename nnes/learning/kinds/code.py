"""Recognise a category with many values, such as a postcode, and learn each value's scores.

The ridge penalty draws a rare value towards the others, or towards those with its prefix where that proves better.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.cells import fold, is_gap
from nnes.learning.codes import COUNT_NAME
from nnes.learning.kinds.evidence import Candidate, Evidence, Fitted
from nnes.learning.kinds.people import names_people
from nnes.learning.kinds.ridge import Sparse
from nnes.learning.kinds.stacking import CLEAR_EVIDENCE, Problem, Tuned, covariates_of, desired_outputs, spread_folds
from nnes.learning.kinds.text import FEWEST_BLANKS, reads_as_text
from nnes.learning.screening import IDENTIFIES_SUBJECT, MOST_VALUES
from nnes.model.kinds.code import MOST_BITS, WHOLE_NUMBER, Code
from nnes.model.kinds.vocabulary import COMMON
from nnes.model.subjects import words_of
from nnes.tables.categories import Categories
from nnes.tables.columns import Numbers
from nnes.tables.dates import looks_like_dates

POSTCODE_HEADING = re.compile(
    r"\b(zip|post|postal) ?code$|\b(zip ?5?|plz|fips|cep|pincode|postleitzahl|postnummer|(code|c[oó]digo) postal|"
    r"codice postale|kod pocztowy|почтовый индекс|mã bưu (điện|chính))$|邮编|邮政编码|郵便番号|우편번호"
)
THINGS = "part|item|product|article|material|model|store|shop|branch|site|station|machine|supplier|vendor|route|error"
CODE_HEADING = re.compile(
    rf"\b(code|sku|ean|upc|naics|sic|icd|cost cent(re|er)|kostenstelle|артикул)$|"
    rf"\b({THINGS}) ?(id|no|nr|num|number|ref)$|"
    r"\b(artikel|teile?|material|maschinen|filial|fehler) ?(nummer|nr|code)$|"
    r"^(c[oó]digo|codice|код|mã) |代码|编码|コード"
)
MANY_VALUES = 100  # with more, scores are more accurate than a flag for each, and far cheaper
FEWEST_NUMERIC = 20  # fewer numbers may be the steps of a scale, whatever their heading
LONGEST_PREFIX = 6
PENALTIES = (30, 10, 3, 1, 0.3, 0.1, 0.03, 0.01)
PREFIX_GAIN = 1.01  # the ratio of held-out correlations at which prefixes are kept
SPARE_BITS = 10  # so that under one unseen code in a thousand has the hash of a known one


def recognise(candidate: Candidate) -> Code | None:
    column = candidate.parsed
    if candidate.asked:
        many = candidate.asked == "category" and isinstance(column, Categories) and len(column.labels) > MOST_VALUES
        return Code(candidate.name) if many else None
    if candidate.reason == IDENTIFIES_SUBJECT:
        return None
    is_code = _numbers_are_codes(column) if isinstance(column, Numbers) else _labels_are_codes(column, candidate)
    return Code(candidate.name) if is_code else None


def _numbers_are_codes(column: Numbers) -> bool:
    heading = words_of(column.name)
    fewest = 3 if POSTCODE_HEADING.search(heading) else FEWEST_NUMERIC if CODE_HEADING.search(heading) else None
    if not fewest or COUNT_NAME.search(heading):
        return False
    values = np.unique(column.values[~np.isnan(column.values)])
    return len(values) >= fewest and values[0] >= 0 and not (values % 1).any()


def _labels_are_codes(column: Categories, candidate: Candidate) -> bool:
    """Values that hardly repeat are ids, unless the heading says that they are codes: their prefixes may tell."""
    heading, count = words_of(column.name), len(column.labels)
    if POSTCODE_HEADING.search(heading) or CODE_HEADING.search(heading):
        return count > (FEWEST_NUMERIC if candidate.reason else MANY_VALUES)
    if count <= MANY_VALUES or _hardly_repeat(column.codes[column.codes >= 0]):
        return False
    return not (looks_like_dates(column) or reads_as_text(column, False) or names_people(column.name, column.labels))


def _hardly_repeat(codes: Array) -> bool:
    return bool(np.count_nonzero(np.bincount(codes) == 1) > len(codes) / 2)


def fit(column: Code, cells: Sequence[str], codes: Array, evidence: Evidence) -> Fitted | str:
    filled = np.array([not is_gap(cell) for cell in cells])
    cells = [cell if is_filled else "" for cell, is_filled in zip(cells, filled, strict=True)]
    whole = Code(column.name, insisted=column.insisted, digits=_digits(cells))
    groups = evidence.groups
    names, desired = desired_outputs(evidence.targets, evidence.truth, evidence.seed)
    covariates, folds = covariates_of(evidence.others), spread_folds(codes, groups, len(codes), evidence.seed)

    def tuned(code: Code) -> tuple[Code, Tuned]:
        code, matrix = _with_slots(code, cells, codes)
        return code, Tuned(Problem(matrix, _equal_variances, desired, covariates, folds, intercept=False), PENALTIES)

    code, best = tuned(whole)
    if prefixes := _prefix_lengths([whole.normal(cell) for cell in cells if cell]):
        prefixed, other = tuned(replace(whole, prefixes=prefixes))
        if other.correlation > PREFIX_GAIN * best.correlation and other.correlation > 3 / np.sqrt(len(codes)):
            code, best = prefixed, other
    stacked = best.stacked(names, groups).if_credible()
    if stacked.evidence <= CLEAR_EVIDENCE and _hardly_repeat(codes[filled[codes]]) and not evidence.insisted:
        return "a code that hardly repeats, and does not predict held-out cases"
    blank, example = (
        bool(np.count_nonzero(~filled[codes]) >= FEWEST_BLANKS),
        _example(cells, codes, evidence.individuals),
    )
    code = replace(code, scores=stacked.scores, weights=stacked.weights, blank=blank, example=example)
    note = (
        f"{code.name} is taken as a code with {len(set(cells) - {''}):,} values that new cases will share, not as "
        f"{'a quantity or ' * bool(code.digits)}a subject such as a patient. If it is a subject: `group={code.name!r}`."
    )
    return Fitted(code, stacked.facts, () if evidence.insisted else (note,))


def _digits(cells: Sequence[str]) -> int:
    numbers = [WHOLE_NUMBER.fullmatch(fold(cell)) for cell in cells if cell]
    return min(100, max((len(number[1]) for number in numbers if number), default=0)) if all(numbers) else 0


def _prefix_lengths(codes: Sequence[str]) -> tuple[int, ...]:
    """Those that split the codes much further than the last one, and still put several together."""
    lengths, last, distinct = [], 1, len(set(codes))
    for length in range(1, LONGEST_PREFIX + 1):
        if 1.5 * last <= (count := len({code[:length] for code in codes})) <= distinct / 1.5:
            lengths.append(length)
            last = count
    return tuple(lengths)


def _with_slots(code: Code, cells: Sequence[str], codes: Array) -> tuple[Code, Sparse]:
    """The code with a slot for each of its values and prefixes, and the matrix of the cases' slots."""
    terms = code.terms(cells)
    bits = min(MOST_BITS, len(np.unique(terms)).bit_length() + SPARE_BITS)
    hashes, slots = np.unique(terms >> (MOST_BITS - bits), return_inverse=True)
    rows = np.tile(np.arange(len(codes)), len(terms))
    matrix = Sparse(rows, slots[:, codes].ravel(), np.ones(len(codes)), len(hashes))
    return replace(code, bits=bits, hashes=hashes), matrix


def _equal_variances(matrix: Sparse, _: Array) -> Array:
    return np.ones(matrix.width)


def _example(cells: Sequence[str], codes: Array, individuals: Array) -> str:
    """The code that most distinct cases or subjects share, if enough do for it to be shown."""
    shared_by = np.bincount(
        np.unique([codes, np.unique(individuals, return_inverse=True)[1]], axis=1)[0], minlength=len(cells)
    )
    shared_by *= np.array([bool(cell) for cell in cells])
    return cells[int(shared_by.argmax())] if shared_by.max() >= COMMON else ""
