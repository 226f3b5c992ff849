"""Coding, fitness, the operators, and the GA on any function."""

import math

import numpy as np
import pytest

import nnes
from nnes.training import operators
from nnes.training.published.coding import Binary, Real
from nnes.training.published.driver import laplace_within
from nnes.training.published.genetic import next_generation
from nnes.training.published.settings import Genetics
from nnes.training.published.stopping import Stall


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def bits(*words):
    return np.array([[bit == "1" for bit in word] for word in words])


def test_the_lectures_coding():
    assert Binary(0, 31, 5).decode(bits("01101", "11000", "01000", "10011")).ravel().tolist() == [13, 24, 8, 19]


def test_the_thesis_coding():
    coding, genome = Binary(-10, 10, 20), bits("0" * 20 + "1" * 20 + "11" + "0" * 18)
    assert coding.decode(genome)[0] == pytest.approx([-10, 10, 20 * 786_432 / 1_048_575 - 10], abs=1e-12)
    assert coding.encode(np.zeros((1, 17))).shape == (1, 340)


def test_coding_keeps_any_weight_to_half_a_step(rng):
    coding, weights = Binary(-10, 10, 20), rng.uniform(-10, 10, (50, 17))
    assert abs(coding.decode(coding.encode(weights)) - weights).max() <= 10 / (2**20 - 1)


def test_fitness_is_the_distance_below_the_worst():
    assert operators.scaled_fitness(np.array([1.0, 2, 3])).tolist() == [2, 1, 0]


def test_a_runaway_best_is_scaled_to_twice_the_mean():
    # Fitness 9, 2, 1, 0 has mean 3, so a = 3 / (9 - 3) = 0.5 and b = (9 - 6) a = 1.5.
    assert operators.scaled_fitness(np.array([1.0, 8, 9, 10])).tolist() == [6, 2.5, 2, 1.5]


def test_plain_fitness_is_f_to_maximise_and_its_inverse_to_minimise():
    assert operators.plain_fitness(np.array([-169.0, -576, 0])).tolist() == [169, 576, 0]
    assert operators.plain_fitness(np.array([1.0, 2, 4])).tolist() == [1, 0.5, 0.25]


@pytest.mark.parametrize(
    ("fitness", "shares"), [([169, 576, 0, 64, 361], [0.144, 0.492, 0, 0.055, 0.309]), ([0, 0], [0.5, 0.5])]
)
def test_roulette_draws_in_proportion(fitness, shares, rng):
    drawn = operators.roulette(np.array(fitness, float), 50_000, rng)
    assert np.bincount(drawn) / 50_000 == pytest.approx(shares, abs=0.01)


def test_a_tournament_of_two_favours_the_lower_cost(rng):
    drawn = operators.tournament(np.array([2.0, 1.0]), 50_000, 2, rng)
    assert drawn.mean() == pytest.approx(0.75, abs=0.01)


def test_one_point_crossover_swaps_tails(rng):
    parents = np.stack([np.zeros((200, 5), bool), np.ones((200, 5), bool)])
    first, second = operators.one_point_crossover(parents, parents[::-1], rng)
    assert (first != second).all()
    assert {"".join(map(str, child.astype(int))) for child in first} == {"01111", "00111", "00011", "00001"}


def test_bits_flip_at_their_rate(rng):
    assert operators.bit_flips(np.ones((100, 1000), bool), 0.1, rng).mean() == pytest.approx(0.9, abs=0.005)


@pytest.mark.parametrize("elite", [0, 2])
def test_only_the_elite_escape_mutation(elite, rng):
    settings = Genetics(coding="binary", crossing="one-point", population=5, mutation=0.5, elite=elite)
    genomes = rng.random((5, 100)) < 0.5
    children = next_generation(genomes, np.array([5.0, 2, 4, 1, 3]), Binary(0, 1, 10), settings, rng)
    assert len(children) == 5
    assert [index for child in children for index in range(5) if (child == genomes[index]).all()] == [3, 1][:elite]


