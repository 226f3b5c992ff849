"""Set the limits of novelty detection by cross-validation, so that few ordinary cases pass them."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from nnes.arrays import Array
from nnes.model.background.novelty import Misfit, fact_counts
from nnes.model.rounding import significant

FALSE_ALARMS = 0.065  # the share of held-out cases that pass a limit
LEAST_LIMIT = 5.0  # a smaller misfit is never doubted, even where all cases fit well
FEWEST_FOR_LIMITS = 30  # individuals
FOLDS = 5
ENOUGH_CASES = 600  # no more folds are held out once this many cases have been


def novelty_limits(
    misfit_from: Callable[[Array], Misfit], facts: Array, read: Array, individuals: Array, rng: Generator
) -> Array:
    """A limit for each of the `fact_counts`. `misfit_from` fits a mixture to the cases with the given indices."""
    distinct, whose = np.unique(individuals, return_inverse=True)
    folds = rng.permutation(len(distinct))[whose] % FOLDS
    misfits = []
    for fold in range(FOLDS):
        misfit = misfit_from(np.flatnonzero(folds != fold))
        misfits.append(_with_random_facts(misfit, facts[:, folds == fold], read, rng))
        if np.count_nonzero(folds <= fold) >= ENOUGH_CASES:
            break
    limits = np.quantile(np.hstack(misfits), 1 - FALSE_ALARMS, axis=1).clip(LEAST_LIMIT)
    return np.array([significant(limit, 3) for limit in limits])


def _with_random_facts(misfit: Misfit, facts: Array, read: Array, rng: Generator) -> Array:
    """(fact counts, cases): each case's least misfit, when only so many of its facts are known."""
    ranks = np.zeros(facts.shape, int)
    ranks[read] = rng.random((len(read), facts.shape[1])).argsort(axis=0)
    return np.array([misfit.least(np.where(ranks < count, facts, np.nan)) for count in fact_counts(len(read))])
