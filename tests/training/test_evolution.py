"""The default learner's genetic algorithm: selection, crossover, mutation, and their effect on a made-up table."""

from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.training.search import genomes
from nnes.training.search.features import Inputs
from nnes.training.search.genes import HIGHEST, LOWEST
from nnes.training.search.genomes import Genome, children
from nnes.training.search.plan import EFFORTS

PLAN = EFFORTS["normal"]
MIDDLE = (LOWEST + HIGHEST) / 2


def breed(genes, costs, count=2000, seed=0):
    """Each parent's layer has its own number of neurons, from 0 up, by which its children can be told."""
    parents = [Genome((index,), Inputs(), np.array(own)) for index, own in enumerate(genes)]
    fixed_structure = replace(PLAN, hidden=(1,))
    born = children(parents, np.array(costs, float), count, fixed_structure, Inputs(), np.random.default_rng(seed))
    return np.array([child.hidden[0] for child in born]), np.array([child.genes for child in born])


def test_a_lower_cost_has_more_children():
    mothers, _ = breed([MIDDLE] * 3, costs=[2, 3, 1])
    assert np.bincount(mothers, minlength=3) / 2000 == pytest.approx([3 / 9, 1 / 9, 5 / 9], abs=0.03)  # the best of two


def test_the_best_genome_always_has_a_child():
    assert {breed([MIDDLE] * 3, [2, 3, 1], count=1, seed=seed)[0].item() for seed in range(20)} == {2}


def test_crossover_mixes_the_genes_of_two_parents(monkeypatch):
    monkeypatch.setattr(genomes, "MUTATION", 0)
    _, genes = breed([LOWEST, HIGHEST], costs=[1, 1])
    assert ((genes == LOWEST) | (genes == HIGHEST)).all()
    mixed = (genes == LOWEST).any(axis=1) & (genes == HIGHEST).any(axis=1)
    # Half are crossed, half of those have two different parents, and a few of those still take after one alone.
    assert mixed.mean() == pytest.approx(0.25 * (1 - 2 / 2 ** len(LOWEST)), abs=0.03)


def test_mutation_moves_most_genes_within_their_bounds():
    _, genes = breed([MIDDLE] * 2, costs=[1, 2])
    assert np.mean(genes != MIDDLE) == pytest.approx(0.7, abs=0.03)
    assert (genes - MIDDLE)[:, 0].std() == pytest.approx(0.6 * 0.7**0.5, abs=0.05)
    assert ((genes >= LOWEST) & (genes <= HIGHEST)).all()


def test_seven_children_in_ten_change_their_structure():
    parent = Genome((32,), Inputs(), MIDDLE)
    born = children([parent], np.ones(1), 2000, PLAN, Inputs(bins=True), np.random.default_rng(0))
    structures = [(child.hidden, child.inputs.bins) for child in born]
    assert set(structures) == {((32,), False), ((32,), True), ((32, 32), False), ((64,), False)}
    assert structures.count(((32,), False)) / 2000 == pytest.approx(0.3, abs=0.03)


@pytest.fixture(scope="module")
def waves():
    x = np.random.default_rng(0).uniform(-2, 2, (2, 300))
    return {"a": x[0], "b": x[1], "y": np.sin(2 * x[0]) * x[1]}


def test_evolution_improves_on_the_initial_population(waves):
    record = nnes.learn(waves, effort="quick", population=4, generations=5).record
    best, mean = record.curves["ga_best"], record.curves["ga_mean"]
    assert (len(best), record.work["ga_evaluations"]) == (5, 4 + 4 * 2)
    assert (np.diff(best) <= 0).all() and (np.diff(mean) <= 0).all()
    assert best[-1] < 0.7 * best[0]


def test_the_search_stops_early_on_noise_and_goes_on_while_it_gains():
    a, b, noise = np.random.default_rng(0).uniform(-2, 2, (3, 800))
    records = [nnes.learn({"a": a, "b": b, "y": y}).record for y in (a + noise, np.sin(3 * a * b))]
    assert [len(each.curves["ga_best"]) for each in records] == [1 + PLAN.patience, PLAN.generations]


def test_evolution_beats_as_many_random_genomes_where_training_pays():
    a, b = np.random.default_rng(0).uniform(-2, 2, (2, 800))
    table = {"a": a, "b": b, "y": np.sin(3 * a * b)}
    evolved, drawn = (nnes.learn(table, search=each, generations=5).record for each in ("evolve", "random"))
    assert evolved.held_out["y"]["rmse"] < 0.9 * drawn.held_out["y"]["rmse"]


def test_a_time_limit_stops_the_generations_and_their_steps(waves):
    record = nnes.learn(waves, effort="quick", generations=5, steps=500, time_limit=1e-3).record
    assert len(record.curves["ga_best"]) == 1
    assert record.work["bp_epochs"] < 20  # a single step for each network
