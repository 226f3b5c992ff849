"""An attribute whose labels an export left out, because the network does not read it. It accepts any value."""

from nnes.model.columns import ANY_VALUE, Attribute, Column


def withheld(attribute: Attribute) -> Attribute:
    return Attribute(attribute.name, (ANY_VALUE,), blank=attribute.blank)


def is_withheld(column: Column) -> bool:
    return isinstance(column, Attribute) and column.labels == (ANY_VALUE,)
