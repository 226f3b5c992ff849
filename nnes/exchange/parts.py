"""An expert taken apart and put together again. Whatever is stored or imported must pass these checks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.exchange.plain import FormatError, plain, require, typed
from nnes.expert import Expert
from nnes.model.background import Background
from nnes.model.columns import BLANK, Attribute, Column, Target
from nnes.model.inputs import Encoding, Flag, Ramp
from nnes.model.network import ACTIVATIONS, Network, Shape
from nnes.model.record import Record
from nnes.model.wording import Wording

PROBES = 8
TOLERANCE = 1e-3  # wide enough for another machine's float32 sums


@dataclass(frozen=True, eq=False)
class Probes:
    """Made-up cases, and what the expert believed about them when it was stored."""

    facts: Array  # (attributes, cases)
    beliefs: Array  # (outputs, cases)


@dataclass(frozen=True, eq=False)
class Parts:
    """All of an expert but its name, its version and its cases."""

    about: str
    attributes: tuple[Attribute, ...]
    targets: tuple[Target, ...]
    wording: Mapping[str, Wording]
    record: Record
    ramps: tuple[Ramp, ...]
    flags: tuple[Flag, ...]
    network: Shape
    weights: Array  # (members, network.size)
    background: Mapping[str, Array]
    probes: Probes


def take_apart(expert: Expert) -> dict[str, Any]:
    """An expert as plain data, which `assemble` is sure to accept."""
    facts = _made_up_facts(expert.attributes)
    parts = Parts(
        expert.about,
        expert.attributes,
        expert.targets,
        expert.wording,
        expert.record,
        expert.encoding.ramps,
        expert.encoding.flags,
        expert.network.shape,
        expert.network.weights,
        expert.background.arrays,
        Probes(facts, expert.believe(facts)),
    )
    return plain(_checked(plain(parts)))


def assemble(data: Any, replay: bool = False) -> Expert:
    """Plain data as an expert, or a FormatError. `replay` also has it answer the made-up cases again."""
    parts = _checked(data)
    try:
        background = Background(parts.attributes, parts.background)
    except ValueError as error:
        raise FormatError(f"background is not usable ({error})") from None
    encoding, network = Encoding(parts.attributes, parts.ramps, parts.flags), Network(parts.network, parts.weights)
    expert = Expert(encoding, network, parts.targets, background, parts.record, parts.wording, parts.about)
    if replay:
        with np.errstate(all="ignore"):
            same = np.allclose(expert.believe(parts.probes.facts), parts.probes.beliefs, TOLERANCE, TOLERANCE)
        require(same, "it no longer gives its known answers")
    return expert


def _made_up_facts(attributes: Sequence[Attribute]) -> Array:
    """(attributes, PROBES), drawn from nothing but each attribute's labels or range."""
    shares = np.random.default_rng(0).random((len(attributes), PROBES))
    return np.array(
        [
            np.floor(share * len(each.labels)) if each.labels else each.low + share * (each.high - each.low)
            for each, share in zip(attributes, shares, strict=True)
        ]
    )


def _checked(data: Any) -> Parts:
    parts: Parts = typed(Parts, data)
    for check in (_check_columns, _check_inputs, _check_network, _check_probes, _check_record):
        check(parts)
    return parts


def _check_columns(parts: Parts) -> None:
    columns: list[Column] = [*parts.attributes, *parts.targets]
    require(parts.attributes and parts.targets, "it needs at least one attribute and one target")
    require(len({column.name for column in columns}) == len(columns), "two columns have the same name")
    for column in columns:
        require(len(set(column.labels)) == len(column.labels), f"{column.name} has a label twice")
        require(all(map(math.isfinite, _floats(column))), f"{column.name} has a number that is not finite")
        require(column.low <= column.high, f"the range of {column.name} ends before it begins")
        require(column.decimal in (".", ","), f"the decimal mark of {column.name} must be a point or a comma")
    for target in parts.targets:
        positive = min(target.scale, target.sharpness, *target.stakes) > 0 and target.margin >= 0
        require(positive, f"the scale, sharpness, margin and stakes of {target.name} must be positive")
        require(len(target.stakes) in (0, len(target.labels)), f"{target.name} needs one stake for each class")
    for name, words in parts.wording.items():
        require(0 < words.cost < math.inf, f"the cost of {name} must be positive")


def _floats(column: Column) -> Iterator[float]:
    for value in vars(column).values():
        yield from (each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, float))


def _check_inputs(parts: Parts) -> None:
    attributes = dict(enumerate(parts.attributes))
    for index, ramp in enumerate(parts.ramps):
        require(ramp.attribute in attributes, f"ramps[{index}] reads no attribute")
        possible = all(map(math.isfinite, ramp)) and ramp.low <= ramp.high and ramp.gain > 0
        require(possible, f"ramps[{index}] has impossible numbers")
    for index, flag in enumerate(parts.flags):
        require(flag.attribute in attributes, f"flags[{index}] reads no attribute")
        count = len(attributes[flag.attribute].labels)
        legal = (flag.code.is_integer() and 0 <= flag.code < count) if count else flag.code == BLANK
        require(legal, f"flags[{index}] marks no value of its attribute")


def _check_network(parts: Parts) -> None:
    shape, weights = parts.network, parts.weights
    require({shape.activation, shape.output_activation} <= ACTIVATIONS.keys(), "network has an unknown activation")
    require(min(shape.hidden, default=1) > 0, "network has an empty layer")
    require(shape.inputs == len(parts.ramps) + len(parts.flags), "network needs one input for each ramp and flag")
    require(shape.outputs == sum(target.width for target in parts.targets), "network's outputs do not fit the targets")
    fits = weights.ndim == 2 and len(weights) and weights.shape[1] == shape.size
    require(fits, f"weights has shape {list(weights.shape)}, and the network needs {shape.size:,} for each member")
    require(weights.dtype in (np.float32, np.float64), "weights must be float32 or float64")
    require(np.isfinite(weights).all(), "weights holds NaN or infinity")


def _check_probes(parts: Parts) -> None:
    shapes = parts.probes.facts.shape, parts.probes.beliefs.shape
    require(shapes == ((len(parts.attributes), PROBES), (parts.network.outputs, PROBES)), "probes has the wrong shape")
    require(parts.probes.facts.dtype == np.float64, "probes.facts must be float64")


def _check_record(parts: Parts) -> None:
    """Only as much as reports lean on: no answer depends on the record."""
    record, tasks = parts.record, {target.name: target.task for target in parts.targets}
    require(all(curve.ndim == 1 for curve in record.curves.values()), "each of record.curves must be one row")
    for name, score in record.held_out.items():
        place = f"record.held_out.{name}"
        require(name in tasks and score.get("task") == tasks[name], f"{place} fits no target")
        typed(int, score.get("cases"), f"{place}.cases")
        headline = "accuracy" if tasks[name] == "class" else "rmse"
        typed(float, score.get(headline), f"{place}.{headline}")
