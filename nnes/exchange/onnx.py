"""An expert as one ONNX graph, from raw values to labels, probabilities and values.

As in the network itself, cases run along the last axis, so that every operator works on long rows. ONNX has no cheap
way to raise an error or to average over an unknown fact, so a case that lacks one is left unanswered: NaN, or no label.
"""

import json
import os
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from nnes.arrays import Array
from nnes.errors import KnowledgeError, listing
from nnes.exchange.onnx_graph import CASES, DOUBLE, FIRST_AXIS, FLOAT, ML, STRING, Graph, Tensor
from nnes.exchange.onnx_rules import RuleGraph
from nnes.exchange.onnx_series import SeriesGraph
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.files import writing
from nnes.forecaster import Forecaster
from nnes.model.columns import BLANK, LARGEST, Attribute, is_withheld
from nnes.model.conditions import blank_of
from nnes.model.conjunctions import ConjunctionTests
from nnes.model.inputs import Encoding, Ramp
from nnes.model.kinds.compound import Compound, Feature
from nnes.model.network import Network
from nnes.model.outputs import SIGMAS, spans
from nnes.model.targets import Target

if TYPE_CHECKING:
    from onnx import ModelProto

HALF, ONE, CAP = (np.array(number, np.float32) for number in (0.5, 1, 30))

ACTIVATIONS: dict[str, Callable[[Graph, Tensor], Tensor]] = {
    "relu": lambda node, x: node("Relu", x),
    "sigmoid": lambda node, x: node("Sigmoid", x),
    "bipolar": lambda node, x: node("Tanh", node("Mul", x, HALF)),
    "softsign": lambda node, x: node("Softsign", x),
    "saturating": lambda node, x: node("Sub", ONE, ACTIVATIONS["exponential"](node, node("Neg", x))),
    "exponential": lambda node, x: node("Exp", node("Min", x, CAP)),
    "identity": lambda node, x: x,
}

Block = tuple[Tensor, Array]  # some of a layer's inputs (rows, cases), and the gain (rows,) that each is still owed


def write_onnx(expert: Expert, path: str | os.PathLike[str], overwrite: bool = False) -> None:
    with writing(path, overwrite) as draft:
        draft.write_bytes(to_onnx(expert).SerializeToString())


def to_onnx(expert: Expert) -> "ModelProto":
    """The model has an input (cases,) for each attribute, by its name: text for a category, doubles for a number."""
    _refuse_compounds(expert)
    plain = (each for each in expert.attributes if not isinstance(each, Compound))
    node = Graph((each.name, DOUBLE if each.is_number else STRING) for each in plain)
    expert = without_cases(expert)  # an unread attribute keeps its input, which leads nowhere
    facts = _Facts(node, expert.encoding)
    rules = RuleGraph(node, expert, facts.codes) if expert.written else None
    facts.formulas = rules.formula_inputs() if rules else {}
    series = SeriesGraph(node, expert, facts.number) if isinstance(expert, Forecaster) else None
    facts.formulas |= series.relative_facts() if series else {}
    outputs = _forward(node, expert.network, facts.inputs())
    if series:
        _give_value(node, expert.targets[0], series.outputs(outputs), facts.void(), series.widths())
        return node.model(_metadata(expert))
    check = rules or facts.void()
    for target, span in zip(expert.targets, spans(expert.targets), strict=True):
        own = _rows(node, outputs, range(span.start, span.stop), expert.network.shape.outputs)
        if target.is_number:
            _give_value(node, target, own, check, spread=facts.squared_spread(target))
        else:
            _give_class(node, target, own, check)
    return node.model(_metadata(expert))


def _refuse_compounds(expert: Expert) -> None:
    """One that neither the network nor a rule reads is simply no input."""
    read = [each for each in expert.layout.compounds if expert.needed[expert.layout.rows(each)].any()]
    if read:
        names = listing(f"{each.name} (a {each.TAG})" for each in read)
        raise KnowledgeError(
            f"ONNX cannot carry {names}. Export it as YAML, or learn it again with `ignore={read[0].name!r}`"
            f"{' and the others likewise' * (len(read) > 1)}."
        )


