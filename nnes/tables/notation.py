"""How a column's numbers are written, and the one parser of its cells and typed facts. Plain Python."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from nnes import cells
from nnes.tables import units

SMALL_POINTS = 2  # percent
NOT_DETECTED = re.compile(r"(?i)< ?(?:lod|loq|lloq|m?dl)|bdl|blq|bql|not detected|undetect(?:ed|able)|n\.?d\.?")
CLOCK = re.compile(
    r"(?:(?P<days>\d+) days?,? )?(?P<sign>-?)(?P<first>\d+):(?P<rest>(?:[0-5]\d:)?[0-5]\d(?:[.,]\d+)?)", re.ASCII
)
RATIO = re.compile(r"(\d+(?:[.,]\d+)?) ?: ?(\d+(?:[.,]\d+)?)")

_LIMITS = dict.fromkeys("<≤≦", "<") | dict.fromkeys(">≥≧", ">")
_MEASURE = re.compile(
    r"(?P<number>[-+]?[\d.,' ]*\d(?:[eE][-+]?\d+)?)(?P<plus>\+)? ?"
    r"(?P<unit>(?:[^\W\d²³]|[°℃℉‰/㎀-㏟])[\w°/^·]{0,11}(?: [^\W\d]{1,5})?\.?)?"
)
_PART = r"(\d+(?:[.,]\d+)?) ?([a-z]+),? ?"


class Written(NamedTuple):
    """A cell in its parts, such as <, 0.5 and mg/L."""

    number: str  # with any percent or currency sign
    unit: str = ""
    limit: str = ""  # < or >


def split(text: str) -> Written | None:
    """The parts of a number that may have a unit or a limit. None for any other text."""
    text = cells.in_ascii(text)
    limit = _LIMITS.get(text[:1], "")
    rest = text[1:].lstrip("= ") if limit else text
    if cells.readings(rest):
        return Written(rest, "", limit)
    if summed := _sum_of_parts(rest):
        return summed._replace(limit=limit)
    if (measure := _MEASURE.fullmatch(rest)) and cells.readings(measure["number"]):
        return Written(measure["number"], units.tidy_unit(measure["unit"] or ""), ">" if measure["plus"] else limit)
    return None


def _sum_of_parts(text: str) -> Written | None:
    """`1h 30m`, `PT1H30M` or `5 ft 10 in`, in its first unit."""
    spelt = text.lower().removeprefix("pt")
    if len(spelt) > cells.EXCERPT or not re.fullmatch(f"(?:{_PART}){{{1 if text.startswith('PT') else 2},}}", spelt):
        return None
    parts = re.findall(_PART, spelt)
    if text.startswith("PT") or any(units.convert(1, unit, "s") for _, unit in parts):
        parts = [(number, "min" if unit == "m" else unit) for number, unit in parts]
    first = parts[0][1]
    amounts = [units.convert(float(number.replace(",", ".")), unit, first) for number, unit in parts]
    if None in amounts or not units.known(first):
        return None
    return Written(cells.spell_number(sum(filter(None, amounts))), first)


def currency_of(number: str) -> str:
    return units.tidy_unit(sign[0]) if (sign := cells.CURRENCY.search(number)) else ""


@dataclass(frozen=True)
class Notation:
    """The conventions of a column of numbers. The defaults are those of a column that shows none."""

    decimal: str = "."
    style: Literal["number", "duration", "ratio", "truth"] = "number"  # what 1:30 or TRUE means, if anything
    unit: str = ""  # or the currency
    # 5% is 0.05 as a fraction and 5 in points. Small points are points up to SMALL_POINTS, and a fraction above.
    percent: Literal["fraction", "points", "small points"] = "fraction"
    limits: bool = False  # the cases had detection limits, such as <0.5
    divisor: int = 1  # for a number far above the range: 100 where the cases had 12%, 1000 where 1.860 was in doubt
    stand_ins: tuple[float, ...] = ()  # numbers such as -999, written where there was no reading

    def read(self, text: str, decimal: str | None) -> float | None:
        """The number in a cell, or None for a gap. A ValueError's text continues a sentence about the cell.

        `decimal` is the mark to go by, since a table may show another than the one that was learned.
        """
        if (styled := self._in_style(cells.in_ascii(text))) is not None:
            return styled
        if (written := split(text)) is None or (written.limit and not self.limits):
            return cells.parse_number(text, decimal)
        number = self._in_unit(written, decimal)
        # Half the limit is the usual substitute for a reading below it.
        return number / 2 if written.limit == "<" and number > 0 else number

    def _in_style(self, text: str) -> float | None:
        if self.limits and NOT_DETECTED.fullmatch(text):
            return 0.0
        if self.style == "truth" and (truth := cells.as_truth(text)) is not None:
            return float(truth)
        if self.style == "ratio" and (ratio := RATIO.fullmatch(text)):
            first, second = (float(part.replace(",", ".")) for part in ratio.groups())
            return first / second if second else None
        if self.style == "duration" and (clock := CLOCK.fullmatch(text)):
            return self._duration(clock)
        return None

    def _duration(self, clock: re.Match[str]) -> float | None:
        """Three parts are hours, minutes and seconds. Two are the column's unit and sixtieths of it."""
        parts = [float(part.replace(",", ".")) for part in (clock["first"], *clock["rest"].split(":"))]
        amount = sum(part / 60**place for place, part in enumerate(parts)) * (-1 if clock["sign"] else 1)
        if len(parts) == 2 and not clock["days"]:
            return amount
        return units.convert(amount + 24 * int(clock["days"] or 0), "h", self.unit)

    def _in_unit(self, written: Written, decimal: str | None) -> float:
        bare = written.number.replace("%", "").strip()
        number = cells.parse_number(bare, decimal) or 0.0
        if bare != written.number:
            is_points = self.percent == "points" or (self.percent == "small points" and abs(number) <= SMALL_POINTS)
            return number if is_points else cells.parse_number(written.number, decimal) or 0.0
        given = written.unit or (currency_of(bare) if cells.CURRENCY.fullmatch(self.unit) else "")
        if not given:
            return number
        if not self.unit:
            raise ValueError("is not a number")
        given = "min" if given == "m" and self.style == "duration" else given
        if (converted := units.convert(number, given, self.unit)) is None:
            raise ValueError(f"is not in {self.unit}")
        return converted
