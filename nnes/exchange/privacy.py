"""What stays behind when an expert is exported without its cases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.errors import KnowledgeError, listing
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.background.distribution import Background
from nnes.model.background.fitting import MOST_CASES
from nnes.model.columns import Attribute, withheld
from nnes.model.kinds.compound import Compound, Feature, columns_of
from nnes.model.record import Record
from nnes.model.subjects import subject_columns
from nnes.model.wording import Wording

COLUMN_SETTINGS = ("group", "order_by")


def without_cases(expert: Expert) -> Expert:
    """The expert with the same answers, but no cases, and no values of a column that the network does not read."""
    series = expert.series if isinstance(expert, Forecaster) else None
    subjects = [] if series else _subjects(expert)  # lags repeat one another's values, but name nobody
    used = {
        each: is_used
        for each, is_used in zip(expert.features, expert.mentioned.tolist(), strict=True)
        if not isinstance(each, Feature)
    }
    if read := [each.name for each in used if used[each] and each.name in subjects]:
        raise KnowledgeError(_refusal(expert, read))
    unread = {each.name for each in used if not used[each] and (each.labels or each.name in subjects)}
    written = set().union(*expert.rulebook.reads.values()) if expert.written else set[str]()
    attributes = tuple(feature for each in columns_of(expert.features) for feature in _shared(each, unread, written))
    known = {column.name for column in (*attributes, *expert.attributes, *expert.targets)}
    known |= {*series.keys, *series.columns} if series else set()
    return replace(
        expert,
        encoding=replace(expert.encoding, attributes=attributes),
        background=_background(expert.background, attributes, unread),
        record=_record(expert.record, known),
        wording=_wording(expert.wording, known, unread) | _item_wording(expert),
        cases=None,
    )


def _shared(column: Attribute, unread: set[str], written: set[str]) -> Sequence[Attribute]:
    if isinstance(column, Compound):
        return column.shared(written).features
    return [withheld(column) if column.name in unread else column]


def _subjects(expert: Expert) -> list[str]:
    """The attributes that identify subjects. Where the cases are missing, as many drawn from the background serve."""
    rows = [row for row, each in enumerate(expert.features) if not isinstance(each, Feature)]
    plain = [expert.features[row] for row in rows]
    if expert.cases is None:
        count = min(max(expert.record.rows, 1), MOST_CASES)
        return subject_columns(plain, expert.background.sample(count)[rows])
    solved = expert.solved
    return subject_columns([*plain, *expert.targets], np.vstack([solved.facts[rows], solved.truth]))


def _refusal(expert: Expert, subjects: Sequence[str]) -> str:
    other_way = " Or export it as YAML, `with_cases=True`, for someone who may see them." * (expert.cases is not None)
    return (
        f"This expert reads {listing(subjects)}, which identifies the subject of a few cases each, so the file would "
        f"give those cases away. Learn it from its table again, with `ignore=` for {listing(subjects)}.{other_way}"
    )


def _background(background: Background, attributes: tuple[Attribute, ...], unread: set[str]) -> Background:
    """Only a network that reads nothing has bins for unread attributes. Each one's are merged into a single bin."""
    arrays, bins = dict(background.arrays), background.bins
    merged = [index for index in bins.read if attributes[index].name in unread]
    kept, centres, spreads = np.ones(len(bins), bool), arrays["centres"].copy(), arrays["spreads"].copy()
    sizes = arrays["sizes"].copy()
    for index in merged:
        first = bins.starts[index]
        kept[first + 1 : first + sizes[index]] = False
        sizes[index], centres[first], spreads[first] = 1, 0, 0
    counts = np.add.reduceat(arrays["counts"], np.flatnonzero(kept), axis=1, dtype=arrays["counts"].dtype)
    changed: dict[str, Array] = {"sizes": sizes, "centres": centres[kept], "spreads": spreads[kept], "counts": counts}
    return Background(attributes, arrays | changed)


def _record(record: Record, known: set[str]) -> Record:
    """A column that was set aside keeps only its place."""
    places = [name if name in known else _unnamed(place, known) for place, name in enumerate(record.columns, 1)]
    given, settings = (
        {key: value for key, value in each.items() if key not in COLUMN_SETTINGS}
        for each in (record.given, record.settings)
    )
    validation = {key: value if key == "by" or value in known else None for key, value in record.validation.items()}
    shared = replace(record, columns=tuple(places), given=given, settings=settings, validation=validation)
    return replace(shared, origin="", ignored={}, notes=(), corrections=())


def _unnamed(place: int, taken: set[str]) -> str:
    name = f"column_{place}"
    while name in taken:
        name += "_"
    return name


def _item_wording(expert: Expert) -> dict[str, Wording]:
    """A compound column keeps the meanings of only the items that the export names."""
    return {
        column.name: replace(words, meanings={item: text for item, text in words.meanings.items() if item in named})
        for column in expert.layout.compounds
        if (words := expert.wording.get(column.name))
        for named in [column.shared().labels]
    }


def _wording(wording: Mapping[str, Wording], known: set[str], unread: set[str]) -> dict[str, Wording]:
    """An unread attribute is never asked for, and its question may well list its values."""
    return {name: words for name, words in wording.items() if name in known - unread}
