"""Experts, answers, reasons and rules, as a notebook shows them."""

from functools import singledispatch

from markupsafe import Markup

from nnes.expert import Answer, Expert
from nnes.explaining.reasons import Reasons
from nnes.explaining.rule_lists import Rules
from nnes.model.answers import Answers
from nnes.views.answers import answer_view
from nnes.views.blocks import Heading, Note, Table, Text
from nnes.views.formats import count, title
from nnes.views.html.effects import importance_bars
from nnes.views.html.elements import Content, stylesheet, tag
from nnes.views.html.expert_page import quality
from nnes.views.html.rendering import render
from nnes.views.plain_words import purpose
from nnes.views.reasons import reasons_view, rules_view
from nnes.views.written import written_view

MOST_ROWS = 10


def notebook_html(thing: object) -> str:
    """The stylesheet is nested inside one class, so that it leaves the rest of the notebook alone."""
    style = tag("style", Markup(f".nnes-output {{ {stylesheet()} }}"))
    return str(tag("div", style, tag("div", _content(thing), class_="nnes"), class_="nnes-output"))


@singledispatch
def _content(thing: object) -> Content:
    return tag("pre", repr(thing))


@_content.register
def _expert(expert: Expert) -> Content:
    return [
        render([Heading(title(expert) or "An expert"), Text(purpose(expert))], level=3),
        quality(expert),
        importance_bars(expert) if expert.has_network else "",
        render(written_view(expert), level=4),
        render(map(Note, expert.record.notes)),
    ]


@_content.register
def _answer(answer: Answer) -> Content:
    return render([*answer_view(answer), *map(Note, answer.notes)], level=3)


@_content.register
def _answers(answers: Answers) -> Content:
    frame = answers.to_polars()
    rows = [["" if cell is None else str(cell) for cell in row] for row in frame.head(MOST_ROWS).rows()]
    align = "".join("r" if kind.is_numeric() else "l" for kind in frame.dtypes)
    size = f"The first {MOST_ROWS} of " * (frame.height > MOST_ROWS) + count(frame.height, "answer")
    return render([Table(frame.columns, rows, align), Text((f"{size}.", "faint"))])


@_content.register
def _reasons(reasons: Reasons) -> Content:
    return render(reasons_view(reasons), level=3)


@_content.register
def _rules(rules: Rules) -> Content:
    return render(rules_view(rules.expert, rules), level=3)
