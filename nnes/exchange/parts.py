"""An expert to its stored form and back. Whatever is stored or imported must pass these checks."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import asdict

from nnes.arrays import Array
from nnes.exchange import form
from nnes.exchange.compounds import stored_compound, with_sources
from nnes.exchange.plain import FormatError, plain, require, typed
from nnes.exchange.series import stored_series, with_series
from nnes.exchange.written import Written, check_rules
from nnes.expert import Expert
from nnes.model.background.distribution import Background
from nnes.model.columns import BLANK, Attribute
from nnes.model.conditions import Condition
from nnes.model.inputs import Encoding, Flag, Ramp
from nnes.model.kinds.compound import Feature
from nnes.model.network import ACTIVATIONS, Network, Shape
from nnes.model.record import Record
from nnes.model.targets import Target
from nnes.model.wording import Wording

PROBES = 8
TOLERANCE = 1e-3  # wide enough for another machine's float32 sums


def take_apart(expert: Expert) -> dict[str, Any]:
    """An expert as plain data, which `assemble` is sure to accept. A field that the form lacks is a TypeError."""
    facts = _made_up_facts(expert.features)
    stored = form.Expert(
        about=expert.about,
        attributes=tuple(form.Attribute(**_flat(each)) for each in expert.features),
        targets=tuple(form.Target(**_flat(each)) for each in expert.targets),
        wording={name: form.Wording(**plain(each)) for name, each in expert.wording.items()},
        record=form.Record(**plain(expert.record)),
        ramps=tuple(form.Ramp(**each._asdict()) for each in expert.encoding.ramps),
        flags=tuple(form.Flag(**each._asdict()) for each in expert.encoding.flags),
        network=form.Network(**plain(expert.network.shape)),
        weights=expert.network.weights.ravel(),
        background=dict(expert.background.arrays),
        probes=form.Probes(facts, expert.believe(facts)),
        conjunctions=tuple(
            tuple(form.Condition(each.index, each.test, each.fact) for each in conjunction)
            for conjunction in expert.encoding.conjunctions
        ),
        written=typed(Written, plain(expert.written)),
        compounds=tuple(map(stored_compound, expert.layout.compounds)),
        series=stored_series(expert),
    )
    return dict(plain(_checked(plain(stored))))


def assemble(data: dict[str, Any], replay: bool = False) -> Expert:
    """Plain data as an expert, or a FormatError. `replay` also has it answer the made-up cases again."""
    stored = _checked(data)
    attributes = with_sources(typed(tuple[Attribute, ...], _nested(stored.attributes)), stored.compounds)
    try:
        background = Background(attributes, stored.background)
    except ValueError as error:
        raise FormatError(str(error)) from None
    ramps = tuple(Ramp(**asdict(each)) for each in stored.ramps)
    flags = tuple(Flag(**asdict(each)) for each in stored.flags)
    conjunctions = tuple(
        tuple(Condition(each.attribute, attributes[each.attribute], each.test, each.fact) for each in conjunction)
        for conjunction in stored.conjunctions
    )
    expert = Expert(
        encoding=Encoding(attributes, ramps, flags, conjunctions),
        network=Network(typed(Shape, stored.network), stored.weights[None]),
        targets=typed(tuple[Target, ...], _nested(stored.targets)),
        background=background,
        record=typed(Record, stored.record),
        wording={name: typed(Wording, each) for name, each in stored.wording.items()},
        about=stored.about,
        written=stored.written.read(),
    )
    check_rules(expert)
    expert = with_series(expert, stored.series)
    if replay:
        with np.errstate(all="ignore"):
            same = np.allclose(expert.believe(stored.probes.facts), stored.probes.beliefs, TOLERANCE, TOLERANCE)
        require(same, "it no longer gives its known answers")
    return expert


def _flat(column: Attribute | Target) -> dict[str, Any]:
    """A column with the fields of its notation among its own, where format 1 has the decimal mark."""
    fields = dict(plain(column.alone() if isinstance(column, Feature) else column))
    notation = fields.pop("notation", {})
    return fields | dict(notation)


def _nested(columns: Sequence[form.Column]) -> list[dict[str, Any]]:
    return [asdict(each) | {"notation": asdict(each)} for each in columns]


def _made_up_facts(attributes: Sequence[Attribute]) -> Array:
    """(attributes, PROBES), drawn from nothing but each attribute's labels or range."""
    shares = np.random.default_rng(0).random((len(attributes), PROBES))
    return np.array(
        [
            np.floor(share * len(each.labels)) if each.labels else each.low + share * (each.high - each.low)
            for each, share in zip(attributes, shares, strict=True)
        ]
    )


