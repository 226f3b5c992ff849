"""What counted within a compound column: which words, items, or parts of a date."""

import numpy as np

from nnes.arrays import Array
from nnes.model.inference import Inference
from nnes.model.kinds.compound import Compound

STEP = 0.05  # of a feature's range, on each side, over which its slope is measured


def details(answer: Inference, pushes: Array, output: int, scale: float) -> dict[str, dict[str, float]]:
    """By column, strongest first. `pushes` (features,) are on one of the network's outputs, which `scale` converts."""
    layout, known, found = answer.expert.layout, answer.known, {}
    for column in layout.compounds:
        if column.name in known:
            rows = layout.rows(column)
            cell = column.restated(answer.cells.get(column.name), answer.facts[rows, 0]) or ""
            shares = column.details(cell, scale * pushes[rows], scale * _slopes(answer, column, output))
            found[column.name] = dict(sorted(shares.items(), key=lambda pair: -abs(pair[1])))
    return found


def _slopes(answer: Inference, column: Compound, output: int) -> Array:
    """(the column's features,): central differences. They are 0 for a category, a blank, or what is unknown."""
    rows = np.array(answer.expert.layout.rows(column))
    steps = STEP * np.array([each.high - each.low for each in column.features])
    places, slopes = np.flatnonzero((steps > 0) & np.isfinite(answer.facts[rows, 0])), np.zeros(len(rows))
    if len(places):
        facts = answer.facts.repeat(2 * len(places), axis=1)
        facts[np.tile(rows[places], 2), range(facts.shape[1])] += np.r_[steps[places], -steps[places]]
        above, below = answer.expert.reason(facts)[0][output].reshape(2, -1)
        slopes[places] = (above - below) / (2 * steps[places])
    return slopes
