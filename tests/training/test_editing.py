"""Growing, merging, pruning and streamlining a network all keep its function."""

import numpy as np
import pytest

from nnes.model.columns import Attribute
from nnes.model.folding import with_scaling_folded
from nnes.model.inputs import Encoding, Ramp, one_hot
from nnes.model.network import Network, Shape
from nnes.training.search.editing import deepened, summed, with_inputs
from nnes.training.search.pruning import inputs_read, pruned

pytestmark = pytest.mark.parametrize("seed", range(10))


def network(rng, inputs, hidden, **more):
    shape = Shape(inputs, tuple(hidden), 3, **more)
    return Network(shape, rng.normal(0, 0.5, (1, shape.size)).astype(np.float32))


def probes(rng, inputs, count=300):
    return np.vstack([rng.normal(size=(inputs, count)), np.ones(count)], dtype=np.float32)


def test_a_merged_ensemble_gives_the_sum_of_its_members(seed):
    rng = np.random.default_rng(seed)
    members = [network(rng, 5, rng.integers(1, 7, rng.integers(4)).tolist()) for _ in range(4)]
    inputs = probes(rng, 5)
    np.testing.assert_allclose(
        summed(members).forward(inputs), sum(each.forward(inputs) for each in members), atol=1e-4
    )


def test_a_grown_network_starts_as_its_mother(seed):
    rng = np.random.default_rng(seed)
    mother, inputs, old = network(rng, 4, [6]), probes(rng, 7), rng.permutation(7) < 4
    child = deepened(with_inputs(mother, old, np.ones_like(old)))
    assert str(child.shape) == "7-6-6-3"
    np.testing.assert_allclose(child.forward(inputs), mother.forward(inputs[np.append(old, True)]), atol=1e-5)


def test_pruning_drops_copied_neurons_and_unused_inputs(seed):
    rng = np.random.default_rng(seed)
    member = with_inputs(network(rng, 4, [5]), np.arange(6) < 4, np.ones(6, bool))
    whole, inputs = summed([member] * 3), probes(rng, 6)
    cut = pruned(whole, inputs, lambda cut: abs(cut.forward(inputs) - whole.forward(inputs)).max() / 1e-3)
    assert cut.shape.hidden[0] <= 5
    assert inputs_read(cut).tolist() == [True] * 4 + [False] * 2


@pytest.mark.parametrize("centre", [0, 1.7e9])
@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_streamlining_changes_no_output(seed, centre, activation):
    rng = np.random.default_rng(seed)
    attributes = Attribute("a"), Attribute("b", blank=True, typical=0.3), Attribute("c", ("x", "y"))
    ramps = Ramp(0, centre + 0.5, 0.01), Ramp(1, -1, 2, -3, 3), Ramp(1, 0.5, 4, 0, 1)
    encoding = Encoding(attributes, ramps, one_hot(attributes))
    plain = network(rng, encoding.size, [4, 3], activation=activation, shortcut=True)
    facts = np.array([rng.normal(centre, 100, 50), rng.normal(0, 2, 50), rng.integers(2, size=50)])
    facts[1, :5] = np.inf
    quick_encoding, quick = with_scaling_folded(encoding, plain)
    np.testing.assert_allclose(
        quick.forward(quick_encoding.encode(facts)), plain.forward(encoding.encode(facts)), atol=1e-5
    )
