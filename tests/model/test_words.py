"""Texts to terms, in any script."""

import random

import numpy as np
import pytest

from nnes.model.kinds.vocabulary import Vocabulary
from nnes.model.kinds.words import Words, batches, terms_spelt


def spelt(text):
    words = Words([text])
    return [words.word(index) for index in range(len(words.starts))]


def random_texts(count):
    rng, letters = random.Random(0), "abcde  ,.!'-ÉßЖя漏水ｶकिा😀\n\0\ud800"
    return ["".join(rng.choices(letters, k=rng.randrange(40))) for _ in range(count)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Won't START, at all!", ["wont", "start", "at", "all", "!"]),
        ("Won’t ＳＴＡＲＴ", ["wont", "start"]),
        ("Straße cafe\u0301", ["strasse", "café"]),
        ("Насос ТЕЧЁТ", ["насос", "течёт"]),
        ("P2泵漏水。", ["p2", "泵", "漏", "水"]),
        ("पानी टपकता", ["पानी", "टपकता"]),
        ("bad😀😀", ["bad", "😀", "😀"]),
        (" -- ", []),
    ],
)
def test_words_are_found_in_any_script(text, words):
    assert spelt(text) == words


def test_the_terms_are_words_pairs_and_stems():
    words = Words(["Seal leaking", "dry"])
    expected = ["seal", "leaking", "dry", "seal leaking", "seal-", "leak-"]
    assert [words.spell(index) for index in range(len(words.terms))] == expected
    assert len(set(words.terms.tolist())) == len(expected)


def test_the_hashes_that_stored_experts_rely_on_never_change():
    assert Words(["leak 漏"]).terms.tolist() == [367669847359, 687795947535, 920225519041, 296510173407]


def test_a_text_has_the_same_terms_alone_as_in_a_table():
    texts = random_texts(6000)
    found = list(batches(texts))
    assert len(found) > 1
    for start, words in found:
        terms, rows = words.distinct()
        for row in range(0, len(words.counts), 17):
            assert terms[rows == row].tolist() == sorted(set(Words([texts[start + row]]).terms.tolist()))


def test_a_spelt_term_is_read_back_as_itself():
    words = Words(random_texts(300))
    assert np.array_equal(terms_spelt([words.spell(index) for index in range(len(words.terms))]), words.terms)


def test_a_common_term_has_its_own_slot_and_rare_ones_share():
    vocabulary = Vocabulary(("leak", "seal leak"), bits=1)
    assert vocabulary.slots(terms_spelt(["seal leak", "leak"])).tolist() == [1, 0]
    assert set(vocabulary.slots(Words(["a b c d e f g h i"]).terms).tolist()) == {2, 3}
