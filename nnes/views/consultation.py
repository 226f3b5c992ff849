"""A consultation: what a question would decide, the conclusion, and what other facts would change."""

from collections.abc import Iterable, Sequence

from nnes.consulting.consultation import Consultation, LikelyReply
from nnes.errors import listing
from nnes.expert import Answer
from nnes.model.model import Model
from nnes.views.answers import headline, leaders, most_helpful_view, verdicts_view
from nnes.views.blocks import Blocks, Gap, Note, Table, Text
from nnes.views.formats import chance, count, facts_text
from nnes.views.reasons import meant, reasons_view
from nnes.views.written import fired_view, open_view, rules_table


def why_view(talk: Consultation[Answer], attribute: str) -> Blocks:
    route, opened, replies = talk.serves(attribute), talk.opens(attribute), talk.why(attribute)
    if not talk.question(attribute).offer_blank:
        replies = [each for each in replies if each.reply.value != ""]
    if route:
        yield from (Text(f"I need {attribute} to decide rule {route[-1].number}:", inset=True), rules_table(route))
    if opened:
        yield Text(f"It tells me whether to ask for {listing(opened)}.", inset=True)
    if replies:
        yield _replies_table(talk.answer.expert, replies)
    elif not route and not opened:
        yield Text(f"Of what is still unknown, {attribute} is likely to tell the most.", inset=True)


def _replies_table(expert: Model, replies: Sequence[LikelyReply]) -> Table:
    attribute, has_chances = replies[0].reply.attribute, replies[0].chance is not None
    rows = [
        [meant(expert, attribute.name, each.reply.value), *_likelihood(each), leaders(each.answer, most=2)]
        for each in replies
    ]
    header = [f"  If {attribute.name} is{' about' * attribute.is_number}", *["chance"] * has_chances]
    return Table([*header, "the answer would stand at"], rows, "lrl" * has_chances, inset=True)


def _likelihood(reply: LikelyReply) -> list[str]:
    return [] if reply.chance is None else [chance(reply.chance)]


def conclusion_view(talk: Consultation[Answer]) -> Blocks:
    answer = talk.answer
    asked = f"After {count(len(talk.asked), 'question')}, of {count(len(answer.expert.attributes), 'attribute')}"
    yield from (Gap(), Text((f"{asked}, {_outlook(talk)}.", "faint")), *verdicts_view(answer), *open_view(answer))
    if not talk.settled:
        yield from most_helpful_view(answer.expert, talk.most_helpful)
    yield from map(Note, answer.notes)
    yield from reasons_view(answer.reasons)


def _outlook(talk: Consultation[Answer]) -> str:
    if not all(each.is_answered for each in talk.answer.verdicts):
        return "the rules give no answer"
    if talk.answer.trace and talk.answer.trace.threats:
        return "an open rule could still overturn the answer"
    if talk.answer.unfamiliar:
        return "the answer is in doubt"
    if talk.testing:
        return "the answer has not been fully checked"
    if not talk.settled and not talk.risk:
        return "more facts could change the answer"
    if not talk.settled:
        return f"the chance that more facts would change the answer is {chance(talk.risk)}"
    return "further questions are unlikely to change the answer" if talk.risk else "the answer has settled"


def whatif_view(before: Answer, after: Answer, changed: Iterable[str]) -> Blocks:
    expert = before.expert
    names = [expert.attribute(name).name for name in changed]
    yield Text(f"With {' and '.join(facts_text(expert, {name: after.known.get(name, 'unknown') for name in names}))}:")
    yield from verdicts_view(after)
    if before.trace:
        yield from (*fired_view(after, before.trace.about_targets), *open_view(after, before.trace.threats))
    yield Text((f"Before, it was {'; '.join(headline(expert, each) for each in before.verdicts)}.", "faint"))
    yield from map(Note, after.notes)
