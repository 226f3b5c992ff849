"""What the consulting pages' forms send, and the finishing of a consultation."""

from collections import defaultdict
from typing import Annotated

from fastapi import Depends, Request

from nnes.errors import UsageError
from nnes.web.consult.state import State
from nnes.web.schemas import LONGEST_FACT, MOST_FACTS
from nnes.web.site import Site


async def _sent(request: Request) -> defaultdict[str, list[str]]:
    sent = defaultdict[str, list[str]](list)
    async with request.form(max_files=0, max_fields=MOST_FACTS) as form:
        for name, text in form.multi_items():
            if len(str(text)) > LONGEST_FACT:
                raise UsageError(f"A reply can have up to {LONGEST_FACT:,} characters. Go back, and shorten it.")
            sent[name].append(str(text))
    return sent


Sent = Annotated[defaultdict[str, list[str]], Depends(_sent)]


def keep(site: Site, state: State) -> None:
    """Store a finished consultation for the owner to review. It is on the disk before its verdict is shown."""
    expert, answer = state.expert, state.talk.answer
    names = [target.name for target in expert.targets]
    answers = answer.value if len(names) > 1 else {names[0]: answer.value}
    if answer.known:
        site.consultations.add(state.id, expert.name, expert.version or 0, answer.known, answers, state.replaces)
