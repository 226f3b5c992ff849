"""Columns that give the target away are questioned, and honest ones are not. The tables are made up."""

import numpy as np
import pytest

import nnes

ROWS = 300


def leaks(table):
    return [note for note in nnes.learn(table, method="linear").record.notes if "beforehand" in note]


@pytest.fixture
def parts():
    return dict(zip("abcde", np.random.default_rng(0).uniform(1, 9, (5, ROWS)).round(2), strict=True))


@pytest.mark.parametrize("combine", [np.add, np.subtract, np.multiply, np.divide])
def test_a_target_made_of_two_columns_is_found(parts, combine):
    (note,) = leaks(parts | {"y": combine(parts["b"], parts["d"]).round(2)})
    assert note.startswith("y can be worked out from b, d")


def test_a_sum_of_three_is_found(parts):
    (note,) = leaks(parts | {"y": parts["a"] + parts["c"] + parts["e"]})
    assert "from a, c, e" in note


def test_a_good_fit_is_no_leak(parts):
    assert not leaks(parts | {"y": parts["a"] + parts["b"] + np.random.default_rng(1).normal(0, 0.4, ROWS)})


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_column_that_only_trends_with_the_target_is_not_accused(parts, shuffled):
    rng = np.random.default_rng(1)
    population, prices, wages = rng.uniform(0, 2, (3, ROWS)).cumsum(axis=1)
    table = parts | {"population": population, "wages": wages, "prices": prices}
    if shuffled:
        order = rng.permutation(ROWS)
        table = {name: row[order] for name, row in ({"year": 1800 + np.arange(ROWS) * 0.9} | table).items()}
    assert not leaks(table)


def test_a_trending_target_in_another_unit_is_still_a_leak(parts):
    prices = np.random.default_rng(1).uniform(0, 2, ROWS).cumsum()
    (note,) = leaks(parts | {"cents": 100 * prices, "prices": prices})
    assert note.startswith("cents all but gives prices away")
