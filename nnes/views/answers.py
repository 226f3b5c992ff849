"""An answer."""

from nnes.errors import listing
from nnes.expert import Answer
from nnes.model.cautions import rests_on_cases
from nnes.model.inference import Inference, ranking
from nnes.model.model import Model
from nnes.model.outputs import COVERAGE, Verdicts
from nnes.model.rare_events import RareEvent
from nnes.views.blocks import Blocks, Text
from nnes.views.formats import amount, chance
from nnes.views.written import fired_view, open_view

RUNNERS_UP = 3
LEAST_LEADING = 0.01  # a class that is less likely is not among the leaders
PHRASE_WORDS, PHRASE_LETTERS = 3, 32  # at most
NO_ANSWER, CERTAIN = "no answer", "certain, by rule"


def class_text(expert: Model, target: str, label: str) -> str:
    """A class by its meaning, where that is a short phrase rather than a sentence."""
    meaning = expert.words(target).meanings.get(label, "")
    return meaning if 0 < len(meaning.split()) <= PHRASE_WORDS and len(meaning) <= PHRASE_LETTERS else label


def verdict_text(expert: Model, verdict: Verdicts) -> str:
    """The class, or the value with its unit."""
    target, value = verdict.target, verdict.values[0]
    return (
        amount(value, target, expert.words(target.name).unit)
        if target.is_number
        else class_text(expert, target.name, value)
    )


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
    if not verdict.is_answered:
        return NO_ANSWER
    if verdict.certain[0]:
        return f"{verdict_text(expert, verdict)} ({CERTAIN})"
    if event := expert.rare_events.get(verdict.target.name):
        return f"{verdict_text(expert, verdict)} (risk of {event.name_in(verdict)}: {risk_text(event, verdict)})"
    sureness = interval_text(expert, verdict) if verdict.confidences is None else chance(verdict.confidences[0])
    return f"{verdict_text(expert, verdict)} ({sureness})"


def summary(answer: Inference) -> str:
    """The whole answer on one line, with any proviso."""
    several = len(answer.verdicts) > 1
    return "; ".join(
        f"{each.target.name} " * several + headline(answer.expert, each) + _proviso(answer, each)
        for each in answer.verdicts
    )


def leaders(answer: Inference, most: int = 3) -> str:
    """How the answer stands, on one line."""
    first, *others = answer.verdicts
    if others:
        return ", ".join(f"{each.target.name} {headline(answer.expert, each)}" for each in answer.verdicts)
    if first.certain[0] or not first.is_answered:
        return headline(answer.expert, first)
    event = answer.expert.rare_events.get(first.target.name)
    if event and first.target.width - len(event.rule_classes) == 2 and event.name_in(first) == event.name:
        return f"risk of {event.name} {risk_text(event, first)}"
    likeliest = [(label, share) for label, share in _contenders(answer, first).items() if share >= LEAST_LEADING][:most]
    texts = (f"{class_text(answer.expert, first.target.name, label)} {chance(share)}" for label, share in likeliest)
    return ", ".join(texts) or headline(answer.expert, first)


def answer_view(answer: Answer, reasons_follow: bool = False) -> Blocks:
    """The reasons give the rules that fired in full, so those are left to them."""
    yield from verdicts_view(answer)
    if not reasons_follow:
        yield from fired_view(answer)
    yield from open_view(answer)
    expert = answer.expert
    declared = {each.name for each in expert.attributes if each.origin == "declared"}
    averaged = [name for name in answer.unknown if name not in declared]
    if averaged and rests_on_cases(expert, answer.verdicts)[0]:
        yield Text((f"Unknown, and averaged over: {listing(averaged, most=8)}", "faint"))
    yield from most_helpful_view(expert, answer.most_helpful)


def verdicts_view(answer: Answer) -> Blocks:
    for verdict in answer.verdicts:
        if verdict.is_answered:
            yield from (_value if verdict.target.is_number else _class)(answer, verdict)
        else:
            yield Text(f"{verdict.target.name}: ", (NO_ANSWER, "warning"), f". {answer.refusal_on(verdict)}")


def most_helpful_view(expert: Model, name: str | None) -> Blocks:
    if name:
        yield Text("It would help most to know ", (name, "strong"), f". {expert.words(name).question}".rstrip())


def _contenders(answer: Inference, verdict: Verdicts) -> dict[str, float]:
    """The ranking, without the classes that rules exclude. With no network, only those that a rule speaks for."""
    shares = ranking(verdict) or {}
    if answer.trace is None:
        return shares
    favoured = {verdict.values[0], *answer.trace.favoured(verdict.target)}
    return {
        label: share for label, share in shares.items() if share and (answer.expert.has_network or label in favoured)
    }


def _proviso(answer: Inference, verdict: Verdicts) -> str:
    proviso = answer.proviso_on(verdict)
    return f", provided that {proviso}" if proviso else ""


def _verdict_line(answer: Inference, verdict: Verdicts, sureness: str) -> Text:
    result = verdict_text(answer.expert, verdict) if verdict.target.is_number else verdict.values[0]
    proviso = _proviso(answer, verdict)
    sureness = CERTAIN if verdict.certain[0] else sureness
    return Text(f"{verdict.target.name}: ", (result, "result"), (proviso, "warning"), f"  ({sureness})")


def _class(answer: Inference, verdict: Verdicts) -> Blocks:
    expert, label, others = answer.expert, verdict.values[0], _contenders(answer, verdict)
    yield _verdict_line(answer, verdict, f"confidence {chance(others.pop(label))}")
    event = None if verdict.certain[0] else expert.rare_events.get(verdict.target.name)
    if event:
        yield Text(f"Risk of {event.name_in(verdict)}: ", (risk_text(event, verdict), "strong"), inset=True)
    words, caveat = expert.words(verdict.target.name), ", on that condition" * bool(answer.proviso_on(verdict))
    for heading, text in (("Meaning", words.meanings.get(label)), (f"Advice{caveat}", words.advice.get(label))):
        if text:
            yield Text(f"{heading}: {text}", inset=True)
    runners_up = [f"{other} {chance(share)}" for other, share in list(others.items())[:RUNNERS_UP]]
    if runners_up and (not event or len(others) > 1):
        yield Text((f"Runners-up: {', '.join(runners_up)}", "faint"), inset=True)
    if not expert.has_network and not verdict.certain[0]:
        yield Text(("With no cases to go by, what the chances leave is divided evenly.", "faint"), inset=True)


def _value(answer: Inference, verdict: Verdicts) -> Blocks:
    yield _verdict_line(answer, verdict, f"{COVERAGE:.0%} interval: {interval_text(answer.expert, verdict)}")
