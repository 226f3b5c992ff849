"""Monotone effects hold for every case, even on a made-up table that goes against them in places."""

from dataclasses import replace

import numpy as np
import pytest

from nnes.model.columns import Attribute
from nnes.model.engine import Engine
from nnes.model.targets import Target
from nnes.training.dataset import Dataset, Monotone, Run, Splits
from nnes.training.linear import train_linear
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
