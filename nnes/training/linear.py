"""The linear model that every expert is measured against: least squares for values, logistic regression for classes."""

import numpy as np

from nnes.arrays import Array, spaced
from nnes.model.inputs import Encoding, one_hot
from nnes.model.network import Network, Shape
from nnes.training.dataset import Dataset, Splits, Trained
from nnes.training.descent import Descent, scheduled
from nnes.training.examples import Examples, chunks, numbers_of, standard_ramp
from nnes.training.monotone import MonotoneWeights, steps_between_labels

MOST_CASES = 50_000  # more would hardly change a linear fit
MOST_SOLVED = 1200  # inputs; with more, gradient descent is cheaper than solving the equations


def train_linear(dataset: Dataset, splits: Splits) -> Trained:
    samples = enumerate(map(numbers_of, dataset.attributes, dataset.facts))
    ramps = tuple(standard_ramp(index, numbers) for index, numbers in samples if len(numbers))
    ramps += tuple(steps_between_labels(dataset))
    examples = Examples(dataset, Encoding(dataset.attributes, ramps, one_hot(dataset.attributes)))
    seen = np.vstack([splits.train, np.ones(len(dataset), bool)])  # the last member trains on all the cases
    shape = Shape(examples.encoding.size, (), examples.outputs)
    network = Network(shape, np.zeros((len(seen), shape.size), np.float32))
    if dataset.monotone or not fit_least_squares(network, examples, seen):
        _descend(network, examples, seen, MonotoneWeights(network, dataset, examples.encoding))
    held_out = examples.held_out(Network(shape, network.weights[:-1]), splits)
    final = examples.uncentred(Network(shape, network.weights[-1:]))
    return Trained(examples.encoding, examples.targets, final, held_out)


def fit_least_squares(network: Network, examples: Examples, seen: Array) -> bool:
    """Fit each member to its cases in `seen` (members, cases). False where least squares does not apply.

    The ridge penalty grows with the inputs per case: it is negligible on a long table, and keeps a wide one solvable.
    """
    size = network.shape.inputs + 1
    if network.shape.hidden or examples.cost.classes or size > MOST_SOLVED:
        return False
    products = np.zeros((len(seen), size, size + examples.outputs))
    for chunk in chunks(spaced(len(examples), MOST_CASES)):
        both = np.vstack(examples.take(chunk), dtype=float)
        for member, cases in enumerate(seen[:, chunk]):
            own = both[:, cases]
            products[member] += own[:size] @ own.T
    ridge = (1e-3 + 5 * (size / len(examples)) ** 2) * np.eye(size)
    network.layers[0][:] = np.linalg.solve(products[..., :size] + ridge, products[..., size:]).mT
    return True


def _descend(network: Network, examples: Examples, seen: Array, monotone: MonotoneWeights) -> None:
    descent = Descent(network, examples, seen, 256, np.random.default_rng(0))
    steps = int(np.clip(len(examples) / 20, 60, 500))
    for step in range(steps):
        gradient = descent.next_gradient()
        gradient += network.weights / len(examples)  # a standard normal prior on each weight
        descent.adam.step(gradient, scheduled(0.3, step / steps))
        monotone.project()
