"""The one gradient, by hand and by finite differences."""

import numpy as np
import pytest

from nnes.model.network import ACTIVATIONS, Network, Shape
from nnes.training.gradient import Gradient, Likelihood, Power

COSTS = [Power(2), Power(1), Power(1.5), Power(3), Likelihood(()), Likelihood((slice(0, 2),))]
CASES = 7


def check_gradient(shape, cost):
    rng = np.random.default_rng(0)
    network = Network(shape, rng.normal(0, 0.5, (2, shape.size)))
    inputs = np.vstack([rng.normal(size=(shape.inputs, CASES)), np.ones(CASES)])
    desired = np.vstack([np.eye(2)[rng.integers(2, size=CASES)].T, rng.normal(size=CASES)])
    shares = rng.random((2, 1, CASES))

    def total(weights):
        return (cost.of(Network(shape, weights).forward(inputs), desired) * shares[:, 0]).sum(axis=1)

    nudges = 1e-6 * np.eye(shape.size)
    expected = np.array([total(network.weights + each) - total(network.weights - each) for each in nudges]).T / 2e-6
    assert abs(expected).max() > 0.01
    np.testing.assert_allclose(Gradient(network, cost, CASES)(inputs, desired, shares), expected, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("output", ACTIVATIONS)
@pytest.mark.parametrize("hidden", ACTIVATIONS)
def test_every_pair_of_activations(hidden, output):
    check_gradient(Shape(2, (3,), 3, hidden, output), Power())


@pytest.mark.parametrize("shortcut", [False, True])
@pytest.mark.parametrize("hidden", [(), (3,), (3, 2, 4)])
@pytest.mark.parametrize("cost", COSTS, ids=str)
def test_every_cost_and_depth(cost, hidden, shortcut):
    check_gradient(Shape(2, hidden, 3, "sigmoid", "identity", shortcut), cost)


def test_one_neuron_by_hand():
    # The output is sigmoid(0) = 0.5, so the delta is (0.5 - 1) * 0.5 * 0.5.
    network = Network(Shape(1, (), 1, output_activation="sigmoid"), np.array([[1.0, -2.0]]))
    gradient = Gradient(network, Power(), 1)(np.array([[2.0], [1.0]]), np.array([[1.0]]))
    assert gradient.tolist() == [[-0.25, -0.125]]


@pytest.mark.parametrize(
    ("name", "formula"),
    {
        "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
        "bipolar": lambda x: (1 - np.exp(-x)) / (1 + np.exp(-x)),
        "softsign": lambda x: x / (1 + abs(x)),
        "saturating": lambda x: 1 - np.exp(-x),
        "exponential": np.exp,
    }.items(),
)
def test_activations_are_the_published_formulas(name, formula):
    x = np.linspace(-3, 3, 13)
    expected = formula(x)
    ACTIVATIONS[name].apply(x)
    np.testing.assert_allclose(x, expected, atol=1e-12)
