"""Intervals for cases with a learned blank, from the held-out errors of the cases that have that blank."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from nnes.arrays import Array
from nnes.learning.intervals import conformal, with_intervals
from nnes.model.blanks import blank_variance
from nnes.model.conditions import blank_of
from nnes.model.inputs import Encoding
from nnes.model.outputs import COVERAGE, SIGMAS, Verdicts
from nnes.model.rounding import significant

FEWEST_COMPLETE = 30  # cases, to calibrate on them alone


def allowing_for_blanks(held_out: Verdicts, truth: Array, encoding: Encoding, facts: Array, tested: Array) -> Verdicts:
    """Held-out verdicts whose intervals hold both with and without each blank (Mondrian conformal prediction).

    `facts` (features, cases) are all the cases', and `tested` are the indices of the held-out ones.
    """
    features, target, values = encoding.attributes, held_out.target, held_out.values
    read = [index for index in np.flatnonzero(encoding.used).tolist() if features[index].blank]
    if not target.is_number or not read:
        return held_out
    blanks = {index: facts[index, tested] == blank_of(features[index]) for index in read}
    complete = ~np.any(list(blanks.values()), axis=0)
    if np.count_nonzero(complete) >= max(FEWEST_COMPLETE, len(complete) / 2):
        target = with_intervals(target, values[complete], truth[complete])
    errors, (below, above) = truth - values, target.reach(values)
    # The deviation that each case needs to be inside its interval. As variances do, it adds to the reach in squares.
    needed = np.sqrt((errors**2 - np.where(errors < 0, below, above) ** 2).clip(0)) / SIGMAS
    deviations = {index: _enough(needed[cases]) for index, cases in blanks.items() if cases.any()}
    kept = tuple((index, significant(deviation, 3)) for index, deviation in deviations.items() if deviation)
    target = replace(target, blank_deviations=kept)
    return Verdicts(target, held_out.beliefs, blank_variance(features, [target], facts)[:, tested])


def _enough(needed: Array) -> float:
    """For 90% of new cases. Under nine cases, even the largest holds less often, so it grows as a normal tail would."""
    held = min(COVERAGE, len(needed) / (len(needed) + 1))
    return conformal(needed, held) * SIGMAS / NormalDist().inv_cdf((1 + held) / 2)
