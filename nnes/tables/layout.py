"""Where the table is among the first rows of a file or a sheet: its title, its header, its columns and first case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nnes import cells
from nnes.errors import TableError, listing
from nnes.tables import limits
from nnes.tables.header_rows import MOST_HEADER_ROWS, header_rows, merged_names, starts_with_units, uncommented
from nnes.tables.headers import Evidence, Row, filled_count, is_number
from nnes.tables.orange import Declared, orange_header
from nnes.tables.table import distinct_names, numbered

HEAD_ROWS = 200
MOST_TITLE_ROWS = 100


@dataclass(frozen=True)
class Layout:
    names: Mapping[int, str]  # by index in a row
    header: Row  # as written, or empty
    first_case: int  # its line or row
    notes: tuple[str, ...]
    declared: Declared = field(default_factory=lambda: Declared(()))
    room: int = limits.MOST_COLUMNS  # how many of a row's cells may be columns, though they have no name

    @property
    def width(self) -> int:
        return max(self.names) + 1


def find_layout(
    head: Mapping[int, Row], origin: str, unit: str, header: bool | int | None, expected: Sequence[str] | None
) -> Layout:
    """`head` holds the first rows by line or row number. `header` says whether there is one, or which, if known."""
    limits.check_width(origin, max(map(len, head.values()), default=0))
    if type(header) is int and not any(map(str.strip, head.get(header, ()))):
        raise TableError(f"{unit.capitalize()} {header} of {origin} is empty, so it cannot be the header.")
    written = head
    head, comments = uncommented(head, expected or ())
    if type(header) is int and header in comments:
        head, comments = dict(written), []
    places = [place for place, row in head.items() if any(map(str.strip, row))]
    if not places:
        raise TableError(f"{origin} is empty. A table needs a row for each case.")
    width = max(len(head[place]) for place in places)
    rows: list[Row] = [[cell.strip() for cell in head[place]] + [""] * (width - len(head[place])) for place in places]
    notes = [f"Skipped the comments from {unit} {comments[0]}: '{_excerpt(written[comments[0]])}'."] if comments else []
    first = _FirstRows(head, rows, places, unit, notes)
    if header is not False and (layout := first.as_orange(origin.lower())):
        return layout
    if type(header) is int:
        return first.headed(0, is_known=True)
    known = None if header is False else _known_header(rows, _below_title(rows, places), expected or ())
    top, headed, doubt = (known, True, False) if known is not None else _find_top(rows, places, header, expected or ())
    if doubt:
        notes.append(f"Took {unit} {places[top]} for the header. If it is a case, give `header='no'`.")
    if headed:
        return first.headed(top, is_known=known is not None)
    names = _numbered_columns(rows[top:], _numbered_width(expected or ()))
    first.note_title(top)
    if header is None and not expected:
        fix = f"If {unit} {places[top]} names them, give `header={places[top]}`."
        notes.append(f"Found no header, so the columns are named {_span(names)}. {fix}")
    return Layout(names, (), places[top], tuple(notes))


@dataclass(frozen=True)
class _FirstRows:
    head: Mapping[int, Row]  # as written
    rows: list[Row]  # those that are not blank, trimmed and padded to one width
    places: list[int]
    unit: str
    notes: list[str]

    def as_orange(self, origin: str) -> Layout | None:
        for top, names in enumerate(self.rows[:MOST_HEADER_ROWS]):
            if declared := orange_header(names, self.rows[top + 1 : top + 3], origin):
                self.note_title(top)
                return replace(self.named(declared.names, top, top + declared.rows), declared=declared)
            if any(map(is_number, names)):
                break
        return None

    def headed(self, top: int, is_known: bool) -> Layout:
        rows, places = self.rows, self.places
        # A remark may be wider than the table, and then names nothing with its last cells.
        used = [any(column) for column in zip(*rows[(top + len(rows)) // 2 :], strict=True)]
        within: list[Row] = [[cell * is_used for cell, is_used in zip(row, used, strict=True)] for row in rows]
        lowest, first_case = header_rows(within, top, is_known)
        highest = lowest
        while highest and places[highest - 1] == places[highest] - 1 and _may_name_columns(rows[highest - 1]):
            highest -= 1
        names = merged_names([*within[highest:lowest], rows[lowest]])
        if names != list(rows[lowest]):
            self.note_title(highest)
            self.notes.append(f"Joined {self.unit}s {places[highest]} to {places[lowest]} into one header.")
        else:
            self.note_title(lowest, " If the header is another, give its number with `header=`." * (lowest > top))
        for row in range(lowest + 1, first_case):
            self.notes.append(f"Skipped {self.unit} {places[row]}, under the header: '{_excerpt(rows[row])}'.")
        return self.named(names, lowest, first_case)

    def named(self, names: Row, header: int, first_case: int) -> Layout:
        written, last = self.head[self.places[header]], self.places[first_case - 1]
        # In text, a row that is wider than the header has a stray separator, and no cell in it can be trusted.
        is_ragged = any(len(self.head[place]) > len(written) for place in self.places[first_case:])
        room = 0 if is_ragged else len(written)
        columns = _named_columns(names, self.rows[first_case:], self.notes)
        breaks = sum(cell.count("\n") for cell in self.head[last]) if self.unit == "line" else 0
        return Layout(columns, written, last + breaks + 1, tuple(self.notes), room=room)

    def note_title(self, top: int, fix: str = "") -> None:
        if top:
            self.notes.append(
                f"Skipped the title above {self.unit} {self.places[top]}: '{_excerpt(self.rows[0])}'.{fix}"
            )


def _may_name_columns(row: Row) -> bool:
    return filled_count(row) > 1 or not row[0]


def _find_top(
    rows: list[Row], places: list[int], header: int | None, expected: Sequence[str]
) -> tuple[int, bool, bool]:
    """The table's first row, whether that is a header, and whether this is in doubt."""
    top = _below_title(rows, places)
    evidence = Evidence.of(rows[top], rows[top + 1 :])
    if header is not None:
        return (top if header else _first_case(rows, places, top)), bool(header), False
    if evidence.names > evidence.cases if _numbered_width(expected) else evidence.is_header(rows[top], rows[top + 1 :]):
        return top, True, evidence.cases > 0 and not evidence.names
    top = _first_case(rows, places, top)
    # Two or more words right above the cases are a header, not a title. If they are too few, that is an error.
    under_words = top > 0 and places[top - 1] == places[top] - 1 and filled_count(rows[top - 1]) > 1
    return top - under_words, under_words, False


