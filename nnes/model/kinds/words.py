"""Texts to their terms: words, pairs of neighbouring words, and stems.

A term is a 40-bit hash. All the texts of a batch are scanned as one array of characters, so that a table is read
quickly, and by the same code as one typed text. Stored experts depend on these hashes, so they must never change.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np

from nnes.arrays import Array

STEM = 4  # letters. "leak", "leaks" and "leaking" share a stem, in any language that inflects its endings
ROW_BITS = 24  # a 64-bit key holds a term above the number of its text
BATCH = 100_000  # characters, so that the working arrays stay in the processor's cache
BASE = 0x9E3779B97F4A7C15  # of the polynomial hash. It is odd, so it has an inverse modulo 2 ** 64
SPACE, LETTER, SIGN = range(3)  # a sign is a word by itself: a Chinese character, an emoji, ! or ?
SYLLABLE_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "YI ")
DROPPED = "'’\u00ad\u200c\u200d\ufe0f"  # apostrophes and invisible joiners, which must not split a word


class Words:
    """The words of a batch of texts, in order."""

    def __init__(self, texts: Sequence[str]) -> None:
        texts = [normalised(text) for text in texts]
        self.text = f" {' '.join(texts)} "
        characters = np.frombuffer(self.text.encode("utf-32-le", "replace"), np.uint32)
        roles = _roles(characters)
        edges = np.flatnonzero((roles[1:] != roles[:-1]) | (roles[1:] == SIGN)) + 1
        is_word = roles[edges[:-1]] != SPACE
        self.starts, self.ends = edges[:-1][is_word], edges[1:][is_word]
        self.is_sign = roles[self.starts] == SIGN
        self.counts = np.diff(self.starts.searchsorted(np.cumsum([1] + [len(text) + 1 for text in texts])))
        self.rows = np.arange(len(texts)).repeat(self.counts)  # (words,): the text that each is in
        self.paired = np.flatnonzero(self.rows[1:] == self.rows[:-1])  # the first word of each pair
        self.stemmed = np.flatnonzero(self.ends - self.starts >= STEM)
        self._characters = characters

    @cached_property
    def terms(self) -> Array:
        """uint64: one for each word, then for each of `paired`, then for each of `stemmed`."""
        powers, inverses = _powers(len(self.text).bit_length())
        sums = (self._characters * powers[: len(self.text)]).cumsum()
        before, shift = sums[self.starts - 1], inverses[self.starts]
        words = _mixed((sums[self.ends - 1] - before) * shift)
        pairs = _mixed(words[self.paired] * BASE + words[self.paired + 1])
        stems = _mixed((sums[self.starts[self.stemmed] + STEM - 1] - before[self.stemmed]) * shift[self.stemmed] + 1)
        return np.concatenate([words, pairs, stems]) >> ROW_BITS

    def distinct(self) -> tuple[Array, Array]:
        """The distinct terms of each text, in order of term, and the text that each is in."""
        return distinct_pairs(self.terms, np.concatenate([self.rows, self.rows[self.paired], self.rows[self.stemmed]]))

    def word(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def spell(self, index: int) -> str:
        """One of `terms`, as in "seal", "seal leak" or "seal-"."""
        if index < len(self.starts):
            return self.word(index)
        if (index := index - len(self.starts)) < len(self.paired):
            return f"{self.word(self.paired[index])} {self.word(self.paired[index] + 1)}"
        return self.word(self.stemmed[index - len(self.paired)])[:STEM] + "-"


def terms_spelt(spellings: Sequence[str]) -> Array:
    """The inverse of `Words.spell`."""
    words = Words([f"{spelling} ends" for spelling in spellings])  # so that even a faulty one has a pair and a stem
    first = words.counts.cumsum() - words.counts
    pairs = len(words.starts) + words.paired.searchsorted(first)
    stems = len(words.starts) + len(words.paired) + words.stemmed.searchsorted(first)
    is_stem = np.array([spelling.endswith("-") for spelling in spellings], bool)
    return np.asarray(words.terms[np.where(is_stem, stems, np.where(words.counts > 2, pairs, first))])


def batches(texts: Sequence[str]) -> Iterator[tuple[int, Words]]:
    """The index of each batch's first text, and its words."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text) + 1
        if size >= BATCH or end == len(texts):
            yield start, Words(texts[start:end])
            start, size = end, 0


def distinct_pairs(terms: Array, rows: Array) -> tuple[Array, Array]:
    """The distinct (term, row) pairs, in order of term."""
    keys = terms << ROW_BITS
    keys |= rows.view(np.uint64)
    keys.sort()
    is_new = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    keys = keys[is_new]
    return keys >> ROW_BITS, (keys & (2**ROW_BITS - 1)).view(np.int64)


def normalised(text: str) -> str:
    """In lower case, with one form of each letter."""
    if text.isascii():
        return text.lower().replace("'", "")
    text = unicodedata.normalize("NFKC", text).casefold()
    for character in DROPPED:
        text = text.replace(character, "")
    return text


def _roles(characters: Array) -> Array:
    roles = _ASCII_ROLES.take(characters, mode="clip")
    if len(others := np.flatnonzero(characters > 127)):
        codes, places = np.unique(characters[others], return_inverse=True)
        roles[others] = np.array([role(chr(code)) for code in codes.tolist()])[places]
    return roles


@cache
def role(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LMN":
        return SIGN if unicodedata.name(character, "").startswith(SYLLABLE_SCRIPTS) else LETTER
    return SIGN if category == "So" or character in "!?" else SPACE


_ASCII_ROLES = np.array([role(chr(code)) for code in range(128)], np.uint8)


@cache
def _powers(bits: int) -> tuple[Array, Array]:
    """The first 2 ** bits powers of BASE and of its inverse. They make a word's hash independent of its place."""
    powers, inverses = (np.full(2**bits, base, np.uint64).cumprod() for base in (BASE, pow(BASE, -1, 2**64)))
    return powers, inverses


def _mixed(hashes: Array) -> Array:
    """Each bit of the result depends on all the bits of the hash."""
    for _ in range(2):
        hashes *= 0xBF58476D1CE4E5B9
        hashes ^= hashes >> 29
    return hashes
