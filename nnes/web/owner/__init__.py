"""The owner's pages."""

from fastapi import APIRouter

from nnes.web.owner import (
    answering,
    editing,
    forecasting,
    learning,
    overview,
    progress,
    reviewing,
    sharing,
    teaching,
    versions,
)
from nnes.web.owner.context import lifespan

router = APIRouter(prefix="/owner", lifespan=lifespan)
router.add_api_route("", overview.home)
for topic in (answering, editing, forecasting, learning, overview, progress, reviewing, sharing, teaching, versions):
    router.include_router(topic.router)
