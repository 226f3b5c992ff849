"""An answer."""

from nnes.errors import listing
from nnes.expert import Answer
from nnes.model.answers import Inference, ranking
from nnes.model.model import Model
from nnes.model.outputs import COVERAGE, Verdicts
from nnes.model.rare_events import RareEvent
from nnes.views.blocks import Blocks, Text
from nnes.views.formats import amount, chance

RUNNERS_UP = 3
LEAST_LEADING = 0.01  # a class that is less likely is not among the leaders


def verdict_text(expert: Model, verdict: Verdicts) -> str:
    """The label, or the value with its unit."""
    target, value = verdict.target, verdict.values[0]
    return amount(value, target, expert.words(target.name).unit) if target.is_number else value


def interval_text(expert: Model, verdict: Verdicts) -> str:
    assert verdict.intervals is not None
    target, (low, high) = verdict.target, verdict.intervals[0]
    return f"{amount(low, target)} to {amount(high, target, expert.words(target.name).unit)}"


def times_text(event: RareEvent, risk: float) -> str:
    """A risk as a multiple of the usual one, which goes before the words "the usual risk"."""
    times = risk / event.usual
    if abs(times - 1) < 0.1:
        return "about"
    return "under 0.1 times" if times < 0.1 else f"{times:.{int(times < 9.95)}f}".removesuffix(".0") + " times"


def risk_text(event: RareEvent, verdict: Verdicts) -> str:
    """Such as: 21%, 4.2 times the usual 5.0%."""
    risk = event.risks(verdict).item()
    return f"{chance(risk)}, {times_text(event, risk)} the usual {chance(event.usual)}"


def headline(expert: Model, verdict: Verdicts) -> str:
    """The answer for one target, and how sure it is."""
    if event := expert.rare_events.get(verdict.target.name):
        return f"{verdict_text(expert, verdict)} (risk of {event.name}: {risk_text(event, verdict)})"
    sureness = interval_text(expert, verdict) if verdict.confidences is None else chance(verdict.confidences[0])
    return f"{verdict_text(expert, verdict)} ({sureness})"


def leaders(answer: Inference, most: int = 3) -> str:
    """How the answer stands, on one line."""
    first, *others = answer.verdicts
    if others:
        return ", ".join(f"{each.target.name} {headline(answer.expert, each)}" for each in answer.verdicts)
    if first.target.width == 2 and (event := answer.expert.rare_events.get(first.target.name)):
        return f"risk of {event.name} {risk_text(event, first)}"
    likeliest = [(label, share) for label, share in (ranking(first) or {}).items() if share >= LEAST_LEADING][:most]
    return ", ".join(f"{label} {chance(share)}" for label, share in likeliest) or headline(answer.expert, first)


def answer_view(answer: Answer) -> Blocks:
    yield from verdicts_view(answer)
    if answer.unknown:
        yield Text((f"Unknown, and averaged over: {listing(answer.unknown, most=8)}", "faint"))
    yield from most_helpful_view(answer)


def verdicts_view(answer: Answer) -> Blocks:
    for verdict in answer.verdicts:
        yield from (_value if verdict.target.is_number else _class)(answer.expert, verdict)


def most_helpful_view(answer: Answer) -> Blocks:
    if name := answer.most_helpful:
        yield Text("It would help most to know ", (name, "strong"), f". {answer.expert.words(name).question}".rstrip())


def _class(expert: Model, verdict: Verdicts) -> Blocks:
    label, others, words = verdict.values[0], ranking(verdict) or {}, expert.words(verdict.target.name)
    yield Text(f"{verdict.target.name}: ", (label, "result"), f"  (confidence {chance(others.pop(label))})")
    if event := expert.rare_events.get(verdict.target.name):
        yield Text(f"Risk of {event.name}: ", (risk_text(event, verdict), "strong"), inset=True)
    for heading, text in (("Meaning", words.meanings.get(label)), ("Advice", words.advice.get(label))):
        if text:
            yield Text(f"{heading}: {text}", inset=True)
    runners_up = [f"{other} {chance(probability)}" for other, probability in list(others.items())[:RUNNERS_UP]]
    if not event or len(others) > 1:
        yield Text((f"Runners-up: {', '.join(runners_up)}", "faint"), inset=True)


def _value(expert: Model, verdict: Verdicts) -> Blocks:
    interval = f"  ({COVERAGE:.0%} interval: {interval_text(expert, verdict)})"
    yield Text(f"{verdict.target.name}: ", (verdict_text(expert, verdict), "result"), interval)
