"""A consultation: what a question would decide, the conclusion, and what other facts would change."""

from collections.abc import Iterable

from nnes.consulting.consultation import Consultation
from nnes.expert import Answer
from nnes.views.answers import headline, leaders, most_helpful_view, verdicts_view
from nnes.views.blocks import Blocks, Gap, Note, Table, Text
from nnes.views.formats import chance, count, facts_text, value_text
from nnes.views.reasons import reasons_view


def why_view(talk: Consultation[Answer], attribute: str) -> Blocks:
    expert, replies = talk.answer.expert, talk.why(attribute)
    if not replies:
        yield Text(f"Of what is still unknown, {attribute} is likely to tell the most.", inset=True)
        return
    name, about = replies[0].reply.attribute.name, " about" * replies[0].reply.attribute.is_number
    rows = [
        (value_text(expert, name, each.reply.value), chance(each.chance), leaders(each.answer, most=2))
        for each in replies
    ]
    yield Table([f"  If {name} is{about}", "chance", "the answer would stand at"], rows, "lrl", inset=True)


def conclusion_view(talk: Consultation[Answer]) -> Blocks:
    answer = talk.answer
    asked = f"After {count(len(talk.asked), 'question')}, of {len(answer.expert.attributes):,} attributes"
    yield from (*reasons_view(answer.reasons), Gap(), Text((f"{asked}, {_outlook(talk)}.", "faint")))
    yield from verdicts_view(answer)
    if not talk.settled or answer.most_helpful in talk.asked:
        yield from most_helpful_view(answer)
    yield from map(Note, answer.notes)


def _outlook(talk: Consultation[Answer]) -> str:
    if talk.answer.unfamiliar:
        return "the answer is in doubt"
    if talk.testing:
        return "the answer has not been fully checked"
    if not talk.settled:
        return f"the chance that more facts would change the answer is {chance(talk.risk)}"
    return "further questions are unlikely to change the answer" if talk.risk else "the answer has settled"


def whatif_view(before: Answer, after: Answer, changed: Iterable[str]) -> Blocks:
    expert = before.expert
    names = [expert.attribute(name).name for name in changed]
    yield Text(f"With {' and '.join(facts_text(expert, {name: after.known.get(name, 'unknown') for name in names}))}:")
    yield from verdicts_view(after)
    yield Text((f"Before, it was {'; '.join(headline(expert, each) for each in before.verdicts)}.", "faint"))
    yield from map(Note, after.notes)
