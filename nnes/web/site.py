"""All that one server holds, and the dependencies through which routes reach it."""

import hashlib
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import platformdirs
from fastapi import Depends, HTTPException, Request
from fastapi.concurrency import run_in_threadpool

from nnes.expert import Expert
from nnes.knowledge.store import KnowledgeBase
from nnes.web.address import Address
from nnes.web.experts import Experts
from nnes.web.links import Links, Role
from nnes.web.records import Consultations, Records, Shares

SLASH = "@-"  # stands for a slash in an expert's name, which can hold no @
OWNER_ONLY = "This page is for the owner. Open the owner's link, which nnes serve printed."


class Site:
    def __init__(self, kb: KnowledgeBase, address: Address) -> None:
        self.kb, self.address, self.folder = kb, address, private_folder(kb)
        records = Records(self.folder)
        self.links = Links(self.folder)
        self.experts = Experts(kb, Shares(records))
        self.consultations = Consultations(records)

    def link(self, role: Role) -> str:
        return f"{self.address.url}/?token={self.links.token(role)}"


def private_folder(kb: KnowledgeBase) -> Path:
    """One for each knowledge base, but away from it, since people share that."""
    name = hashlib.sha256(str(kb.file or kb.database).encode(errors="replace")).hexdigest()[:12]
    folder = platformdirs.user_data_path("nnes") / "serve" / name
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def slug(name: str) -> str:
    """An expert's name or reference, as one step of a URL's path. A browser would take dots alone for a folder."""
    return quote(name.replace("/", SLASH), safe="@") + "@" * (not name.strip("."))


def unslug(step: str) -> str:
    return step.replace(SLASH, "/").removesuffix("@")


async def site_of(request: Request) -> Site:
    return request.app.state.site


async def role_of(request: Request) -> Role:
    return request.state.role


async def require_owner(request: Request) -> None:
    if request.state.role != "owner":
        raise HTTPException(403, OWNER_ONLY)


ThisSite = Annotated[Site, Depends(site_of)]
Visitor = Annotated[Role, Depends(role_of)]


async def named_expert(request: Request, name: str) -> Expert:
    """The expert of a route's `{name}`, as far as the visitor may see it."""
    experts: Experts = request.app.state.site.experts
    wanted = unslug(name), request.state.role
    return experts.at_hand(*wanted) or await run_in_threadpool(experts.load, *wanted)


NamedExpert = Annotated[Expert, Depends(named_expert)]
