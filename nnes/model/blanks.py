"""A learned blank is one of an attribute's values, but it may leave a value less certain than a filled cell does."""

from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model.columns import Attribute
from nnes.model.conditions import blank_of
from nnes.model.outputs import spans
from nnes.model.targets import Target


def blank_variance(features: Sequence[Attribute], targets: Sequence[Target], facts: Array) -> Array:
    """(outputs, cases): what the blanks among facts (features, cases) add to the variance of the beliefs.

    Of several blanks the largest counts, since each was measured on cases that had their share of the others.
    """
    variance = np.zeros((sum(target.width for target in targets), facts.shape[1]), np.float32)
    for target, span in zip(targets, spans(targets), strict=True):
        for index, deviation in target.blank_deviations:
            is_blank = facts[index] == blank_of(features[index])
            np.maximum(variance[span], (deviation / target.scale) ** 2, out=variance[span], where=is_blank)
    return variance
