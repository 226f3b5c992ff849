import numpy as np
import polars as pl

from nnes.arrays import fingerprints


def test_cases_share_a_fingerprint_only_when_they_are_equal():
    cases = np.random.default_rng(0).integers(-3, 4, (6, 50_000)) / 2
    by_value = np.unique(cases, axis=1, return_inverse=True)[1]
    hashes = fingerprints(cases)
    assert len(set(zip(by_value, hashes, strict=True))) == len(set(by_value)) == len(set(hashes))


def test_in_a_series_signs_of_zeros_and_gaps_do_not_count_but_text_does():
    numbers = np.array([0.0, -0.0, np.nan, -np.nan, 0.0, 0.0])
    hashes = fingerprints([pl.Series(numbers), pl.Series(["a", "a", None, None, "b", None])])
    assert (hashes[0], hashes[2]) == (hashes[1], hashes[3])
    assert len(set(hashes)) == 4
