"""An answer on the screen."""

from nnes.encoding.outputs import COVERAGE, Verdicts
from nnes.errors import listing
from nnes.reasoning.answers import Answer, ranking
from nnes.reasoning.wording import Wording
from nnes.shell.formats import amount, chance
from nnes.shell.screen import Screen

RUNNERS_UP = 3


def show_answer(screen: Screen, answer: Answer) -> None:
    for verdict in answer.verdicts:
        show = _show_value if verdict.target.is_number else _show_class
        show(screen, verdict, answer.expert.words(verdict.target.name))
    if answer.unknown:
        screen.say((f"Unknown, and averaged over: {listing(answer.unknown, most=8)}", "dim"))


def _show_class(screen: Screen, verdict: Verdicts, words: Wording) -> None:
    label, others = verdict.values[0], ranking(verdict) or {}
    screen.say(f"{verdict.target.name}: ", (label, "bold green"), f"  (confidence {chance(others.pop(label))})")
    for heading, text in (("Meaning", words.meanings.get(label)), ("Advice", words.advice.get(label))):
        if text:
            screen.say(f"  {heading}: {text}")
    runners_up = [f"{other} {chance(probability)}" for other, probability in list(others.items())[:RUNNERS_UP]]
    screen.say((f"  Runners-up: {', '.join(runners_up)}", "dim"))


def _show_value(screen: Screen, verdict: Verdicts, words: Wording) -> None:
    assert verdict.intervals is not None
    target, (low, high) = verdict.target, verdict.intervals[0]
    interval = f"  ({COVERAGE:.0%} interval: {amount(low, target)} to {amount(high, target, words.unit)})"
    screen.say(f"{target.name}: ", (amount(verdict.values[0], target, words.unit), "bold green"), interval)
