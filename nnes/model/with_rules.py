"""Join what a human expert wrote to what was learned from the cases, or to nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from nnes.arrays import Array
from nnes.model.background.distribution import Background
from nnes.model.columns import Attribute
from nnes.model.inputs import Encoding
from nnes.model.model import Model
from nnes.model.network import Network, Shape
from nnes.model.outputs import spans
from nnes.model.rounding import centre_and_scale
from nnes.model.rules.circuit import formula_values
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.written import Written
from nnes.model.targets import Target

NEVER = -1e4  # the threshold of the output for a class with no cases
FAR_OUT = 3  # a formula's value is cut back if it lies this many times the central range beyond that range
CENTRAL = (0.05, 0.95)

AnyModel = TypeVar("AnyModel", bound=Model)


def with_rules(
    model: AnyModel,
    written: Written,
    declared: Sequence[Attribute] = (),
    classes: Mapping[str, Sequence[str]] | None = None,
) -> AnyModel:
    """The model with these rules in place of any that it had, or a RuleError.

    `declared` are facts that are in no table, and `classes` lists those that are declared for each target. The ones
    that the model lacks are added after its own.
    """
    without_cases = dict(model.written.without_cases)
    for place, target in enumerate(model.targets):
        wanted = (classes or {}).get(target.name, ())
        if new := tuple(label for label in wanted if target.finder.find(label) is None):
            without_cases[target.name] = (*without_cases.get(target.name, ()), *new)
            model = _with_classes(model, place, new)
    names = {each.name for each in model.features}
    model = _with_facts(model, [replace(each, origin="declared") for each in declared if each.name not in names])
    written = replace(written, without_cases=without_cases if model.has_network else {})
    Rulebook(written, model.features, model.targets, model.record.ignored)
    return replace(model, written=written)


def rules_alone(
    kind: type[AnyModel], written: Written, declared: Sequence[Attribute], targets: Sequence[Target], **fields: Any
) -> AnyModel:
    """An expert with no cases. `fields` are its others, such as `name` and `wording`."""
    attributes = tuple(replace(each, origin="declared") for each in declared)
    shape = Shape(0, (), sum(target.width for target in targets))
    network = Network(shape, np.zeros((1, shape.size), np.float32))
    empty = kind(Encoding(attributes, (), ()), network, tuple(targets), Background.empty(attributes), **fields)
    return with_rules(empty, written)


def formula_columns(book: Rulebook, facts: Array) -> dict[str, Array]:
    """The formulas as attributes to learn from: finite numbers (cases,), from the cases' facts (attributes, cases).

    Far-off and infinite values are cut back (winsorised), and undefined ones become the typical value. A formula that
    no case gives a value is left out.
    """
    columns = {}
    for name, values in formula_values(book, facts).items():
        if len(finite := values[abs(values) < np.finfo(np.float32).max ** 0.5]):
            low, high = np.quantile(finite, CENTRAL)
            reach = FAR_OUT * (high - low) or np.inf
            values = values.clip(max(finite.min(), low - reach), min(finite.max(), high + reach))
            columns[name] = np.where(np.isnan(values), centre_and_scale(values[~np.isnan(values)])[0], values)
    return columns


def _with_facts(model: AnyModel, added: Sequence[Attribute]) -> AnyModel:
    if not added:
        return model
    attributes, arrays = (*model.features, *added), dict(model.background.arrays)
    arrays |= {name: np.pad(arrays[name], (0, len(added))) for name in ("sizes", "steps")}
    encoding = replace(model.encoding, attributes=attributes)
    return replace(model, encoding=encoding, background=Background(attributes, arrays))


def _with_classes(model: AnyModel, place: int, labels: tuple[str, ...]) -> AnyModel:
    """The network gains an output for each new class, which it never favours."""
    target, shape, layers = model.targets[place], model.network.shape, [each[0] for each in model.network.layers]
    end, last = spans(model.targets)[place].stop, len(shape.hidden)
    for index in range(last, len(layers)):  # the output layer, and any shortcut
        layers[index] = np.insert(layers[index], [end] * len(labels), 0, axis=0)
    layers[last][end : end + len(labels), -1] = NEVER
    weights = np.concatenate([layer.ravel() for layer in layers])[None]
    class_weights = target.class_weights and (*target.class_weights, *[min(target.class_weights)] * len(labels))
    targets = list(model.targets)
    targets[place] = replace(target, labels=(*target.labels, *labels), class_weights=class_weights)
    network = Network(replace(shape, outputs=shape.outputs + len(labels)), weights)
    return replace(model, network=network, targets=tuple(targets))
