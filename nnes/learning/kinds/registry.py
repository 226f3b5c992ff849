"""Every compound kind's two steps of learning, in the order in which the kinds are offered a column."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from nnes.arrays import Array
from nnes.learning.kinds import code, dates, lists, text
from nnes.learning.kinds.evidence import Candidate, Evidence, Fitted
from nnes.model.kinds.code import Code
from nnes.model.kinds.compound import Compound
from nnes.model.kinds.dates import Date
from nnes.model.kinds.lists import ItemList
from nnes.model.kinds.text import Text


class Learner(NamedTuple):
    # The column with just its name and conventions, or None if it is not of this kind.
    recognise: Callable[[Candidate], Compound | None]
    # From that column, its distinct cells and each case's index among them. A text is the reason to set it aside.
    fit: Callable[[Any, Sequence[str], Array, Evidence], Fitted | str]


LEARNERS: dict[type[Compound], Learner] = {
    Date: Learner(dates.recognise, dates.fit),
    ItemList: Learner(lists.recognise, lists.fit),
    Code: Learner(code.recognise, code.fit),
    Text: Learner(text.recognise, text.fit),
}
