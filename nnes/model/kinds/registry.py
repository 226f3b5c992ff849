"""Every compound kind, by its name in the stored form."""

from nnes.model.kinds.code import Code
from nnes.model.kinds.compound import Compound
from nnes.model.kinds.dates import Date
from nnes.model.kinds.lists import ItemList
from nnes.model.kinds.text import Text

KINDS: dict[str, type[Compound]] = {kind.TAG: kind for kind in (Date, ItemList, Code, Text)}
TYPES = ("number", "category", "text", "list", "date")  # what a user may say that a column is
