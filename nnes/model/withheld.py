"""An attribute whose labels an export left out, because the network does not read it. It accepts any value."""

from typing import Any

from nnes.cells import is_gap, spell
from nnes.model.columns import UNKNOWN, Attribute, Column

ANY_VALUE = "(any value)"  # its only label


def withheld(attribute: Attribute) -> Attribute:
    return Attribute(attribute.name, (ANY_VALUE,), blank=attribute.blank)


def is_withheld(column: Column) -> bool:
    return isinstance(column, Attribute) and column.labels == (ANY_VALUE,)


def parse_any(attribute: Attribute, given: Any) -> float:
    """A value as the attribute's one label. A gap is unknown, unless the cases had blanks."""
    if given is None or (isinstance(given, float) and given != given):
        return UNKNOWN
    return UNKNOWN if is_gap(spell(given)) and not attribute.blank else 0
