"""Each attribute's importance and effect, as bars and graphs."""

from collections.abc import Sequence

from markupsafe import Markup

from nnes.expert import Expert
from nnes.operations.charts import Graph, Series
from nnes.operations.effects import Effect
from nnes.views.blocks import Bar
from nnes.views.formats import amount, count, percent
from nnes.views.html.charts import figure
from nnes.views.html.elements import tag
from nnes.views.html.graphs import draw_graph, legend
from nnes.views.html.rendering import bar, bar_row

MOST_BARS = 12


def importance_bars(expert: Expert) -> Markup:
    """A fact that is in no table has no cases to measure it on, so it is left out."""
    learned = {each.name for each in expert.attributes if each.origin == "cases"}
    bars = [Bar(name, percent(share), share) for name, share in expert.importance().items() if name in learned]
    if len(bars) > MOST_BARS + 1:
        rest = sum(each.size for each in bars[MOST_BARS:])
        bars[MOST_BARS:] = [Bar(f"{count(len(bars) - MOST_BARS, 'other')} together", percent(rest), rest)]
    return _bars(bars)


def draw_effects(expert: Expert, effects: Sequence[Effect]) -> Markup:
    """A target's effects share one scale, so that a weak one looks weak."""
    drawn = []
    for target in expert.targets:
        own = [effect for effect in effects if effect.target.name == target.name]
        answers = [answer for effect in own for row in effect.answers.values() for answer in row.tolist()]
        reach = [min(answers, default=0), max(answers, default=0)]
        drawn.append([_curves(expert, effect, reach) for effect in own if effect.attribute.is_number])
        drawn.append([_levels(expert, effect, reach) for effect in own if not effect.attribute.is_number])
    return tag("div", drawn, class_="charts small")


def _curves(expert: Expert, effect: Effect, reach: list[float]) -> Markup:
    name, target = effect.attribute.name, effect.target
    scale = 1 if target.is_number else 100
    in_order = [label for label in target.labels or [target.name] if label in effect.answers]
    series = [Series(label, effect.facts, scale * effect.answers[label]) for label in in_order]
    heights = _with_unit(expert, target.name) if target.is_number else "% chance"
    graph = Graph(name, _with_unit(expert, name), heights, series)
    outcome = _outcome(effect) if len(series) == 1 else f"chance of each {target.name}"
    return figure(name, _hint(outcome), draw_graph(graph, [scale * each for each in reach]), legend(graph))


def _levels(expert: Expert, effect: Effect, reach: list[float]) -> Markup:
    attribute, target = effect.attribute, effect.target
    meanings, unit, bars = expert.words(attribute.name).meanings, expert.words(target.name).unit, []
    for fact, size in zip(effect.facts, next(iter(effect.answers.values())).tolist(), strict=True):
        value = attribute.spell(fact)
        text = amount(size, target, unit) if target.is_number else f"{size:.0%}"
        bars.append(Bar(meanings.get(value) or value or "(blank)", text, size))
    return figure(attribute.name, _hint(_outcome(effect)), _bars(bars, reach))


def _outcome(effect: Effect) -> str:
    target = effect.target
    return (
        f"average {target.name}" if target.is_number else f"chance that {target.name} is {next(iter(effect.answers))}"
    )


def _hint(text: str) -> Markup:
    return tag("p", text, class_="hint")


def _with_unit(expert: Expert, name: str) -> str:
    return f"{name} ({unit})" if (unit := expert.words(name).unit) else name


def _bars(bars: Sequence[Bar], reach: Sequence[float] = ()) -> Markup:
    sizes = [0, *reach, *(each.size for each in bars)]
    span = max(sizes) - min(sizes) or 1
    rows = (bar_row(each, bar(-min(sizes) / span, each.size / span)) for each in bars)
    return tag("table", tag("tbody", rows), class_="bars")
