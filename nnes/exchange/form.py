"""The stored form of an expert, which knowledge bases and exports share. Each class checks what it alone can.

To store more, add a field here, under the name that it has in `nnes.model`, with a default that means what older
experts did. Both containers then carry it and checksum it. A new field of `Expert` also needs a line in each function
of `parts.py`. A stored name never changes: after a renaming in code, write `new: str = msgspec.field(name="old")`.
"""

import json
import sys
from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from nnes.arrays import Array
from nnes.exchange.plain import require
from nnes.exchange.series import Series
from nnes.exchange.written import Written

FORMAT = 2

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Positive = Annotated[float, Meta(gt=0, le=sys.float_info.max)]
NonNegative = Annotated[float, Meta(ge=0, le=sys.float_info.max)]
Count = Annotated[int, Meta(ge=0, le=2**53)]


class Part(Struct, forbid_unknown_fields=True, eq=False):
    """An unknown field is refused, since answers might depend on it."""


class Column(Part, kw_only=True):
    name: str
    labels: tuple[str, ...]
    low: Finite
    high: Finite
    decimal: Literal[".", ","]
    style: Literal["number", "duration", "ratio", "truth"] = "number"
    unit: str = ""
    percent: Literal["fraction", "points", "small points"] = "fraction"
    limits: bool = False
    divisor: Literal[1, 100, 1000] = 1
    stand_ins: tuple[Finite, ...] = ()
    also: tuple[tuple[str, str], ...] = ()  # other spellings, each with its label

    def __post_init__(self) -> None:
        require(len(set(self.labels)) == len(self.labels), f"{self.name} has a label twice")
        require(self.low <= self.high, f"the range of {self.name} ends before it begins")
        require({label for _, label in self.also} <= set(self.labels), f"{self.name} has a spelling of no label")


class Attribute(Column, kw_only=True):
    blank: bool
    typical: Finite
    ordered: bool
    origin: Literal["cases", "declared", "formula"] = "cases"


class Compound(Part):
    """A column that gives several features, which are among the `attributes`. Its kind declares its `fields`."""

    kind: str
    fields: dict[str, Any]


class Target(Column, kw_only=True):
    centre: Finite
    scale: Positive
    margin: NonNegative
    sharpness: Positive
    class_weights: tuple[Positive, ...] = field(name="stakes")
    bands: tuple[tuple[Finite, NonNegative, NonNegative], ...] = ()  # a value, and the margins below and above it
    floor: Finite | None = None
    ceiling: Finite | None = None
    recall: tuple[str, Annotated[float, Meta(gt=0, le=1)]] | None = None  # a class, and the share of it to find
    blank_deviations: tuple[tuple[Count, Positive], ...] = ()  # an attribute, and what its blank adds to the error

    def __post_init__(self) -> None:
        super().__post_init__()
        fits = len(self.class_weights) in (0, len(self.labels))
        require(fits, f"{self.name} needs a weight for each class, or none")
        require(all(a[0] < b[0] for a, b in pairwise(self.bands)), f"the bands of {self.name} are out of order")
        apart = self.floor is None or self.ceiling is None or self.floor < self.ceiling
        require(apart, f"the bounds of {self.name} cross")
        require(not self.recall or self.recall[0] in self.labels, f"the recall of {self.name} names no class of it")


class Wording(Part):
    question: str
    unit: str
    cost: Positive
    meanings: dict[str, str]
    advice: dict[str, str]


class Record(Part):
    origin: str
    rows: Count
    columns: tuple[str, ...]
    headerless: bool
    ignored: dict[str, str]
    given: dict[str, Any]
    settings: dict[str, Any]
    held_out: dict[str, dict[str, Any]]
    work: dict[str, Any]
    curves: dict[str, Array]
    notes: tuple[str, ...]
    validation: dict[str, str | None] = field(default_factory=dict)
    guidance: dict[str, Any] = field(default_factory=dict)
    corrections: tuple[Count, ...] = ()

    def __post_init__(self) -> None:
        free = [self.given, self.settings, self.held_out, self.work, self.guidance]
        require(_is_json(free), "the settings, scores and work must be plain, finite values")
        require(all(curve.ndim == 1 for curve in self.curves.values()), "each of its curves must be one row")


class Ramp(Part):
    attribute: Count
    origin: Finite
    gain: Positive
    low: Finite
    high: Finite

    def __post_init__(self) -> None:
        require(self.low <= self.high, "its range ends before it begins")


class Flag(Part):
    attribute: Count
    code: float


class Condition(Part):
    attribute: Count
    test: Annotated[str, Meta(pattern=r"^(=|!=|<=|>|>=)\Z")]
    fact: Finite  # a number, or a label's position


class Network(Part):
    inputs: Count
    hidden: tuple[Annotated[int, Meta(gt=0)], ...]
    outputs: Count
    activation: str
    output_activation: str
    shortcut: bool


class Probes(Part):
    """Made-up cases, and what the expert believed about them when it was stored."""

    facts: Array  # (attributes, cases)
    beliefs: Array  # (outputs, cases)


class Expert(Part):
    """All of an expert but its name, its version and its cases."""

    about: str
    attributes: Annotated[tuple[Attribute, ...], Meta(min_length=1)]
    targets: Annotated[tuple[Target, ...], Meta(min_length=1)]
    wording: dict[str, Wording]
    record: Record
    ramps: tuple[Ramp, ...]
    flags: tuple[Flag, ...]
    network: Network
    weights: Array  # layer by layer, neuron by neuron
    background: dict[str, Array]
    probes: Probes
    conjunctions: tuple[Annotated[tuple[Condition, ...], Meta(min_length=1)], ...] = ()
    written: Written = field(default_factory=Written)
    compounds: tuple[Compound, ...] = ()
    series: Series | None = None  # for a forecaster


class Cases(Part):
    columns: tuple[str, ...]
    numbers: tuple[str, ...]  # the columns that are not text
    pairs: dict[str, Array]  # as `model.record.Cases.held_out` gives them
    guessed: dict[str, Array]  # as `model.record.Cases.filled` gives them
    lines: str
    believed: dict[str, Array] = field(default_factory=dict)  # as `model.record.Cases.beliefs` gives them


def _is_json(data: Any) -> bool:
    try:
        return bool(json.dumps(data, allow_nan=False))
    except (TypeError, ValueError):
        return False
