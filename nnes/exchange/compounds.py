"""Compound columns in the stored form. Each kind's own dataclass declares and checks its fields."""

from collections.abc import Sequence
from dataclasses import fields

from nnes.exchange import form
from nnes.exchange.plain import plain, require, typed
from nnes.model.columns import Attribute
from nnes.model.kinds.compound import Compound


def stored_compound(column: Compound) -> form.Compound:
    """Of the fields that every attribute has, it keeps only those that the kind uses."""
    unused = plain(Attribute(""))
    own = {name: value for name, value in plain(column).items() if name not in unused or value != unused[name]}
    return form.Compound(column.TAG, own)


def with_sources(attributes: Sequence[Attribute], stored: Sequence[form.Compound]) -> tuple[Attribute, ...]:
    """The stored attributes, with each compound column's own features in the places of theirs."""
    features, rows = list(attributes), {each.name: row for row, each in enumerate(attributes)}
    for index, each in enumerate(stored):
        column = _compound(each, f"compounds[{index}]")
        require(column.features and column.name not in rows, f"compounds[{index}] has no features, or a name in use")
        first = rows.get(column.features[0].name, len(rows))
        place = slice(first, first + len(column.features))
        described = [[(each.name, each.labels) for each in some] for some in (features[place], column.features)]
        require(described[0] == described[1], f"the features of {column.name} are not among the attributes")
        features[place] = column.features
    return tuple(features)


def _compound(stored: form.Compound, place: str) -> Compound:
    from nnes.model.kinds.registry import KINDS  # late, because most experts have none, and `ask` must start quickly

    require(stored.kind in KINDS, f"{place} is of an unknown kind")
    kind = KINDS[stored.kind]
    require(stored.fields.keys() <= {each.name for each in fields(kind)}, f"{place} has an unknown field")
    return typed(kind, stored.fields, place)
