"""The sections of an expert's page, in the browser and in a report."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from markupsafe import Markup

from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.targets import Target
from nnes.operations.charts import Confusion
from nnes.operations.plotting import fit_charts, learning_charts
from nnes.operations.reporting import Report
from nnes.operations.risk_charts import calibration_charts, precision_recall_charts, roc_charts
from nnes.views import plain_words
from nnes.views.blocks import Block, Note
from nnes.views.evolved import evolved_view
from nnes.views.formats import count, local_time, set_aside
from nnes.views.html.effects import draw_effects, importance_bars
from nnes.views.html.elements import Content, joined, tag
from nnes.views.html.networks import draw_network
from nnes.views.html.rendering import render
from nnes.views.reasons import rules_view
from nnes.views.scores import scores_view
from nnes.views.validation import validation_view
from nnes.views.written import written_view

Section = Callable[[Report], Iterator[Content]]


def sections(report: Report) -> Markup:
    """Each section that has something to say of this expert."""
    filled = ((title, joined(section(report))) for title, section in SECTIONS.items())
    return joined(tag("section", tag("h2", title), content, class_="card") for title, content in filled if content)


def quality(expert: Expert) -> Iterator[Content]:
    for target, score in _scored(expert):
        yield _blocks(plain_words.quality_view(expert, target, score))
        figures = plain_words.headline_figures(expert, target, score)
        measure = tag("small", " off" if target.is_number else " right")
        tiles = (tag("div", tag("dt", name), tag("dd", figure, measure)) for figure, name in figures)
        yield tag("dl", tiles, class_="figures")


def _quality(report: Report) -> Iterator[Content]:
    expert = report.expert
    if _scored(expert):
        yield from quality(expert)
        yield _blocks([*scores_view(expert.record.held_out), *validation_view(expert)])
    elif not expert.has_network:
        yield tag("p", "It has no cases to be tested on. It is as good as its rules, and answers only where one fires.")
    yield _blocks(map(Note, expert.record.notes))


def _answers(report: Report) -> Iterator[Content]:
    for target in report.expert.targets:
        yield _blocks(plain_words.advice_view(report.expert, target))


def _mistakes(report: Report) -> Iterator[Content]:
    expert = report.expert
    for target, score in _scored(expert):
        if "confusion" in score:
            yield _blocks(plain_words.mistakes_view(expert, target, score))
            yield _blocks(plain_words.classes_view(expert, target, score))
    if expert.cases and any(target.is_number for target, _ in _scored(expert)):
        yield tag("p", "Each dot is a tested case. The further it lies from the dashed line, the larger the mistake.")
    yield _blocks(
        chart if isinstance(chart, Confusion) else replace(chart, x_label="true value", y_label="its answer")
        for chart in fit_charts(expert)
    )
    if curves := [*roc_charts(expert), *precision_recall_charts(expert)]:
        yield tag("p", "Finding more of a class costs more false alarms. These curves show that trade.")
        yield _blocks(curves)


def _calibration(report: Report) -> Iterator[Content]:
    for target, score in _scored(report.expert):
        yield _blocks(plain_words.calibration_view(target, score))
    yield _blocks(calibration_charts(report.expert))


def _importance(report: Report) -> Iterator[Content]:
    if not (report.expert.has_network and any(report.expert.importance().values())):
        return
    yield tag("p", "Each attribute's share of the influence on its answers.")
    yield importance_bars(report.expert)
    if report.effects:
        yield tag("h3", "How each one moves the answer")
        yield tag("p", "The average answer as one fact changes. It shows the expert's view, not a proven cause.")
        yield draw_effects(report.expert, report.effects)


def _rules(report: Report) -> Iterator[Content]:
    if report.rules:
        yield tag("p", "These were found by watching the network. They sum it up; it does not follow them exactly.")
        yield _blocks(rules_view(report.expert, report.rules))
    yield _blocks(evolved_view(report.expert))


def _written(report: Report) -> Iterator[Content]:
    yield _blocks(written_view(report.expert))


def _learning(report: Report) -> Iterator[Content]:
    expert, record = report.expert, report.expert.record
    source = f" of {record.origin}" * bool(record.origin)
    learned = f"It learned from {count(record.rows, 'case')}{source}." if record.rows else "It was written as rules."
    yield tag("p", f"{learned} This is version {expert.version}, stored {local_time(report.created)}.")
    if record.ignored:
        yield tag("p", f"Set aside: {set_aside(record.ignored)}.")
    if charts := list(learning_charts(expert)):
        yield tag("p", "A genetic algorithm (GA) chose the network, and backpropagation (BP) tuned it.")
        yield _blocks(charts)


def _network(report: Report) -> Iterator[Content]:
    if report.diagram is None or not report.diagram.layers[0].size:
        return
    shape = report.expert.network.shape
    shortcut = " The inputs also reach the answers directly, which is not drawn." * shape.shortcut
    shortcut += " In a forecaster, the network only corrects a linear forecast." * isinstance(report.expert, Forecaster)
    size = f"It has {count(shape.inputs, 'input')} and {count(shape.size, 'weight')}."
    yield tag("p", f"Facts enter on the left. The heavier a line, the stronger the connection. {size}{shortcut}")
    yield draw_network(report.diagram)


def _scored(expert: Expert) -> list[tuple[Target, plain_words.Score]]:
    scores = expert.record.held_out
    return [(target, scores[target.name]) for target in expert.targets if target.name in scores]


def _blocks(blocks: Iterable[Block]) -> Markup:
    return render(blocks, level=3)


SECTIONS: dict[str, Section] = {
    "How good is it?": _quality,
    "What its answers mean": _answers,
    "Where it goes wrong": _mistakes,
    "Can its confidence be trusted?": _calibration,
    "What matters to it": _importance,
    "What its owner told it": _written,
    "What it learned, as rules": _rules,
    "How it was made": _learning,
    "The network": _network,
}
