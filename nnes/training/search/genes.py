"""The genes that say how BP trains a genome's network. The GA works on their logarithms."""

from typing import NamedTuple

import numpy as np


class Genes(NamedTuple):
    prior: float  # an L2 penalty, divided by the number of cases; for values, also multiplied by the squared error
    decay: float = 0.02  # weight decay, whatever the number of cases
    sparsity: float = 0.05  # a group lasso penalty, which switches whole attributes off
    lasso: float = 0.005  # an L1 penalty on the first layer, so that a neuron reads few inputs, as a tree's branch does
    rate: float = 1.0  # multiplies the learning rate
    bin_prior: float = 1.0  # multiplies the L2 penalty on the bins' weights
    bin_rate: float = 1.0  # multiplies their learning rate; a low one gives smoother curves


LOWEST = np.log(Genes(prior=0.02, decay=0.02, sparsity=0.02, lasso=0.005, rate=0.4, bin_prior=0.5, bin_rate=0.15))
HIGHEST = np.log(Genes(prior=100, decay=3, sparsity=5, lasso=0.2, rate=3, bin_prior=50, bin_rate=1.5))