def breed(rng, costs=(1.0, 1.0), **settings):
    """The 4,000 children of a population that is half all 0s and half all 1s, with those two costs."""
    genomes = np.tile([[0.0] * 6, [1.0] * 6], (2000, 1))
    settings = Genetics(**{"population": 4000, "crossover": 0, "mutation": 0, "elite": 0} | settings)
    if settings.coding == "binary":
        return next_generation(genomes > 0, np.tile(costs, 2000), Binary(0, 1, 6), settings, rng)
    return next_generation(genomes, np.tile(costs, 2000), Real(0, 1, 0.1), settings, rng)


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({"tournament_size": 3}, 7 / 8),
        ({"selection": "roulette", "fitness": "plain"}, 3 / 4),
        ({"selection": "roulette"}, 1),
    ],
)
def test_selection_favours_the_lower_cost(settings, share, rng):
    assert breed(rng, costs=(3.0, 1.0), **settings).mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("crossing", ["one-point", "uniform", "blend"])
def test_parents_are_crossed_at_the_crossover_rate(crossing, rng):
    mixed = np.ptp(breed(rng, crossing=crossing, crossover=0.6), axis=1) > 0
    assert mixed.mean() == pytest.approx(0.6 / 2, abs=0.03)  # half the pairs have two different parents


@pytest.mark.parametrize(("coding", "changed"), [("binary", 0.2), ("real", 0.1)])  # half the real steps leave the range
def test_genes_mutate_at_the_mutation_rate(coding, changed, rng):
    ones = breed(rng, (3.0, 1.0), selection="roulette", coding=coding, crossing="uniform", mutation=0.2)
    assert np.mean(ones != 1) == pytest.approx(changed, abs=0.01)


def test_first_weights_thin_out_exponentially(rng):
    weights = laplace_within(2, (100, 1000), rng)
    assert abs(weights).max() <= 2
    assert np.mean(weights < 0) == pytest.approx(0.5, abs=0.01)
    assert np.mean(abs(weights) < 1) == pytest.approx((1 - math.exp(-1)) / (1 - math.exp(-2)), abs=0.01)


def test_a_stall_is_rounds_without_a_real_gain():
    stalled = Stall(2)
    assert [bool(stalled(cost)) for cost in (10, 9.99, 9, 8.99, 8.98)] == [False, False, False, False, True]


def test_the_lectures_worked_case_with_the_typical_rates():
    found = [nnes.maximise(lambda x: x * x, 0, 31, bits=5, population=4, seed=seed) for seed in range(60)]
    assert np.mean([(each.x, each.value) == (31, 961) for each in found]) >= 0.95


@pytest.mark.parametrize("settings", [{}, {"coding": "real", "crossing": "blend", "tournament_size": 3}])
def test_any_function_of_several_numbers(settings):
    found = nnes.minimise(lambda x: (x[0] - 1) ** 2 + (x[1] + 20) ** 2 - 3, [-5, -30], [5, 0], **settings)
    assert found.x == pytest.approx([1, -20], abs=0.15)
    assert found.value == found.best[-1] < found.best[0]


def test_the_same_seed_gives_the_same_search():
    first, again, other = (nnes.maximise(math.sin, 0, 6, generations=5, seed=seed).mean.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_flat_function_stalls():
    assert len(nnes.maximise(lambda x: 0, 0, 1, ga_stall=3).best) == 4


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        ((abs, 1, 0), {}, "low under its high"),
        ((abs, [0, 0], [1, 1, 1]), {}, "one length"),
        ((lambda x: math.nan, 0, 1), {}, "must be finite"),
        ((abs, 0, 1), {"mutaton": 0.1}, "Did you mean 'mutation'"),
    ],
)
def test_an_impossible_search_is_refused(arguments, settings, words):
    with pytest.raises(nnes.Error, match=words):
        nnes.maximise(*arguments, **settings)
