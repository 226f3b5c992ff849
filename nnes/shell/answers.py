"""An answer on the screen."""

from nnes.errors import listing
from nnes.expert import Answer
from nnes.model.answers import Inference, ranking
from nnes.model.model import Model
from nnes.model.outputs import COVERAGE, Verdicts
from nnes.shell.formats import amount, chance
from nnes.shell.screen import Screen

RUNNERS_UP = 3
ALSO_RAN = 0.01  # a class that is less likely is not among the leaders


def verdict_text(expert: Model, verdict: Verdicts) -> str:
    """The label, or the value with its unit."""
    target, value = verdict.target, verdict.values[0]
    return amount(value, target, expert.words(target.name).unit) if target.is_number else value


def interval_text(expert: Model, verdict: Verdicts) -> str:
    assert verdict.intervals is not None
    target, (low, high) = verdict.target, verdict.intervals[0]
    return f"{amount(low, target)} to {amount(high, target, expert.words(target.name).unit)}"


def headline(expert: Model, verdict: Verdicts) -> str:
    """The answer for one target, and how sure it is."""
    sureness = interval_text(expert, verdict) if verdict.confidences is None else chance(verdict.confidences[0])
    return f"{verdict_text(expert, verdict)} ({sureness})"


def leaders(answer: Inference, most: int = 3) -> str:
    """How the answer stands, on one line."""
    first, *others = answer.verdicts
    if others:
        return ", ".join(f"{each.target.name} {headline(answer.expert, each)}" for each in answer.verdicts)
    likeliest = [(label, share) for label, share in (ranking(first) or {}).items() if share >= ALSO_RAN][:most]
    return ", ".join(f"{label} {chance(share)}" for label, share in likeliest) or headline(answer.expert, first)


def show_answer(screen: Screen, answer: Answer) -> None:
    for verdict in answer.verdicts:
        show = _show_value if verdict.target.is_number else _show_class
        show(screen, answer.expert, verdict)


def show_unknown(screen: Screen, answer: Answer) -> None:
    if answer.unknown:
        screen.say((f"Unknown, and averaged over: {listing(answer.unknown, most=8)}", "dim"))
    show_most_helpful(screen, answer)


def show_most_helpful(screen: Screen, answer: Answer) -> None:
    if name := answer.most_helpful:
        screen.say("It would help most to know ", (name, "bold"), f". {answer.expert.words(name).question}".rstrip())


def _show_class(screen: Screen, expert: Model, verdict: Verdicts) -> None:
    label, others, words = verdict.values[0], ranking(verdict) or {}, expert.words(verdict.target.name)
    screen.say(f"{verdict.target.name}: ", (label, "bold green"), f"  (confidence {chance(others.pop(label))})")
    for heading, text in (("Meaning", words.meanings.get(label)), ("Advice", words.advice.get(label))):
        if text:
            screen.say(f"  {heading}: {text}")
    runners_up = [f"{other} {chance(probability)}" for other, probability in list(others.items())[:RUNNERS_UP]]
    screen.say((f"  Runners-up: {', '.join(runners_up)}", "dim"))


def _show_value(screen: Screen, expert: Model, verdict: Verdicts) -> None:
    interval = f"  ({COVERAGE:.0%} interval: {interval_text(expert, verdict)})"
    screen.say(f"{verdict.target.name}: ", (verdict_text(expert, verdict), "bold green"), interval)
