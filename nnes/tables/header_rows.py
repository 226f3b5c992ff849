"""The rows around a header: comments, remarks, names for groups of columns, and units or types."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from nnes.tables.headers import Evidence, Row, filled_count, is_number

MOST_HEADER_ROWS = 12
LONGEST_NAME = 25  # on average; a row of longer cells describes the columns

# A unit, a type or a ruled line, as found between a header and its cases.
_UNDER_HEADER = re.compile(
    r"[(\[<{].*[)\]>}]|[-–—=:+ ]+|%.{0,4}|°[CF]?|[℃℉$€£¥]|USD|EUR|deg ?[CF]?|pH|dB|\w{1,5}/\w{1,4}"
    r"|(?i:units?|years?|days?|hours?|count|pcs|pp[mb]|rpm|bpm|lbs?|ft|in|min|sec|h|psi|mph|mmHg|percent|"
    r"u?int\d*|integer|float\d*|double|real|decimal|num|numeric|number|continuous|discrete|nominal|ordinal|binary|"
    r"categorical|category|factor|str|string|text|char|character|varchar.*|object|bool|boolean|logical|date|datetime.*)"
    r"|[kMGcmµμun]?(?:m|g|s|[lL]|Pa|Hz|Wh?|V|A|N|J|K|mol|bar)[23²³]?"
    r"|(?i:euros?|dollars?|grad|degrees?|degrés?|grados?|stück|stk|jahre|tage|stunden|std|prozent|ans|años|días|einheit|unité|unidad)"
    r"|°С|(?:шт|руб|лет|сут|мин|ч|бар|[кмсМ]?(?:м|г|л|с|Па|Вт|В|А|Гц))\.?"
    r"|[毫厘千公]?[米克斤升]|公里|摄氏度|万?元|円|[度秒天岁歳个件吨]|分钟|小时|单位|単位"
)
_NO_UNIT = re.compile(r"[(\[]?[-–—][)\]]?")
_COMMENT = re.compile(r"#+(?! ?of )(?:\s+|(?=[^\W\d]|[-=])|$)(?![A-Z/0]+[!?]|N/A)|(?:%+|//)$")


def uncommented(head: Mapping[int, Row], expected: Sequence[str]) -> tuple[dict[int, Row], list[int]]:
    """The rows without the comments above them, but for one that holds the header; and the comments' places."""
    rows = {place: row for place, row in head.items() if any(map(str.strip, row))}
    marked = list(itertools.takewhile(lambda place: _COMMENT.match(rows[place][0].strip()), rows))
    body = [row for place, row in rows.items() if place not in marked]
    if not marked or not body or rows[marked[-1]][0].strip() in expected:
        return dict(head), []
    width = Counter(map(len, body)).most_common(1)[0][0]
    body = [[cell.strip() for cell in [*row, *[""] * width][:width]] for row in body]
    first = Evidence.of(body[0], body[1:])
    has_header = first.names + first.unique_words and not first.cases and not starts_with_units(body)
    bare = {place: _without_mark(rows[place], width) for place in marked}
    fitting = [place for place in marked if len(bare[place]) == width and filled_count(bare[place]) * 2 > width]
    wordy = [place for place in fitting if any(re.search(r"\w", cell) for cell in bare[place])]
    header = {} if has_header else {place: bare[place] for place in wordy[-1:]}
    comments = [place for place in marked if place not in header]
    return {place: header.get(place, row) for place, row in head.items() if place not in comments}, comments


def _without_mark(row: Row, width: int) -> Row:
    """A mark that stands alone may be the name of the first column."""
    first = _COMMENT.sub("", row[0].strip(), count=1)
    return [first, *row[1:]] if first else row[1:] if len(row) > width else row


def starts_with_units(rows: Sequence[Row]) -> bool:
    filled = [cell for cell in rows[0] if cell] if len(rows) > 1 else []
    if len(filled) > 1 and all(map(_NO_UNIT.fullmatch, filled)):
        return _is_above_numbers(rows)
    units = [cell for cell in filled if _UNDER_HEADER.fullmatch(cell)]
    if not units or (len(units) < len(filled) and (len(units) < 2 or len(units) * 2 <= len(filled))):
        return False
    evidence = Evidence.of(rows[0], list(rows[1:]))
    return not evidence.cases and (evidence.names > 0 or all("---" in cell for cell in filled))


def _is_above_numbers(rows: Sequence[Row]) -> bool:
    """Whether a row of dashes heads some column of numbers. Among words alone, a dash may be a value, such as "no"."""
    return any(cell and is_number(below) for row in rows[1:6] for cell, below in zip(rows[0], row, strict=False))


def header_rows(rows: list[Row], top: int, is_known: bool) -> tuple[int, int]:
    """The lowest row of names and the first case, for a header that starts at `top`.

    A full row of names gives way to another below it, unless it `is_known` to be the header.
    """
    names = below = top
    for below in range(top + 1, min(top + MOST_HEADER_ROWS, len(rows)) + 1):
        if starts_with_units(rows[below:]):
            continue
        if below + 1 >= len(rows) or not _is_wordy(row := rows[below], rows[below + 1 :], rows[names]):
            break
        if _is_partial(rows[names], row):
            names = below
        elif not _is_partial(row, rows[names]) and sum(map(len, row)) <= LONGEST_NAME * filled_count(row):
            if is_known:
                break
            names = below
    return names, below


def _is_wordy(row: Row, below: list[Row], above: Row) -> bool:
    """Whether a row has words above numbers, and too many of them for a case with a remark in one cell."""
    own = [cell if cell != upper else "" for cell, upper in zip(row, above, strict=True)]  # not those merged down
    evidence = Evidence.of(own, below)
    if evidence.cases or not evidence.names:
        return False
    if not all(upper or not cell for cell, upper in zip(row, above, strict=True)):
        return evidence.names > 1 or evidence.names + evidence.unique_words == filled_count(own)
    different = len(set(own) - {""})
    is_all_names = evidence.names + evidence.unique_words == filled_count(own)
    return different > 1 and (is_all_names or (evidence.names > 1 and different == filled_count(own)))


def _is_partial(row: Row, other: Row) -> bool:
    """Whether a row has no name of its own for some column that the other names. An index column needs none."""
    names = [cell for index, (cell, beside) in enumerate(zip(row, other, strict=True)) if cell or (beside and index)]
    return "" in names or len(set(names)) < len(names)


def merged_names(rows: Sequence[Row]) -> list[str]:
    """The last row's names. The rows above fill in its blanks, and tell its repeated names apart."""
    names = list(rows[-1])
    for upper in reversed(rows[:-1]):
        counts = Counter(names)
        group = ""
        for index, name in enumerate(names):
            group = upper[index] or group
            if not name:
                names[index] = upper[index]
            elif counts[name] > 1 and group != name:
                names[index] = f"{group} {name}".strip()
    return names