class _Facts:
    """The way from the graph's raw values to the network's inputs."""

    def __init__(self, node: Graph, encoding: Encoding) -> None:
        self.node, self.encoding = node, encoding
        self.codes = {each.name: self._code(each) for each in _categories(encoding)}
        self.formulas: dict[str, Tensor] = {}  # the features that are computed, and so are no inputs
        self.totals: list[Tensor] = []  # (cases,) each; finite where the facts are

    def inputs(self) -> list[Block]:
        ramps, flags, tests = self.encoding.ramps, self.encoding.flags, self.encoding.tests
        blocks = ([self._ramps(ramps)] if ramps else []) + ([self._flags()] if flags else [])
        return blocks + ([self._conjunctions(tests)] if tests else [])

    def void(self) -> Tensor:
        """(cases,): NaN where a fact is unusable, else 0. Runtimes may lose a NaN in a layer, so this goes around."""
        total = reduce(lambda left, right: self.node("Add", left, right), self.totals)
        return self.node("Sub", total, total)

    def squared_spread(self, target: Target) -> Tensor:
        """(cases,): what the widest of a case's blanks adds to the square of its reach. Empty if no blank does."""
        node, squares = self.node, []
        for index, deviation in target.blank_deviations:
            attribute = self.encoding.attributes[index]
            is_blank = node("Equal", self._flagged(attribute), _floats(blank_of(attribute) if attribute.labels else 1))
            squares.append(node("Where", is_blank, _doubles((SIGMAS * deviation) ** 2), _doubles(0)))
        return node("Max", *squares) if squares else ""

    def _ramps(self, ramps: Sequence[Ramp]) -> Block:
        node, (_, origin, gain, low, high) = self.node, np.array(ramps).T[..., None]
        numbers = self._stack([ramp.attribute for ramp in ramps], self.number, np.float64)
        # The origin comes off in doubles, or a timestamp would lose its last digits. The weights take over the gain.
        shifted = node("Cast", node("Sub", numbers, origin), to=FLOAT)
        return node("Min", node("Max", shifted, _floats(low / gain)), _floats(high / gain)), gain[:, 0]

    def _flags(self) -> Block:
        node, flags = self.node, self.encoding.flags
        codes = self._stack([flag.attribute for flag in flags], self._flagged, np.float32)
        wanted = _floats([[1 if flag.code == BLANK else flag.code] for flag in flags])
        return node("Cast", node("Equal", codes, wanted), to=FLOAT), np.ones(len(flags))

    def _conjunctions(self, tests: ConjunctionTests) -> Block:
        node, facts = self.node, self._stack(tests.sources.tolist(), self._tested, np.float64)
        inside = node("And", node("GreaterOrEqual", facts, tests.low), node("LessOrEqual", facts, tests.high))
        passed = node("Cast", node("Xor", inside, tests.negated), to=FLOAT)
        return node("Min", *(node("Gather", passed, part) for part in tests.parts)), np.ones(tests.parts.shape[1])

    def _stack(self, sources: list[int], read: Callable[[Attribute], Tensor], dtype: type) -> Tensor:
        """(sources, cases). Each attribute is read once, however many inputs it feeds."""
        node, (distinct, positions) = self.node, np.unique(sources, return_inverse=True)
        rows = [node("Unsqueeze", read(self.encoding.attributes[index]), FIRST_AXIS) for index in distinct]
        stack = node("Concat", *rows, axis=0)
        self.totals.append(node("Cast", node("MatMul", np.ones(len(rows), dtype), stack), to=FLOAT))  # a quick sum
        return _rows(node, stack, positions.tolist(), len(rows))

    def number(self, attribute: Attribute) -> Tensor:
        node, name = self.node, self.formulas.get(attribute.name, attribute.name)
        if attribute.labels:
            return node("Cast", self.codes[name], to=DOUBLE)
        return node("Where", node("IsNaN", name), np.array(attribute.typical), name) if attribute.blank else name

    def _tested(self, attribute: Attribute) -> Tensor:
        """A fact as conditions test it: a blank number is beyond every range."""
        node, name = self.node, attribute.name
        if attribute.is_number and attribute.blank:
            return node("Where", node("IsNaN", name), np.array(2 * LARGEST), name)
        return self.number(attribute)

    def _flagged(self, attribute: Attribute) -> Tensor:
        """A category's code, or 1 for a blank number."""
        return self.codes.get(attribute.name) or self.node("Cast", self.node("IsNaN", attribute.name), to=FLOAT)

    def _code(self, attribute: Attribute) -> Tensor:
        name, labels = attribute.name, attribute.labels
        codes = [float(code) for code in range(len(labels))]
        return self.node(
            "LabelEncoder", name, domain=ML, keys_strings=labels, values_floats=codes, default_float=np.nan
        )


def _forward(node: Graph, network: Network, inputs: list[Block]) -> Tensor:
    """The outputs (outputs, cases)."""
    shape, layers, feed = network.shape, [layer[0] for layer in network.layers], inputs
    for layer in layers[: len(shape.hidden)]:
        feed = [(ACTIVATIONS[shape.activation](node, _layer(node, layer, feed)), np.ones(len(layer)))]
    last = layers[len(shape.hidden)]
    if shape.shortcut:  # which is the last layer reading the inputs as well
        shortcut = layers[-1]
        last, feed = np.hstack([last[:, :-1], shortcut[:, :-1], last[:, -1:] + shortcut[:, -1:]]), feed + inputs
    return ACTIVATIONS[shape.output_activation](node, _layer(node, last, feed))


