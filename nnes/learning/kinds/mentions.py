"""People who are mentioned in free text. One person may be in many cases, so a common word can still be a name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import polars as pl

from nnes.model.kinds.words import Words
from nnes.model.person_names import EMAIL, NAMES, is_name

# Patterns for polars, which knows the capitals of every script.
CAPITALISED = r"\b\p{Lu}[\p{L}'’-]*\p{Ll}\b"
SEVERAL = rf"{CAPITALISED}(?:\.? {CAPITALISED})+"
WITHIN_SENTENCE = rf"(?:[\p{{L}}\d,;:]|\b(?:Mr|Mrs|Ms|Dr)\.) +{CAPITALISED}(?: {CAPITALISED})*"
LOWER_CASE = r"(?:^|[\s(])\p{Ll}+"
TOKEN = re.compile(rf"{EMAIL}|\w+(?:['’-]\w+)*")
SHORTEST = 3  # characters. A subject called A or 12 is not what a text means by them


def without_people(cells: Sequence[str], subjects: Iterable[str]) -> list[str]:
    """The texts without e-mail addresses, the `subjects`' names or codes, and names such as Mr X or Anna X.

    Otherwise anyone could type a name, and be told how that person's cases ended.
    """
    texts = pl.Series(cells, dtype=pl.String)
    private = {token for subject in subjects for token in TOKEN.findall(subject)}
    for phrase in _found(texts.filter(texts.str.contains(LOWER_CASE)), SEVERAL):
        words = TOKEN.findall(phrase)
        start = next((place for place, word in enumerate(words) if word.casefold() in NAMES), len(words))
        private.update(words[start : start + 2])
    ordinary = _lower_case(texts) if private else Counter()
    private = {each for each in private if len(each) >= SHORTEST and not (each.isdigit() or ordinary[each.lower()])}
    private.update(_found(texts, EMAIL))
    if not private:
        return list(cells)
    return [
        TOKEN.sub(lambda match: "" if _without_possessive(match[0]) in private else match[0], cell) for cell in cells
    ]


def _without_possessive(token: str) -> str:
    return token.removesuffix("'s").removesuffix("’s")


def proper_words(cells: Sequence[str]) -> set[str]:
    """The words that may be names: those that mostly have a capital where no sentence starts, or before another."""
    texts = pl.Series(cells, dtype=pl.String)
    prose = texts.filter(texts.str.contains(LOWER_CASE))
    capitals = _word_counts(_found(prose, SEVERAL))
    capitals |= _word_counts(_found(_matches(prose, WITHIN_SENTENCE), " .*"))
    lower = _lower_case(prose) if capitals else Counter()
    return {word for word, count in capitals.items() if count > lower[word]} | NAMES


def is_personal_item(item: str, others: Sequence[str]) -> bool:
    """Whether a list's item is a name or an e-mail address. Among lower-case `others`, capitals show a name."""
    if not item.istitle():
        return bool(re.fullmatch(EMAIL, item))
    return is_name(item) or (len(item.split()) > 1 and any(map(str.islower, others)))


def _matches(texts: pl.Series, pattern: str) -> pl.Series:
    return texts.str.extract_all(pattern).explode().drop_nulls()


def _found(texts: pl.Series, pattern: str) -> Counter[str]:
    return Counter(dict(_matches(texts, pattern).value_counts().iter_rows()))


def _lower_case(texts: pl.Series) -> Counter[str]:
    """Not the parts of an e-mail address, which may be a name in lower case."""
    return _word_counts(_found(texts.str.replace_all(EMAIL, ""), LOWER_CASE))


def _word_counts(phrases: Counter[str]) -> Counter[str]:
    counts = Counter[str]()
    if phrases:
        words, times = Words(list(phrases)), list(phrases.values())
        for index, row in enumerate(words.rows.tolist()):
            counts[words.word(index)] += times[row]
    return counts
