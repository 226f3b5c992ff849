"""Recognise a column of free text, and learn a weight for each of its words."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.learning.kinds.evidence import Candidate, Evidence, Fitted
from nnes.learning.kinds.mentions import proper_words, without_people
from nnes.learning.kinds.people import names_people
from nnes.learning.kinds.ridge import Sparse
from nnes.learning.kinds.stacking import (
    CLEAR_EVIDENCE,
    SOME_EVIDENCE,
    Problem,
    Tuned,
    covariates_of,
    desired_outputs,
    spread_folds,
)
from nnes.learning.splits import strata
from nnes.model.kinds.text import Text, without_gaps
from nnes.model.kinds.vocabulary import COMMON, MOST_BITS, Vocabulary, length_factors
from nnes.model.kinds.words import STEM, Words, batches, distinct_pairs
from nnes.model.subjects import words_of
from nnes.tables.categories import Categories
from nnes.tables.dates import looks_like_dates

TEXT_HEADING = re.compile(
    r"\b(text|description|descr?|comments?|remarks?|notes?|review|summary|message|narrative|complaint|details?|"
    r"observations?|feedback|beschreibung|bemerkung|descripci[óo]n|commentaires?|описание|mô tả)\b|"
    r"描述|备注|评论|説明|現象|现象"
)
FEWEST_WORDINGS, FEWEST_IF_HEADED = 20, 8  # with fewer, the values are a category's
MANY_WORDINGS = 100
NEW_WORDINGS = 0.02  # the share of the cases with a wording of their own, which is the chance that the next one is new
PROSE = 5  # words in a cell, on average. Shorter cells are names or titles
SAMPLE = 1000

MOST_COMMON = 30_000
FEWEST_BLANKS = 10  # to learn what a blank means
PENALTIES = (15, 5, 1.5, 0.5, 0.15, 0.05)


def recognise(candidate: Candidate) -> Text | None:
    column, name = candidate.parsed, candidate.name
    if candidate.asked:
        return Text(name) if candidate.asked == "text" else None
    return Text(name) if isinstance(column, Categories) and reads_as_text(column, bool(candidate.reason)) else None


def reads_as_text(column: Categories, set_aside: bool) -> bool:
    """Whether the cells have several words, and a new case may well put them another way."""
    headed, wordings = bool(TEXT_HEADING.search(words_of(column.name))), len(column.labels)
    if wordings < (FEWEST_IF_HEADED if headed else FEWEST_WORDINGS):
        return False
    counts = np.bincount(column.codes[column.codes >= 0])
    is_open = wordings > MANY_WORDINGS or np.count_nonzero(counts == 1) >= max(5, NEW_WORDINGS * counts.sum())
    if not (is_open or headed) or mean_words(column.labels) < (1.3 if set_aside else 1.5 if headed else 2.5):
        return False
    return not looks_like_dates(column) and not names_people(column.name, column.labels)


def mean_words(cells: Sequence[str]) -> float:
    """Words with digits do not count, so that no code is text. A Chinese character counts as half a word."""
    sample = [cells[index][:200] for index in spaced(len(cells), SAMPLE)]
    words = Words(sample)
    has_no_digit = np.array([not re.search(r"\d", words.word(index)) for index in range(len(words.starts))], bool)
    return float(np.where(words.is_sign, 0.5, 1)[has_no_digit].sum() / len(sample))


def fit(column: Text, cells: Sequence[str], codes: Array, evidence: Evidence) -> Fitted | str:
    cells = without_gaps(cells)
    blank = sum(not cells[code] for code in codes.tolist()) >= FEWEST_BLANKS
    cells = without_people(cells, evidence.people)
    texts = [cells[code] for code in codes.tolist()]
    vocabulary = _vocabulary(texts, np.unique(evidence.individuals, return_inverse=True)[1], proper_words(cells))
    matrix = _matrix(vocabulary, texts)
    names, desired = desired_outputs(evidence.targets, evidence.truth, evidence.seed)
    # Other columns' effects on a value would drown the words'. For a class, the words should be able to decide alone.
    adds_up = all(target.is_number for target in evidence.targets)
    covariates = covariates_of(evidence.others) if adds_up else np.empty((len(texts), 0))
    folds = spread_folds(strata(evidence.others), evidence.groups, len(matrix.rows), evidence.seed)
    problem = Problem(matrix, _variances, desired, covariates, folds, intercept=True)
    stacked = Tuned(problem, PENALTIES).stacked(names, evidence.groups).if_credible()
    needed = SOME_EVIDENCE if mean_words([cell for cell in cells if cell] or [""]) >= PROSE else CLEAR_EVIDENCE
    if stacked.evidence <= needed and not evidence.insisted:
        return "its words do not predict held-out cases"
    fitted = replace(column, vocabulary=vocabulary, scores=stacked.scores, weights=stacked.weights, blank=blank)
    return Fitted(fitted, stacked.facts, ())


def _vocabulary(texts: Sequence[str], individuals: Array, proper: set[str]) -> Vocabulary:
    """`individuals` (texts,) is equal for the texts of one subject, and for copies of a case. They count once.

    A term with one of the `proper` words is never spelt out.
    """
    found = [
        (terms, individuals[start + rows]) for start, words in batches(texts) for terms, rows in [words.distinct()]
    ]
    terms = distinct_pairs(*map(np.concatenate, zip(*found, strict=True)))[0]
    del found
    terms, counts = np.unique(terms, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_COMMON, np.count_nonzero(counts >= COMMON))]
    proper = proper | {word[:STEM] + "-" for word in proper}
    common = tuple(term for term in _spellings(np.sort(terms[commonest]), texts) if proper.isdisjoint(term.split()))
    # Few slots for few rare terms: at least one in nine is in use, so a weight is little sign that a word was seen.
    bits = min(MOST_BITS, (4 * (len(terms) - len(common))).bit_length())
    return Vocabulary(common, bits)


def _spellings(terms: Array, texts: Sequence[str]) -> tuple[str, ...]:
    spellings = list[str]()
    for _, words in batches(texts):
        if not len(terms):
            break
        _, spelt, places = np.intersect1d(terms, words.terms, return_indices=True)
        spellings += map(words.spell, places.tolist())
        terms = np.delete(terms, spelt)
    return tuple(sorted(spellings))


def _matrix(vocabulary: Vocabulary, texts: Sequence[str]) -> Sparse:
    found = [
        (start + rows, slots, words.counts)
        for start, words in batches(texts)
        for rows, slots in [vocabulary.entries(words)]
    ]
    rows, slots, counts = map(np.concatenate, zip(*found, strict=True))
    return Sparse(rows, slots, length_factors(counts), len(vocabulary))


def _variances(matrix: Sparse, desired: Array) -> Array:
    """(slots,): a term may weigh more if it is rare (IDF), and if it goes with some answer, as in NBSVM."""
    present = replace(matrix, factors=np.ones(len(matrix.factors)))
    counts = present.transposed_times(present.factors)
    totals = [present.transposed_times(row - row.mean()) for row in desired]
    association = np.linalg.norm(totals, axis=0) / (counts + COMMON) + 2e-3
    return np.asarray(association * (1 + np.log((1 + len(matrix.factors)) / (1 + counts))) ** 2)
