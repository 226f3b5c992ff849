"""A column of free text. Its features are scores: sums of the weights of its words, pairs of words, and stems."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nnes.arrays import Array
from nnes.cells import NULLS, is_gap, tidy
from nnes.model.kinds.scored import Scored
from nnes.model.kinds.vocabulary import COMMON, Vocabulary, length_factors
from nnes.model.kinds.words import Words, batches, normalised

LONGEST_GAP = 20  # characters
NEAR_AVERAGE = 0.2  # a score this close to 0 has too small a push to show its slope


@dataclass(frozen=True, eq=False, kw_only=True)
class Text(Scored):
    KIND = TAG = "text"

    vocabulary: Vocabulary = field(default_factory=Vocabulary)

    def __post_init__(self) -> None:
        self.check_weights(len(self.vocabulary))

    @property
    def hint(self) -> str:
        return "a few words of your own"

    @property
    def summary(self) -> str:
        return "text, in any words"

    @property
    def disclosure(self) -> str:
        return (
            f"{len(self.vocabulary.common):,} words, pairs and stems from {self.name}, each shared by {COMMON} or more "
            "cases or subjects. The rest are kept only as short hashes, but a name among them still counts when it "
            "is typed."
        )

    def encode(self, cells: Sequence[str]) -> Array:
        """A text with no words is unknown, unless the cases had enough blanks to learn from."""
        sums, known = np.empty((len(self.scores), len(cells))), np.empty(len(cells), bool)
        for start, words in batches(without_gaps(cells)):
            batch = slice(start, start + len(words.counts))
            sums[:, batch] = self.summed(*self.vocabulary.entries(words), len(words.counts))
            sums[:, batch] *= length_factors(words.counts)
            known[batch] = words.counts > 0
        if self.blank:
            known |= np.array(list(map(_is_blank, cells)), bool)
        return self.scored(sums, known)

    def normal(self, cell: str) -> str:
        return normalised(tidy(cell))

    def notes(self, cell: str) -> list[str]:
        if not self.vocabulary.is_strange(*without_gaps([cell])):
            return []
        return [f"None of the words in {self.name} is common in the cases, so they are weak evidence."]

    def distances(self, cell: str, others: Sequence[str]) -> Array:
        """(others,): 0 for the same words, and 1 for none in common. Rare words count most, and extra ones a little."""
        own = Words([cell]).distinct()[0]
        sizes, shared = np.zeros(len(others)), []
        for start, words in batches(others) if len(own) else ():
            terms, rows = words.distinct()
            sizes[start : start + len(words.counts)] = np.bincount(rows, minlength=len(words.counts))
            places = own[:-1].searchsorted(terms)
            shared.append(np.stack([start + rows, places])[:, own[places] == terms])
        if not shared:
            return np.ones(len(others))
        rows, places = np.hstack(shared)
        weights = np.log((2 + len(others)) / (1 + np.bincount(places, minlength=len(own)))) ** 2
        covered = np.bincount(rows, weights[places], len(others)) / weights.sum()
        return np.asarray(1 - covered * np.sqrt(len(own) / np.maximum(sizes, len(own))))

    def details(self, cell: str, pushes: Array, slopes: Array) -> dict[str, float]:
        """The push of each word, or of a pair that says more than its words do, such as "not good"."""
        words, scores = Words([cell]), self.encode([cell])[:, 0]
        if np.isnan(scores).any():
            return {}
        # The mean slope since the average case, because the answer may have levelled off at this one.
        slopes = (pushes * scores + slopes * NEAR_AVERAGE**2) / (scores**2 + NEAR_AVERAGE**2)
        _, same, repeats = np.unique(words.terms, return_inverse=True, return_counts=True)
        by_term = (
            (slopes * self.constants[0, :, 0]) @ self.weights[:, self.vocabulary.slots(words.terms)] / repeats[same]
        )
        return _by_phrase(words, by_term * length_factors(words.counts))


def without_gaps(cells: Sequence[str]) -> list[str]:
    """A gap such as ? or N/A has no words."""
    return ["" if len(cell) <= LONGEST_GAP and (is_gap(cell) or _is_blank(cell)) else cell for cell in cells]


def _is_blank(cell: str) -> bool:
    return not (cell := cell.strip()) or (len(cell) <= LONGEST_GAP and cell.lower() in NULLS)


def _by_phrase(words: Words, by_term: Array) -> dict[str, float]:
    """Gather the pushes of one text's terms into its words and phrases, strongest first."""
    own, pairs, stems = np.split(by_term, np.cumsum([len(words.starts), len(words.paired)]))
    own[words.stemmed] += stems
    signs = words.is_sign[:-1] & words.is_sign[1:]  # one Chinese character is seldom a whole word
    joinable = (signs & (words.ends[:-1] == words.starts[1:])) | (abs(pairs) > abs(own[:-1]) + abs(own[1:]))
    own[:-1] += pairs / 2
    own[1:] += pairs / 2
    phrases: Counter[str] = Counter()
    free = np.ones(len(own), bool)
    for first in np.argsort(-abs(pairs), kind="stable"):
        if joinable[first] and free[first : first + 2].all():
            free[first : first + 2] = False
            space = " " * bool(words.ends[first] < words.starts[first + 1])
            phrases[words.word(first) + space + words.word(first + 1)] += own[first] + own[first + 1]
    for index in np.flatnonzero(free).tolist():
        phrases[words.word(index)] += own[index]
    return {phrase: float(push) for phrase, push in sorted(phrases.items(), key=lambda each: -abs(each[1])) if push}
