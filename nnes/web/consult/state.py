"""Where a consultation stands. All of it is in the page's address, so Back, reload and a second tab just work."""

import hashlib
import json
import secrets
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self
from urllib.parse import urlencode

from fastapi import Depends, Request

from nnes.consulting.consultation import Consultation
from nnes.errors import UsageError
from nnes.expert import Answer, Expert
from nnes.model.kinds.compound import Compound
from nnes.web.interviews import resume
from nnes.web.site import NamedExpert, slug, unslug

GIVEN, REPLY, UNKNOWN = "f.", "r.", "u."  # each goes before an attribute's name, in the query
LONGEST_ADDRESS = 30_000  # characters; a browser also sends it as the referrer, and servers take about 64 kB

Facts = tuple[tuple[str, str | None], ...]


@dataclass(frozen=True)
class State:
    expert: Expert
    reference: str  # as the address names it
    given: Facts = ()  # in the form with all the facts
    replies: Facts = ()  # to questions, in order; None is "I don't know"
    visit: str = ""  # random, so that two people with the same replies are two consultations
    replaces: str = ""  # the id of a finished consultation whose replies are being changed

    @property
    def talk(self) -> Consultation[Answer]:
        return resume(self.expert, self.given, self.replies)

    @property
    def facts(self) -> dict[str, str | None]:
        return dict(self.given + self.replies)

    @property
    def id(self) -> str:
        """Of the finished consultation. A form that is sent twice is kept once, and two tabs that diverge are two."""
        return hashlib.sha256(json.dumps([self.visit, self.expert.name, self.facts]).encode()).hexdigest()[:24]

    def told(self, attribute: str, reply: str | None) -> Self:
        """With one more reply, or an earlier one changed in its place. A list overrides replies about its items."""
        column = self.expert.attribute(attribute)
        parts = {each.name for each in column.features} if isinstance(column, Compound) else set()
        given, replies = dict(self.given), {name: fact for name, fact in self.replies if name not in parts}
        (given if attribute in given else replies)[attribute] = reply
        return replace(self, given=tuple(given.items()), replies=tuple(replies.items()))

    def begun(self) -> Self:
        return replace(self, visit=self.visit or secrets.token_urlsafe(9))

    def reopened(self) -> Self:
        return replace(self, replaces=self.id)

    def previous(self) -> Self:
        return replace(self, replies=self.replies[:-1])

    @property
    def query(self) -> list[tuple[str, str]]:
        facts = [(GIVEN + name, fact) for name, fact in self.given if fact is not None]
        facts += [(UNKNOWN + name, "") if fact is None else (REPLY + name, fact) for name, fact in self.replies]
        return facts + [(key, value) for key, value in (("visit", self.visit), ("replaces", self.replaces)) if value]

    def home(self, page: str = "") -> str:
        return f"/consult/{slug(self.reference)}{page}"

    def url(self, page: str = "", **more: str) -> str:
        query = "&".join(filter(None, [self._encoded, urlencode(more)]))
        return self.home(page) + f"?{query}" * bool(query)

    @cached_property
    def _encoded(self) -> str:
        return urlencode(self.query)

    def check(self) -> None:
        """Raise if the expert refuses one of the facts, or the address would be too long to open."""
        if len(self.url()) > LONGEST_ADDRESS:
            raise UsageError("That is more text than one consultation can hold. Shorten the longest reply.")
        _ = self.talk


async def state_of(request: Request, name: str, expert: NamedExpert) -> State:
    query = request.query_params
    given = {key[2:]: value for key, value in query.items() if key[:2] == GIVEN}
    replies = {
        key[2:]: None if key[:2] == UNKNOWN else value for key, value in query.items() if key[:2] in (REPLY, UNKNOWN)
    }
    visit, replaces = query.get("visit", ""), query.get("replaces", "")
    return State(expert, unslug(name), tuple(given.items()), tuple(replies.items()), visit, replaces)


CurrentState = Annotated[State, Depends(state_of)]
