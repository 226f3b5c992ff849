"""The penalties that a genome's genes put on its weights. The tables are made up."""

import numpy as np
import pytest

from nnes.model.columns import Attribute
from nnes.model.inputs import Encoding, Ramp
from nnes.model.network import Network, Shape
from nnes.model.targets import Target
from nnes.training.dataset import Dataset
from nnes.training.examples import Examples
from nnes.training.search.genes import Genes
from nnes.training.search.penalties import Penalties

IS_BIN = np.array([False, True, False])  # the first two inputs read one attribute
FIRST_LAYER = [[3.0, 0.5, 0.2, 0.1], [-4.0, 0.0, -0.1, -0.1]]  # thresholds last


def penalised(**genes):
    attributes, facts = (Attribute("a"), Attribute("b")), np.random.default_rng(0).random((3, 10))
    encoding = Encoding(attributes, (Ramp(0, 0, 1), Ramp(0, 0, 2, 0, 1), Ramp(1, 0, 1)), ())
    examples = Examples(Dataset(attributes, (Target("y"),), facts[:2], facts[2:]), encoding)
    network = Network(shape := Shape(3, (2,), 1), np.ones((1, shape.size), np.float32))
    network.layers[0][:] = FIRST_LAYER
    own = np.float32([Genes(**{"prior": 0, "decay": 0, "sparsity": 0, "lasso": 0} | genes)])
    return network, Penalties(network, own, examples, IS_BIN, np.ones((1, 3), bool), 1)


def test_the_lasso_shortens_each_first_layer_weight_and_spares_the_thresholds():
    network, penalties = penalised(lasso=0.5)
    penalties.shrink(1)
    assert network.layers[0][0] == pytest.approx(np.array([[2.5, 0, 0, 0.1], [-3.5, 0, 0, -0.1]]))
    assert (network.layers[1] == 1).all()


def test_the_group_lasso_switches_a_weak_attribute_off_and_only_shortens_a_strong_one():
    network, penalties = penalised(sparsity=0.5)
    penalties.shrink(1)
    kept = 1 - 0.5 / np.linalg.norm([3, 0.5, 4])
    assert network.layers[0][0] == pytest.approx(np.multiply(FIRST_LAYER, [kept, kept, 0, 1]))


def test_a_values_prior_weakens_as_its_error_falls():
    network, penalties = penalised(prior=10)
    at_first = penalties.added_to(np.zeros_like(network.weights))
    for _ in range(50):
        penalties.follow_noise(np.float32([[0.01]]))
    assert at_first[0, 0] == pytest.approx(3)  # the prior, over ten cases, times the weight
    assert penalties.added_to(np.zeros_like(network.weights)) == pytest.approx(0.01 * at_first, rel=1e-3)


def test_only_the_bins_weights_get_the_bins_rate():
    network, penalties = penalised(rate=2, bin_rate=0.25)
    first, last = network.shape.split(penalties.rate_factors)
    assert first[0].tolist() == [[2, 0.5, 2, 2]] * 2 and (last == 2).all()
