"""Recognise a column of lists, and choose the items to learn from."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array, spaced
from nnes.cells import readings
from nnes.learning.kinds.evidence import Candidate, Evidence, Fitted
from nnes.learning.kinds.mentions import is_personal_item
from nnes.model.kinds.compound import UNKNOWN_CELL
from nnes.model.kinds.lists import ItemList, key, short_hash, split
from nnes.tables.categories import Categories

CLEAR_SEPARATORS = (";", "|", "；", "、", "\n")
DOUBTFUL_SEPARATORS = (",", "，", "/", "+")  # these also occur within a label, a name or a sentence
SAMPLE = 2000  # distinct cells
FEWEST_CELLS = 4
SEVERAL = 0.25  # the share of the distinct cells that must have several items
RECURRING = 0.7  # the share of the items, as they occur, that must be in several distinct cells
UNORDERED = 0.3  # and that must be seen in more than one place
MOST_WORDS = 4  # in an item, on average
FEW_ITEMS, MOST_ITEMS = 100, 300  # among more than a few, an item must be in two cases
SHARED_BY = 10  # an export names an item only if this many individuals have it
FALSE_MATCHES = 0.002  # the chance that an item never seen has the hash of a rare one


def recognise(candidate: Candidate) -> ItemList | None:
    if not isinstance(candidate.parsed, Categories):
        return None
    labels = candidate.parsed.labels
    if len(labels) < FEWEST_CELLS and not candidate.asked:
        return None
    # The labels have lost their line breaks.
    texts = ItemList(candidate.name).cells(candidate.table.column(candidate.name)).drop_nulls().unique().sort()
    cells = texts.gather(spaced(len(texts), SAMPLE)).to_list()
    present = [each for each in (*CLEAR_SEPARATORS, *DOUBTFUL_SEPARATORS) if any(each in cell for cell in cells)]
    separator = next((each for each in present if _are_lists(cells, each)), None)
    if separator is None and candidate.asked:
        separator = next((each for each in present if each not in "/+"), present[0] if present else ";")
    return ItemList(candidate.name, separator=separator) if separator else None


def _are_lists(cells: Sequence[str], separator: str) -> bool:
    """Whether short items recur in different combinations, and not at fixed places as in `Smith, John`."""
    lists = [items for cell in cells if (items := list(map(key, split(cell, separator))))]
    counts = Counter(item for items in lists for item in set(items))
    total = sum(map(len, lists))
    if sum(len(items) > 1 for items in lists) <= SEVERAL * len(lists) or counts.total() < 0.95 * total:
        return False
    is_clear = separator in CLEAR_SEPARATORS or all(cell.startswith("[") for cell in cells)
    # After a comma, a later place counts as one, since the end of an address moves with its length.
    places = {(item, place if is_clear else min(place, 1)) for items in lists for place, item in enumerate(items)}
    unordered = [item for item, count in Counter(item for item, _ in places).items() if count > 1]
    return (
        sum(count for count in counts.values() if count > 1) >= RECURRING * total
        and sum(counts[item] for item in unordered) >= UNORDERED * total
        and sum(len(item.split()) * count for item, count in counts.items()) <= MOST_WORDS * total
        and (is_clear or _are_more_than_labels(lists, counts, separator))
    )


def _are_more_than_labels(lists: Sequence[list[str]], counts: Counter[str], separator: str) -> bool:
    """Whether there are more combinations than items, and they are no pairs such as A/G, nor figures such as 1/8/24."""
    are_pairs = all(len(items) == 2 for items in lists)
    are_figures = separator in "/+" and sum(map(bool, map(readings, counts))) > len(counts) / 2
    return len(lists) > max(FEWEST_CELLS, len(counts)) and not are_pairs and not are_figures


def fit(column: ItemList, cells: Sequence[str], codes: Array, evidence: Evidence) -> Fitted | str:
    spellings, holders = _survey(column, cells, codes)
    shared_by = _individuals_with(holders, codes, evidence.individuals)
    fewest = 1 if len(holders) <= FEW_ITEMS else 2
    varying = [item for item in holders if len(holders[item]) < len(cells) and shared_by[item] >= fewest]
    kept = sorted(varying, key=lambda item: (-shared_by[item], item))[:MOST_ITEMS]
    named = {key(item): item for item in evidence.named}
    if not kept and not named:
        return "a list whose items do not repeat" if len(holders) > FEW_ITEMS else "the same list in every case"
    spelt = {item: spellings[item].most_common(1)[0][0] for item in holders}
    every = [spelt[item] for item in kept]
    public = (item for item in kept if shared_by[item] >= SHARED_BY and not is_personal_item(spelt[item], every))
    common = sorted({*named, *public})
    others = [item for item in kept if item not in common]
    buckets = int(len(others) / FALSE_MATCHES) + 1
    # Two items with one hash share a feature, under the commoner one's name. The order of the hashes hides the names'.
    rare = dict(sorted({short_hash(item, buckets): item for item in reversed(others)}.items()))
    labels = tuple(spelt.get(item) or named[item] for item in (*common, *rare.values()))
    column = replace(column, labels=labels, common=len(common), hashes=tuple(rare), buckets=buckets)
    notes = [
        f"A rule names '{named[item]}', which no case has in {column.name}." for item in named if item not in holders
    ]
    if len(varying) > MOST_ITEMS:
        notes.append(f"{column.name} has {len(holders):,} different items. The {MOST_ITEMS} commonest are used.")
    return Fitted(column, column.encode(cells)[:, codes], tuple(notes))


def _survey(
    column: ItemList, cells: Sequence[str], codes: Array
) -> tuple[dict[str, Counter[str]], dict[str, set[int]]]:
    """By each item's key: the number of cases with each spelling of it, and the cells that have it."""
    spellings, holders = defaultdict[str, Counter[str]](Counter), defaultdict[str, set[int]](set)
    for index, (cell, cases) in enumerate(zip(cells, np.bincount(codes).tolist(), strict=True)):
        for item in split(cell, column.separator):
            if item != UNKNOWN_CELL:
                spellings[key(item)][item] += cases
                holders[key(item)].add(index)
    return spellings, holders


def _individuals_with(holders: dict[str, set[int]], codes: Array, individuals: Array) -> dict[str, int]:
    by_cell = defaultdict[int, set[int]](set)
    for code, individual in zip(codes.tolist(), individuals.tolist(), strict=True):
        by_cell[code].add(individual)
    return {item: len(set().union(*(by_cell[index] for index in cells))) for item, cells in holders.items()}
