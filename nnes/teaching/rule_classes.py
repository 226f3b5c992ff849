"""Keep a class for the rules alone, while the reason for each of its cases is a fact that the network cannot read.

Taught one shut-down for a smell of gas, a network would blame that case's other readings, and shut down sound pumps.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.learning.expertise.stored import known_facts
from nnes.model.columns import UNKNOWN
from nnes.model.outputs import spans
from nnes.model.rules.circuit import TRUE, Circuit
from nnes.model.rules.conclusions import Class
from nnes.model.with_rules import NEVER


def with_classes_left_to_rules(old: Expert, new: Expert) -> Expert:
    """`new`, whose network still never gives such a class, if that of `old` never did."""
    if not (old.has_network and new.written.rules and (unlearned := set(_never_given(old)))):
        return new
    facts = known_facts(new)
    visible = np.where([[each.origin == "declared"] for each in new.features], UNKNOWN, facts)
    explained = _concluded(new, facts) & ~_concluded(new, visible)
    network = replace(new.network, weights=new.network.weights.copy())
    for target, span, truth, own in zip(new.targets, spans(new.targets), new.solved.truth, explained, strict=True):
        for code, label in enumerate(target.labels):
            if (target.name, label) in unlearned and own[truth == code].all():
                network.layers[len(network.shape.hidden)][:, span.start + code, -1] = NEVER
    return replace(new, network=network)


def _never_given(expert: Expert) -> Iterator[tuple[str, str]]:
    """The target and label of each class whose output is switched off."""
    thresholds = expert.network.layers[len(expert.network.shape.hidden)][0, :, -1]
    for target, span in zip(expert.targets, spans(expert.targets), strict=True):
        labels = enumerate(target.labels)
        yield from ((target.name, label) for code, label in labels if thresholds[span.start + code] < NEVER / 2)


def _concluded(expert: Expert, facts: Array) -> Array:
    """(targets, cases): whether a certain rule gives each stored case its own class, from these facts."""
    circuit, truth = Circuit(expert.rulebook), expert.solved.truth
    concluded = np.zeros(truth.shape, bool)
    for cases, found in circuit.evaluations(facts):
        for row, target in enumerate(circuit.book.targets):
            for rule in circuit.book.about(target):
                if rule.is_certain and isinstance(said := rule.conclusion, Class) and not said.excluded:
                    fired = found.truth[circuit.rows[rule.condition]] == TRUE
                    concluded[row, cases] |= fired & (truth[row, cases] == said.code)
    return concluded
