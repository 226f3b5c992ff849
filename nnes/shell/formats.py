"""Figures as a person reads them."""

import math

from nnes.expert import Expert
from nnes.model.columns import Target, plain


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


def title(expert: Expert) -> str:
    return f"{expert.name}@{expert.version}" if expert.version else expert.name
