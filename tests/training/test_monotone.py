"""Monotone effects hold for every case, even on a made-up table that goes against them in places."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from nnes.model.columns import Attribute
from nnes.model.conditions import Condition
from nnes.model.engine import Engine
from nnes.model.inputs import Encoding
from nnes.model.network import Network, Shape
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Monotone, Run, Splits
from nnes.training.linear import train_linear
from nnes.training.monotone import MonotoneWeights
from nnes.training.search.driver import train_default
from nnes.training.search.plan import make_plan
from nnes.training.search.settings import Search

ATTRIBUTES = Attribute("hours", low=0, high=3), Attribute("load", low=0, high=3), Attribute("noise", ("a", "b", "c"))
TARGETS = {"value": Target("wear"), "class": Target("fault", ("none", "belt", "bearing"))}


def cases(task):
    rng = np.random.default_rng(0)
    hours, load, noise = facts = np.vstack([rng.uniform(0, 3, (2, 400)), rng.integers(3, size=400)])
    wear = (
        hours + np.sin(4 * hours) + 2 * abs(load - 1.5) * (1 + (hours > 2)) + np.array([0, -2, -1])[noise.astype(int)]
    )
    truth = wear if task == "value" else np.digitize(wear, [1.5, 3])
    return Dataset(ATTRIBUTES, (TARGETS[task],), facts, truth[None].astype(float))


def changes(dataset):
    """For the default learner and the linear model: the changes in the last belief as hours, and then noise, rise."""
    test = np.arange(400) % 2 == np.arange(2)[:, None]
    splits, plan = Splits(~test, test), make_plan(dataset, "normal", Search(population=4, steps=40))
    linear = train_linear(dataset, splits)
    for trained in (train_default(dataset, splits, plan, linear, Run()), linear):
        engine = Engine(trained.encoding, trained.network, trained.targets)
        grid = np.array(np.meshgrid(np.linspace(-2, 5, 50), np.linspace(0, 3, 7), range(3), indexing="ij"))
        beliefs = engine.believe(grid.reshape(3, -1))[-1].reshape(grid.shape[1:])
        yield np.diff(beliefs, axis=0), np.diff(beliefs, axis=2)


@pytest.mark.parametrize(("task", "label"), [("value", None), ("class", 2)])
def test_an_effect_keeps_its_sign(task, label):
    by_hours, by_noise = next(changes(cases(task)))
    assert by_hours.min() < -0.01 and by_noise.max() > 0.01  # left to itself, it follows the table
    effects = Monotone(0, 0, label, 1), Monotone(2, 0, label, -1)
    for by_hours, by_noise in changes(replace(cases(task), monotone=effects)):
        assert by_hours.min() > -1e-5 and by_hours.max() > 0.01
        assert by_noise.max() < 1e-5 and by_noise.min() < -0.01


def sweep(encoding, network, targets):
    """Beliefs (outputs, hours, load, noise), on a grid that goes beyond the learned range."""
    grid = np.array(np.meshgrid(np.linspace(-2, 5, 50), np.linspace(-1, 4, 21), range(3), indexing="ij"))
    return Engine(encoding, network, targets).believe(grid.reshape(3, -1)).reshape(-1, *grid.shape[1:])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("task", "label"), [("value", None), ("class", 2)])
def test_an_effect_may_depend_on_another_attribute(task, label, sign):
    dataset = cases(task)
    hours, load, _ = dataset.facts
    step = (sign * (hours - 1.5) > 0) & (load > 1.5)
    truth = 4 * step + 0.3 * np.sin(4 * hours) if task == "value" else np.where(step, 2.0, load > 0.7)
    dataset = replace(dataset, truth=truth[None], monotone=(Monotone(0, 0, label, sign),))
    test = np.arange(400) % 2 == np.arange(2)[:, None]
    splits, plan = Splits(~test, test), make_plan(dataset, "normal", Search(population=4))
    trained = train_default(dataset, splits, plan, train_linear(dataset, splits), Run())
    assert any(each.index == 0 for conjunction in trained.encoding.conjunctions for each in conjunction)
    beliefs = sign * sweep(trained.encoding, trained.network, trained.targets)[-1]
    assert np.diff(beliefs, axis=0).min() > -1e-5
    rise = beliefs[32] - beliefs[17]  # from about half an hour to two and a half
    assert rise[15].min() > rise[6].max() + 0.5  # under a high load, and under a low one


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("task", "labels"), [("value", (None, None)), ("class", (2, 2)), ("class", (2, 0))])
def test_any_weights_on_any_conjunctions_are_brought_within_the_effects(task, labels, seed):
    rng = np.random.default_rng(seed)
    tests = [(0, ">", 1), (0, "<=", 2), (1, ">", 1), (1, "<=", 2), (2, "=", 0), (2, "=", 1), (2, "!=", 2)]
    conditions = [Condition(index, ATTRIBUTES[index], test, fact) for index, test, fact in tests]
    encoding = Encoding(ATTRIBUTES, (), (), tuple(combinations(conditions, 2)))
    dataset = replace(cases(task), monotone=(Monotone(0, 0, labels[0], 1), Monotone(2, 0, labels[1], -1)))
    shape = Shape(encoding.size, (4,), TARGETS[task].width, shortcut=True)
    network = Network(shape, rng.normal(size=(1, shape.size)).astype(np.float32))
    MonotoneWeights(network, dataset, encoding).project()
    beliefs = sweep(encoding, network, dataset.targets)
    by_hours, by_noise = np.diff(beliefs[labels[0] or 0], axis=0), np.diff(beliefs[labels[1] or 0], axis=2)
    assert by_hours.min() > -1e-5 and by_hours.max() > 0
    assert by_noise.max() < 1e-5 and by_noise.min() < 0
