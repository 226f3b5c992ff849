"""The solved cases that contradict a certain rule."""

import numpy as np

from nnes.arrays import Array
from nnes.model.rules.circuit import TRUE, Circuit, Evaluation
from nnes.model.rules.conclusions import Bound, Class, Rule
from nnes.model.rules.rulings import limit_of, obeys


def breaches(circuit: Circuit, facts: Array, truth: Array) -> dict[Rule, Array]:
    """For each rule that some cases break, their indices. `truth` is (targets, cases)."""
    parts: dict[Rule, list[Array]] = {}
    for cases, found in circuit.evaluations(facts):
        for target, solved in zip(circuit.book.targets, truth[:, cases], strict=True):
            for rule in (each for each in circuit.book.about(target) if each.is_certain):
                fired = found.truth[circuit.rows[rule.condition]] == TRUE
                if len(broken := np.flatnonzero(fired & ~np.isnan(solved) & _contradicts(rule, found, solved))):
                    parts.setdefault(rule, []).append(cases.start + broken)
    return {rule: np.concatenate(parts[rule]) for rule in circuit.book.rules if rule in parts}


def _contradicts(rule: Rule, found: Evaluation, solved: Array) -> Array:
    if isinstance(said := rule.conclusion, Class):
        return (solved == said.code) == said.excluded
    assert isinstance(said, Bound)
    limit = limit_of(said, found)
    return ~np.isnan(limit) & ~obeys(said, solved, limit)