def _first_case(rows: list[Row], places: list[int], top: int) -> int:
    """Move the top up over any cases that have so many gaps that they were mistaken for a title."""
    while top and places[top - 1] == places[top] - 1 and _is_case(rows[top - 1], rows[top:]):
        top -= 1
    return top


def _numbered_width(expected: Sequence[str]) -> int:
    """How many columns an expert's table had, if it had no header. Otherwise 0."""
    numbers = [re.fullmatch(r"column_(\d{1,5})", name) for name in expected]
    return max((int(number[1]) for number in numbers if number), default=0) if all(numbers) else 0


def _known_header(rows: list[Row], top: int, expected: Sequence[str]) -> int | None:
    """The row with the most of the names that an expert knows. One name alone counts only in the table's first row."""
    if not expected:
        return None
    names = cells.Labels(expected)
    near = rows[: top + MOST_HEADER_ROWS]
    matches = [len({names.find(cell) for cell in row if not is_number(cell)} - {None}) for row in near]
    if max(matches) > max(matches[top], 1):
        return matches.index(max(matches))
    return top if matches[top] or set(expected) & set(rows[top]) else None


def _below_title(rows: list[Row], places: list[int]) -> int:
    """The first row that is not a title, a detail of the export, or a row of names for groups of columns."""
    filled = [filled_count(row) for row in rows]
    widest = filled.index(max(filled))
    if widest > MOST_TITLE_ROWS:
        return 0
    set_apart = widest and places[widest] > places[widest - 1] + 1
    start = widest if set_apart and not Evidence.of(rows[widest], rows[widest + 1 :]).cases else 0
    start = start or _below_details(rows, filled)
    for top in range(start, len(rows) - 1):
        row, below = rows[top], rows[top + 1]
        narrow = top < widest and filled[top] * 2 <= filled[widest] and (row[0] or filled[widest] > 2)
        groups_names = len(set(row) - {""}) < len(set(below) - {""}) and _is_plain_header(below, rows[top + 2 :])
        if not (narrow or groups_names) or (filled[top] > 1 and _is_case(row, rows[top + 1 :])):
            return top
    return len(rows) - 1


def _below_details(rows: list[Row], filled: list[int]) -> int:
    """A full row of names under mostly narrower rows, such as an instrument's settings. 0 if there is none."""
    full = [top for top, count in enumerate(filled[:MOST_TITLE_ROWS]) if count == max(filled)]
    for earlier, top in enumerate(full[:MOST_HEADER_ROWS]):
        if earlier * 2 >= top:
            break
        evidence = Evidence.of(rows[top], rows[top + 1 :])
        if evidence.names and evidence.names + evidence.unique_words == len(set(rows[top]) - {""}) == filled[top]:
            return 0 if starts_with_units(rows[top:]) else top
    return 0


def _is_plain_header(row: Row, below: list[Row]) -> bool:
    evidence = Evidence.of(row, below)
    return evidence.names > 0 and not evidence.cases and not starts_with_units([row, *below])


def _is_case(row: Row, below: list[Row]) -> bool:
    evidence = Evidence.of(row, below)
    return evidence.cases > 0 and not evidence.names


def _named_columns(header: Row, below: list[Row], notes: list[str]) -> dict[int, str]:
    last = max(index for index, name in enumerate(header) if name)
    cases = [row for row in below if filled_count(row) > 1]  # a footnote does not make a column
    used = [index for index in range(last + 1) if header[index] or any(row[index] for row in cases)]
    names = {index: cells.tidy(header[index]) or numbered(count) for count, index in enumerate(used)}
    if unnamed := [name for index, name in names.items() if not header[index]]:
        notes.append(f"Gave a name to each column that had none: {listing(unnamed)}.")
    distinct, renamed = distinct_names(list(names.values()))
    notes += renamed
    return dict(zip(names, distinct, strict=True))


def _numbered_columns(rows: list[Row], expected: int) -> dict[int, str]:
    """Empty margins are cut, except as far as they may be gaps in the columns that an expert expects."""
    used = [index for index in range(len(rows[0])) if any(row[index] for row in rows)]
    first = min(used[0], max(used[-1] + 1 - expected, 0))
    end = max(used[-1] + 1, min(first + expected, len(rows[0])))
    return {index: numbered(index - first) for index in range(first, end)}


def _span(names: Mapping[int, str]) -> str:
    return numbered(0) + (f" to {numbered(len(names) - 1)}" if len(names) > 1 else "")


def _excerpt(row: Row) -> str:
    return cells.excerpt(", ".join(cell for cell in row if cell))
