"""A list of items, such as `rattle; drip`. Each item is a feature, which is yes where the cell names it."""

import re
import zlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np

from nnes.arrays import Array
from nnes.cells import NUMBER_GAPS, excerpt, fold, spell, tidy
from nnes.errors import listing
from nnes.model.kinds.compound import UNKNOWN_CELL, Compound, Feature

NO_YES = ("no", "yes")
NOTHING = NUMBER_GAPS - {"missing", "unknown", UNKNOWN_CELL}  # what a cell with no items may say
TYPED_SEPARATORS = re.compile(r"[;|,\n；，、]")
BRACKETED_ITEM = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|([^,]+))""")


def split(cell: str, separator: str) -> list[str]:
    """A cell's items as written. It may also be in brackets, as Python and JSON write a list."""
    text = cell.strip()
    is_bracketed = text[:1] + text[-1:] == "[]" and "]" not in text[:-1]
    pieces = map("".join, BRACKETED_ITEM.findall(text[1:-1])) if is_bracketed else text.split(separator)
    return [item for item in map(tidy, pieces) if item.casefold() not in NOTHING]


def key(item: str) -> str:
    """Equal for the spellings of one item."""
    return " ".join(fold(item).replace("_", " ").split())


def short_hash(item_key: str, buckets: int) -> int:
    return zlib.crc32(item_key.encode(errors="replace")) % buckets


@dataclass(frozen=True, eq=False, kw_only=True)
class ItemList(Compound):
    """`labels` has the common items, then the rare ones.

    A rare item may be someone's name. So it is found by a short hash that many words share, and exports have only that.
    """

    KIND = "list"
    TAG = "list"

    separator: str = ";"
    common: int = 0  # how many of the items
    hashes: tuple[int, ...] = ()  # of the rare items
    buckets: int = 1  # the number of possible hashes

    def __post_init__(self) -> None:
        if (
            self.buckets < 1
            or not self.separator
            or not 0 <= self.common == len(self._common_places)
            or None in self._names
        ):
            raise ValueError(f"the items of {self.name} do not fit together")

    def parts(self) -> Iterator[Feature]:
        for place in range(self.common + len(self.hashes)):
            if place in self._names:
                yield Feature(self._names[place], NO_YES, readable=True, changeable=True, askable=True)
            else:
                yield Feature(f"(rare item {place - self.common + 1})", NO_YES)

    def encode(self, cells: Sequence[str]) -> Array:
        """A cell is the whole list, unless it has a ? among its items: then the items that it lacks are unknown."""
        facts = np.zeros((self.common + len(self.hashes), len(cells)))
        places: dict[str, int | None] = {}
        for index, cell in enumerate(cells):
            items = self.items(cell, places)
            if UNKNOWN_CELL in items:
                facts[:, index] = np.nan
            for item in items:
                if (place := places[item]) is not None:
                    facts[place, index] = 1
        return facts

    def items(self, cell: str, places: dict[str, int | None] | None = None) -> list[str]:
        """The items in a cell, which a person may part otherwise than the table did. Each is added to `places`."""
        places, items = {} if places is None else places, []
        for piece in split(cell, self.separator):
            if piece not in places:
                places[piece] = self.place(piece)
            if places[piece] is not None or not TYPED_SEPARATORS.search(piece):
                items.append(piece)
            else:
                items += [item for part in TYPED_SEPARATORS.split(piece) for item in self.items(part, places)]
        return items

    def place(self, item: str) -> int | None:
        """An item's position among the features; None if it was not learned."""
        if item == UNKNOWN_CELL:
            return None
        place = self._common_places.get(item_key := key(item))
        return self._rare_places.get(short_hash(item_key, self.buckets)) if place is None else place

    @property
    def hint(self) -> str:
        example = f", such as {self.joined(self.labels[:2])}" if self.labels else ""
        return f"a list{example}"

    @property
    def summary(self) -> str:
        return f"any of {listing(self.labels)}" if self.labels else self.hint

    @property
    def disclosure(self) -> str:
        unnamed = self.common + len(self.hashes) - len(self.labels)
        return f"Short hashes, and no names, for the rare items of {self.name} ({unnamed:,})." if unnamed else ""

    def notes(self, cell: str) -> list[str]:
        unlearned = [item for item in self.items(cell) if item != UNKNOWN_CELL and self.place(item) is None]
        if not unlearned:
            return []
        close = [match for item in unlearned[:3] for match in get_close_matches(key(item), self.labels, 1, 0.75)]
        names, verb = (
            listing((f"'{excerpt(item)}'" for item in unlearned), 3),
            "plays" if len(unlearned) == 1 else "play",
        )
        guess = f" Did you mean {listing(close)}?" if close else ""
        return [f"In {self.name}, {names} {verb} no part: too few cases had that.{guess}"]

    def question(self, feature: Feature | None = None) -> str:
        return f"{self.name}: {feature.part if feature else 'which of these apply'}?"

    def details(self, cell: str, pushes: Array, slopes: Array) -> dict[str, float]:
        """An item counts by its absence too."""
        present = {self.place(item): item for item in self.items(cell)}
        details: dict[str, float] = {}
        for place, push in enumerate(pushes.tolist()):
            if place in self._names:
                name = self._names[place] if place in present else f"no {self._names[place]}"
            else:
                name = present.get(place, "no rare item")
            details[name] = details.get(name, 0) + push
        return {name: push for name, push in details.items() if push}

    def shared(self, written: Container[str] = ()) -> Self:
        kept = [item for item in self.labels[self.common :] if f"{self.name}: {item}" in written]
        return replace(self, labels=(*self.labels[: self.common], *kept))

    def normal(self, cell: str) -> str:
        return self.separator.join(sorted(set(map(key, split(cell, self.separator)))))

    def cell(self, given: Any) -> str:
        if isinstance(given, list | tuple | set | frozenset | np.ndarray):
            return self.joined([spell(item) for item in given])
        return super().cell(given)

    def joined(self, cells: Sequence[str]) -> str:
        spaced = self.separator + " " * (self.separator in ";,")
        return spaced.join(item for item in map(str.strip, cells) if item)

    def noticed(self, cell: str) -> str:
        items = self.items(cell)
        return cell if UNKNOWN_CELL in items else self.joined([*items, UNKNOWN_CELL])

    def restated(self, cell: str | None, facts: Array) -> str:
        given = {item: self.place(item) for item in self.items(cell or "") if item != UNKNOWN_CELL}
        kept = [item for item, place in given.items() if place is None or facts[place] == 1]
        added = [item for place, item in self._names.items() if facts[place] == 1 and place not in given.values()]
        return self.joined([*kept, *added, *[UNKNOWN_CELL] * bool(np.isnan(facts).any())])

    @cached_property
    def _names(self) -> dict[int | None, str]:
        """By place, for the items that have one."""
        return {self.place(item): item for item in self.labels}

    @cached_property
    def _common_places(self) -> dict[str, int]:
        return {key(item): place for place, item in enumerate(self.labels[: self.common])}

    @cached_property
    def _rare_places(self) -> dict[int, int]:
        return {each: place for place, each in enumerate(self.hashes, self.common)}
