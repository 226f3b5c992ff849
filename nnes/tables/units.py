"""Units that people type beside numbers, and conversion between those of one dimension. Plain Python."""

import re
import unicodedata
from typing import NamedTuple


class Unit(NamedTuple):
    """A measure in this unit is `measure * size + zero` in its dimension's base unit."""

    dimension: str
    size: float = 1.0
    zero: float = 0.0


_PREFIXES = {"n": 1e-9, "μ": 1e-6, "u": 1e-6, "m": 1e-3, "c": 1e-2, "d": 0.1, "": 1, "h": 100, "k": 1e3}
_LARGE_PREFIXES = {"M": 1e6, "G": 1e9}  # not for grams, metres or litres, where Mg is a slip for mg
_SIZES: dict[str, dict[str, float]] = {
    "g": {
        "mcg": 1e-6,
        "gram": 1,
        "kilo kilogram кг 公斤": 1e3,
        "tonne": 1e6,
        "oz ounce": 28.349523125,
        "lb": 453.59237,
    },
    "m": {"metre meter": 1, "in inch inches": 0.0254, "ft foot feet": 0.3048, "yd yard": 0.9144, "mi mile": 1609.344},
    "L": {"l litre liter": 1, "dl": 0.1, "cl": 0.01, "ml cc": 1e-3, "m3": 1e3},
    "s": {"sec second": 1, "min minute": 60, "h hr hour": 3600, "d day": 86_400, "wk week": 604_800},
    "year": {"year yr y": 1, "month mo": 1 / 12},
    "Pa": {"mbar": 100, "bar": 1e5, "atm": 101_325, "psi": 6894.757293168, "mmHg": 133.322387415},
    "m/s": {"m/s": 1, "km/h kph": 1 / 3.6, "mph": 0.44704, "knot": 1852 / 3600},
}
_KNOWN = {
    **{
        prefix + base: Unit(base, size)
        for base in ("g", "m", "L", "s", "Pa", "W", "Wh", "V", "A", "Hz", "J", "N")
        for prefix, size in (_PREFIXES if base in "gmLs" else _PREFIXES | _LARGE_PREFIXES).items()
    },
    **{
        name: Unit(base, size)
        for base, sizes in _SIZES.items()
        for names, size in sizes.items()
        for name in names.split()
    },
    **dict.fromkeys(("°C", "C", "degC"), Unit("°C")),
    **dict.fromkeys(("°F", "F", "degF"), Unit("°C", 5 / 9, -160 / 9)),
    "K": Unit("°C", 1, -273.15),
}
# Capitals are free, but for a lone letter (5G, 5k) and a leading m (mW, MW).
_ANY_CASE = {name.casefold(): unit for name, unit in _KNOWN.items() if len(name) > 1 and name[0] not in "mM"}
_CURRENCIES = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "INR": "₹", "VND": "₫", "đ": "₫"}
_CURRENCIES |= dict.fromkeys(("JPY", "CNY", "元", "円"), "¥")
MULTIPLIERS = frozenset({"k", "K", "m", "M", "B", "bn", "mn", "thousand", "million", "billion", "万", "亿", "億"})


def tidy_unit(name: str) -> str:
    """One spelling for ℃ and º C, for ㎏ and kg, and for € and EUR."""
    name = unicodedata.normalize("NFKC", name.replace("º", "°")).replace(" ", "").removesuffix(".")
    return _CURRENCIES.get(name, name)


def known(name: str) -> Unit | None:
    folded = name.casefold()
    singular = _KNOWN.get(folded.removesuffix("s")) if len(name) > 2 else None
    return _KNOWN.get(name) or _ANY_CASE.get(folded) or singular


def convert(measure: float, given: str, wanted: str) -> float | None:
    """The measure in another unit, or None if the two are not known to measure the same thing."""
    source, target = known(given), known(wanted)
    if source is None or target is None:
        return measure if _singular(given) == _singular(wanted) else None
    if source == target:
        return measure
    if source.dimension != target.dimension:
        return None
    return float(f"{(measure * source.size + source.zero - target.zero) / target.size:.12g}")


def unit_in_header(name: str) -> str:
    """The unit in `weight (kg)`, `lead [mg/L]` or `weight_kg`, if any."""
    if bracketed := re.search(r"[(\[]((?:[^\W\d]|[°℃℉])[\w°/]{0,11})[)\]]\s*$", name):
        return tidy_unit(bracketed[1])
    last = re.split(r"[ _.]", name)[1:][-1:]
    return last[0] if last and len(last[0]) > 1 and last[0] in _KNOWN else ""


def _singular(name: str) -> str:
    """An unknown unit without its plural or its capitals. A leading capital stays in a symbol: mS is not MS."""
    return name.casefold().removesuffix("s") if len(name) > 3 else name[:1] + name[1:].casefold()
