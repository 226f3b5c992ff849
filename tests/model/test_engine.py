"""However a batch is folded, chunked and shared among threads, its beliefs are those of the plain network."""

import numpy as np
import pytest

from nnes.model.columns import BLANK, Attribute
from nnes.model.conditions import Condition
from nnes.model.engine import Engine
from nnes.model.inputs import Encoding, Ramp, one_hot
from nnes.model.network import Network, Shape, softmax
from nnes.model.targets import Target
from nnes.threads import cores_limited_to

ATTRIBUTES = Attribute("time"), Attribute("dose", blank=True, typical=0.3), Attribute("kind", ("x", "y"))
EDGES = [1.7e9 + np.arange(9.0), np.array([0, 1e-4, 2e-4, 1, 1e3, 1e3 + 0.01, 1e3 + 0.02, 1e6])]  # even, and skewed
BINS = tuple(
    Ramp(index, start, 1 / width, 0, 1)
    for index, edges in enumerate(EDGES)
    for start, width in zip(edges, np.diff(edges), strict=False)
)
CONJUNCTION = Condition(0, ATTRIBUTES[0], ">", 1.7e9 + 3), Condition(2, ATTRIBUTES[2], "=", 1)
ENCODING = Encoding(ATTRIBUTES, BINS, one_hot(ATTRIBUTES), (CONJUNCTION,))


def made_up_facts(rng, cases):
    """Numbers that fall in every bin, however narrow, with some blanks."""
    time, dose = (np.interp(rng.uniform(0, len(edges), cases), range(len(edges)), edges) for edges in EDGES)
    return np.array([time, np.where(rng.random(cases) < 0.1, BLANK, dose), rng.integers(2, size=cases)])


def plain_inputs(facts):
    """In float64, straight from the definitions."""
    numbers = np.where(facts == BLANK, ATTRIBUTES[1].typical, facts)
    ramps = [((numbers[each.attribute] - each.origin) * each.gain).clip(each.low, each.high) for each in BINS]
    flags = [facts[each.attribute] == each.code for each in ENCODING.flags]
    return np.array([*ramps, *flags, (facts[0] > 1.7e9 + 3) & (facts[2] == 1), np.ones(facts.shape[1])])


@pytest.mark.parametrize("cases", [0, 1, 300, 1024, 9_001, 40_003])
def test_beliefs_are_those_of_the_plain_network(cases):
    rng, shape = np.random.default_rng(cases), Shape(ENCODING.size, (60, 40), 3, shortcut=True)
    network = Network(shape, rng.normal(0, 0.3, (1, shape.size)).astype(np.float32))
    engine, facts = Engine(ENCODING, network, [Target("y", ("a", "b", "c"))]), made_up_facts(rng, cases)
    expected = softmax(Network(shape, network.weights.astype(float)).forward(plain_inputs(facts))[0])
    np.testing.assert_allclose(beliefs := engine.believe(facts), expected, atol=1e-5)
    with cores_limited_to(1):
        np.testing.assert_array_equal(engine.believe(list(facts)), beliefs)