def _checked(data: dict[str, Any]) -> form.Expert:
    """The stored form, once its parts are known to fit one another."""
    stored = typed(form.Expert, data)
    names = [column.name for column in (*stored.attributes, *stored.targets)]
    require(len(set(names)) == len(names), "two columns have the same name")
    for check in (_check_inputs, _check_conjunctions, _check_network, _check_probes, _check_scores):
        check(stored)
    return stored


def _check_inputs(stored: form.Expert) -> None:
    for index, ramp in enumerate(stored.ramps):
        require(ramp.attribute < len(stored.attributes), f"ramps[{index}] reads no attribute")
    for index, flag in enumerate(stored.flags):
        require(flag.attribute < len(stored.attributes), f"flags[{index}] reads no attribute")
        count = len(stored.attributes[flag.attribute].labels)
        legal = (flag.code.is_integer() and 0 <= flag.code < count) if count else flag.code == BLANK
        require(legal, f"flags[{index}] marks no value of its attribute")
    may_be_blank = {index for index, each in enumerate(stored.attributes) if each.blank}
    for target in stored.targets:
        named = {index for index, _ in target.blank_deviations}
        require(named <= may_be_blank, f"the blank_deviations of {target.name} name an attribute that is never blank")


def _check_conjunctions(stored: form.Expert) -> None:
    for index, conjunction in enumerate(stored.conjunctions):
        for each in conjunction:
            require(each.attribute < len(stored.attributes), f"conjunctions[{index}] reads no attribute")
            count = len(stored.attributes[each.attribute].labels)
            require(not count or each.fact in range(count), f"conjunctions[{index}] names no value of its attribute")


def _check_network(stored: form.Expert) -> None:
    shape, weights = typed(Shape, stored.network), stored.weights
    outputs = sum(len(target.labels) or 1 for target in stored.targets)
    require({shape.activation, shape.output_activation} <= ACTIVATIONS.keys(), "network has an unknown activation")
    inputs = len(stored.ramps) + len(stored.flags) + len(stored.conjunctions)
    require(shape.inputs == inputs, "network needs one input for each ramp, flag and conjunction")
    require(shape.outputs == outputs, "network's outputs do not fit the targets")
    require(weights.shape == (shape.size,), f"the network needs one row of {shape.size:,} weights")
    require(weights.dtype in (np.float32, np.float64), "weights must be float32 or float64")
    require(np.isfinite(weights).all(), "weights holds NaN or infinity")


def _check_probes(stored: form.Expert) -> None:
    facts, beliefs = stored.probes.facts, stored.probes.beliefs
    fits = facts.shape == (len(stored.attributes), PROBES) and beliefs.shape == (stored.network.outputs, PROBES)
    require(fits and facts.dtype == np.float64, "probes has the wrong shape or dtype")


def _check_scores(stored: form.Expert) -> None:
    """Only as much as reports rely on: no answer depends on the record."""
    tasks = {target.name: "class" if target.labels else "value" for target in stored.targets}
    for name, score in stored.record.held_out.items():
        place, headline = f"record.held_out.{name}", "accuracy" if tasks.get(name) == "class" else "rmse"
        require(name in tasks and score.get("task") == tasks[name], f"{place} fits no target")
        typed(int, score.get("cases"), f"{place}.cases")
        typed(float, score.get(headline), f"{place}.{headline}")
