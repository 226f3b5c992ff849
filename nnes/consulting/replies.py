"""The likely replies to a question."""

import numpy as np

from nnes.arrays import Array
from nnes.explaining.thresholds import rounded
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition
from nnes.model.model import Model

REPLIES = 5  # along a number
MOST_REPLIES = 10  # of a category: the likeliest


def replies_to(expert: Model, index: int, facts: Array) -> list[tuple[Condition, float]]:
    """Typical values of one of a case's facts (attributes, 1), each with the chance of a reply nearest to it."""
    attribute, background, others = expert.attributes[index], expert.background, facts.copy()
    others[index] = np.nan
    row = background.draw(others, 512)[index, 0]
    row = row[~np.isnan(row)]  # none are drawn of a fact that the network does not read
    if attribute.is_number and (filled := row != BLANK).any():
        marks = rounded(expert, index, np.quantile(row[filled], (np.arange(REPLIES) + 0.5) / REPLIES))
        row[filled] = marks[abs(row[filled] - marks[:, None]).argmin(axis=0)]
    replies, counts = np.unique(row, return_counts=True)
    likeliest = np.sort(np.argsort(-counts, kind="stable")[:MOST_REPLIES])
    return [(Condition(index, attribute, "=", replies[each]), counts[each] / len(row)) for each in likeliest]
