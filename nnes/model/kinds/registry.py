"""Every compound kind, by its name in the stored form."""

from nnes.model.kinds.compound import Compound
from nnes.model.kinds.dates import Date
from nnes.model.kinds.lists import ItemList

KINDS: dict[str, type[Compound]] = {kind.TAG: kind for kind in (Date, ItemList)}
TYPES = ("number", "category", "text", "list", "date")  # what a user may say that a column is
