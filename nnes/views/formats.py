"""Figures and names, as every view spells them."""

import math
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from nnes.errors import listing
from nnes.model.columns import plain
from nnes.model.model import Model
from nnes.model.targets import Target


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def chance(probability: float) -> str:
    """A probability, which is never shown as certain either way."""
    if not 0.001 <= probability <= 0.999:
        return ">99.9%" if probability > 0.5 else "<0.1%"
    return f"{probability:.0%}" if 0.095 < probability < 0.985 else f"{probability:.1%}"


def figure(number: float | None) -> str:
    return "-" if number is None else plain(number, 4)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def amount(value: float, target: Target, unit: str = "") -> str:
    """A value, to about a hundredth of its interval."""
    places = 1 - math.floor(math.log10(target.margin or target.scale))
    spelt = f"{value:.{max(places, 0)}f}" if places <= 9 and abs(value) < 1e15 else plain(value)
    return f"{spelt} {unit}".strip()


def local_time(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def value_text(expert: Model, column: str, value: Any) -> str:
    """A label, a blank, or a number with its unit."""
    return (value or "(blank)") if isinstance(value, str) else f"{plain(value, 10)} {expert.words(column).unit}".strip()


def facts_text(expert: Model, facts: Mapping[str, Any], link: str = " = ") -> list[str]:
    return [f"{name}{link}{value_text(expert, name, value)}" for name, value in facts.items()]


def known_items(cell: str) -> str:
    """A list without the final ? that stands for its unknown items."""
    return re.sub(r"(^|[;,|、/+] *)\?$", "", cell)


def set_aside(reasons: Mapping[str, str]) -> str:
    return listing(f"{column} ({reason})" for column, reason in reasons.items())


def identity(expert: Model) -> dict[str, Any]:
    """The first keys of a result's JSON."""
    return {"expert": expert.name, "version": expert.version}


def per_target(by_name: Mapping[str, Any]) -> Any:
    """One target's JSON field as it is; several keyed by target."""
    return dict(by_name) if len(by_name) != 1 else next(iter(by_name.values()))


def title(expert: Model) -> str:
    return f"{expert.name}@{expert.version}" if expert.version else expert.name
