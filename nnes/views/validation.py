"""How an expert's figures were held out, and what its answers lean on."""

from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.views.blocks import Blocks, Gap, Text
from nnes.views.forecasts import steps_view
from nnes.views.formats import percent

MOST_NAMED = 3
NOTABLE = 0.1  # a share of the influence on the answers


def validation_view(expert: Expert) -> Blocks:
    if isinstance(expert, Forecaster):
        yield from steps_view(expert)
        return
    yield Gap()
    if how := _how_held_out(expert):
        yield Text(how)
    shares = list(expert.importance().items())
    leading = [(name, share) for name, share in shares[:MOST_NAMED] if share >= NOTABLE] or shares[:1]
    if len(shares) > 1 and leading[0][1]:
        named = ", ".join(f"{name} ({percent(share)})" for name, share in leading)
        question = "Are they" if len(leading) > 1 else "Is it"
        yield Text(f"The answer leans most on {named}. {question} known before the answer is?")


def _how_held_out(expert: Expert) -> str:
    validation = expert.record.validation
    column = validation.get("column")
    if validation.get("by") == "time":
        others = f" of any other {group}" if (group := validation.get("group")) else ""
        order = f", by {column}" if column else ""
        return (
            f"Tested on later cases{order}: each was answered after learning only from earlier ones{others}. "
            "Further ahead than a sixth of the table, or once a trend turns, expect it to do worse."
        )
    if validation.get("by") == "group":
        return f"Tested on a new {column or 'group'} each time: all the rows of one were held out together."
    return "Tested on cases held out at random, each with any copies of it." if validation else ""
