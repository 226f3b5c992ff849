"""Parsing one date or time. Plain Python, so that a typed fact needs no table library."""

import functools
import re
from contextlib import suppress
from datetime import UTC, datetime

_TIME = re.compile(
    r"(?:^|[t ,]+)(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?$"
)
# Weekdays, ordinal endings, "of", and the t of "Sept".
_IGNORED = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(?<=\d)(?:st|nd|rd|th)\b| of\b|(?<=sep)t\b")
# Exact formats, because dateutil swaps a day and a month that do not fit, and reads Jan-24 as a day.
_NAMED_MONTHS = ("%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d", "%b %Y", "%b %y", "%Y %b")
_FORMATS = ("%Y %m %d", "%Y %m", "%m %Y", *_NAMED_MONTHS, *(each.replace("b", "B") for each in _NAMED_MONTHS))
_BY_DAY_FIRST = {True: ("%d %m %Y", "%d %m %y"), False: ("%m %d %Y", "%m %d %y")}


def parse_timestamp(text: str, day_first: bool) -> float | None:
    """Seconds since 1970, or since midnight for a time alone. None if the text is neither a date nor a time."""
    text = text.strip().lower()
    if not (time := _TIME.search(text)):
        return _midnight(text, day_first)
    midnight = _midnight(text[: time.start()], day_first) if time.start() else 0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = time.groups()
    hour = int(hours) % 12 + (12 if half == "p" else 0) if half else int(hours)
    zone = int(f"{sign}1") * (int(zone_hours) * 60 + int(zone_minutes or 0)) if sign else 0
    return None if midnight is None else midnight + (hour * 60 + int(minutes) - zone) * 60 + float(seconds or 0)


@functools.lru_cache(maxsize=1 << 16)
def _midnight(text: str, day_first: bool) -> float | None:
    fields = re.sub(r"[-/., 年月日]+", " ", _IGNORED.sub("", text)).rstrip()
    if not re.fullmatch(r"(?:\w+ ){1,2}\w+", fields) or re.fullmatch(r"\D*|\d+\.\d+", text):
        return None
    dotted = text.count(".") > 1  # no country puts the month first in a date with dots
    for layout in (*_BY_DAY_FIRST[day_first or dotted], *_FORMATS):
        with suppress(ValueError):
            date = datetime.strptime(fields, layout).replace(tzinfo=UTC)
            return date.timestamp() if 1500 < date.year < 2300 else None
    return None