def _layer(node: Graph, weights: Array, feed: list[Block]) -> Tensor:
    """One product for each block, summed onto the thresholds, which spares joining the blocks."""
    total, start = node("Identity", _floats(weights[:, -1:])), 0
    for block, gain in feed:
        total = node("Gemm", _floats(weights[:, start : start + len(gain)] * gain), block, total)
        start += len(gain)
    return total


def _give_class(node: Graph, target: Target, outputs: Tensor, check: RuleGraph | Tensor) -> None:
    """`check` is the rules, or else what `_Facts.void` gives."""
    # Spelt out, because the Softmax operator works a case at a time, which is slow for a few classes.
    scores = node("Mul", outputs, _floats(target.sharpness))
    odds = node("Exp", node("Sub", scores, node("ReduceMax", scores, FIRST_AXIS)))
    odds, void = check.classes(target.name, odds) if isinstance(check, RuleGraph) else (odds, check)
    beliefs = node("Div", odds, node("Add", node("ReduceSum", odds, FIRST_AXIS), void))
    weighed = node("Mul", odds, _floats(target.class_weights)[:, None]) if target.class_weights else odds
    codes = node("Where", node("IsNaN", void), np.array(target.width), node("ArgMax", weighed, axis=0, keepdims=0))
    node.give(node("Gather", np.array([*target.labels, ""], object), codes, name=f"{target.name}_predicted"), STRING)
    node.give(node("Transpose", beliefs, name=f"{target.name}_probabilities"), FLOAT, (CASES, target.width))


def _give_value(
    node: Graph, target: Target, outputs: Tensor, check: RuleGraph | Tensor, widths: Tensor = "", spread: Tensor = ""
) -> None:
    *limits, void = check.bounds(target.name) if isinstance(check, RuleGraph) else (check,)

    def ruled(value: Tensor) -> Tensor:
        return node("Min", node("Max", value, limits[0]), limits[1]) if limits else value

    belief = node("Cast", node("Squeeze", outputs, FIRST_AXIS), to=DOUBLE)
    scaled = node("Add", node("Mul", belief, _doubles(target.scale)), _doubles(target.centre))
    value, unanswered = _bounded(node, target, scaled), node("Cast", void, to=DOUBLE)
    value = _bounded(node, target, ruled(value)) if limits else value
    below, above = (node("Mul", side, widths) if widths else side for side in _reach(node, target, value))
    if spread:
        below, above = (node("Sqrt", node("Add", node("Mul", side, side), spread)) for side in (below, above))
    low, high = (_bounded(node, target, end) for end in (node("Sub", value, below), node("Add", value, above)))
    for ending, figure in {"predicted": value, "low": low, "high": high}.items():
        node.give(node("Add", ruled(figure), unanswered, name=f"{target.name}_{ending}"), DOUBLE)


def _reach(node: Graph, target: Target, value: Tensor) -> list[Tensor | Array]:
    """As `Target.reach`. ONNX cannot interpolate, so each stretch between two bands adds its own slope's share."""
    if not target.bands:
        return [_doubles(target.margin)] * 2
    knots, *sides = target.band_array
    gaps = np.diff(knots)
    along = node("Min", node("Max", node("Sub", value, knots[:-1, None]), _doubles(0)), gaps[:, None])
    return [node("Add", node("MatMul", np.diff(side) / gaps, along), _doubles(side[0])) for side in sides]


def _bounded(node: Graph, target: Target, value: Tensor) -> Tensor:
    for operator, bound in [("Max", target.floor), ("Min", target.ceiling)]:
        if bound is not None:
            value = node(operator, value, _doubles(bound))
    return value


def _rows(node: Graph, tensor: Tensor, wanted: Sequence[int], count: int) -> Tensor:
    """Some of a tensor's `count` rows."""
    return tensor if list(wanted) == list(range(count)) else node("Gather", tensor, np.array(wanted))


def _categories(encoding: Encoding) -> list[Attribute]:
    return [
        each for each in encoding.attributes if each.labels and not is_withheld(each) and not isinstance(each, Feature)
    ]


def _floats(numbers: object) -> Array:
    return np.asarray(numbers, np.float32)


def _doubles(numbers: object) -> Array:
    return np.asarray(numbers, np.float64)


def _metadata(expert: Expert) -> dict[str, str]:
    """What a caller needs, and cannot see in the inputs and outputs."""
    return {
        "expert": expert.name,
        "version": str(expert.version or ""),
        "classes": json.dumps({each.name: each.labels for each in expert.targets if each.labels}),
        "values": json.dumps({each.name: each.labels for each in _categories(expert.encoding)}),
    }
