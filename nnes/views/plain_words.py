"""What an expert is for and how good it is, for readers who know no statistics."""

from collections.abc import Mapping
from typing import Any

from nnes.errors import listing
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.outputs import COVERAGE
from nnes.model.targets import Target
from nnes.operations.charts import Confusion
from nnes.views.blocks import Blocks, Bullets, Table, Text
from nnes.views.formats import amount, count, percent
from nnes.views.scores import NAIVE

Score = Mapping[str, Any]
MOST_MISTAKES = 3


def purpose(expert: Expert) -> str:
    if expert.about:
        return expert.about
    if isinstance(expert, Forecaster):
        return f"Forecasts {expert.series.target} up to {expert.series.clock.span(expert.series.horizon)} ahead."
    targets = " and ".join(target.name for target in expert.targets)
    return f"Works out {targets} from {listing(expert.importance(), most=4)}."


def class_name(expert: Expert, target: Target, label: str) -> str:
    """A class with its meaning, where that is short enough to read as a name."""
    meaning = expert.words(target.name).meanings.get(label, "")
    return f"{meaning} ({label})" if 0 < len(meaning) <= 30 else label


def headline_figures(expert: Expert, target: Target, score: Score) -> list[tuple[str, str]]:
    """The expert's figure and its simple rivals', each with what it is the figure of."""
    unit, trivial = expert.words(target.name).unit, "the average" if target.is_number else "the commonest"
    rivals = {"this expert": score, "a linear model": score.get("linear"), f"always {trivial}": score.get("trivial")}
    if isinstance(expert, Forecaster):
        rivals = {"this expert": score, **{name: score.get(key) for key, name in NAIVE.items()}}
    return [
        (amount(each["mae"], target, unit) if target.is_number else percent(each["accuracy"]), name)
        for name, each in rivals.items()
        if each
    ]


def quality_view(expert: Expert, target: Target, score: Score) -> Blocks:
    figure = headline_figures(expert, target, score)[0][0]
    tested = f"It was tested on {count(score['cases'], 'case')}, each kept from it while it learned. "
    if target.is_number:
        yield Text(tested, f"Its answer for {target.name} was ", (f"off by {figure}", "strong"), " on average.")
    else:
        yield Text(tested, "It got ", (f"{figure} right", "strong"), f" for {target.name}.")
    if score.get("skilled") is False:
        yield Text(("That is no better than guessing, beyond luck. Do not rely on its answers.", "error"))


def mistakes_view(expert: Expert, target: Target, score: Score) -> Blocks:
    mistakes = [
        f"It took “{class_name(expert, target, true)}” for “{class_name(expert, target, said)}” in "
        f"{cases:,} of {count(score['classes'][true]['cases'], 'case')}."
        for true, said, cases in Confusion.of("", score).mistakes(MOST_MISTAKES)
    ]
    yield Bullets(mistakes) if mistakes else Text(f"It made no mistake about {target.name} in the test.")


def classes_view(expert: Expert, target: Target, score: Score) -> Blocks:
    rows = [
        [class_name(expert, target, label), f"{each['cases']:,}", percent(each["recall"]), percent(each["precision"])]
        for label, each in score["classes"].items()
    ]
    yield Table([target.name, "cases", "found (recall)", "right when answered (precision)"], rows, "lrrr")


def calibration_view(target: Target, score: Score) -> Blocks:
    if "coverage" in score:
        yield Text(
            f"Each answer for {target.name} comes with an interval that should hold the true value {COVERAGE:.0%} of "
            "the time. In the test it did so ",
            (f"{score['coverage']:.0%} of the time", "strong"),
            ".",
        )
    if "calibration_error" in score:
        yield Text(
            f"When it is 80% sure of {target.name}, it should be right 80 times in 100. In the test, how sure it was "
            "and how often it was right were ",
            (f"{100 * score['calibration_error']:.1f} points apart", "strong"),
            " on average (calibration error).",
        )


def advice_view(expert: Expert, target: Target) -> Blocks:
    """What each class means and calls for, where the recipe says."""
    words = expert.words(target.name)
    said = {title: texts for title, texts in (("meaning", words.meanings), ("advice", words.advice)) if texts}
    if said:
        rows = [[label, *(texts.get(label, "") for texts in said.values())] for label in target.labels]
        yield Table([target.name, *said], [[(label, "strong"), *rest] for label, *rest in rows])
