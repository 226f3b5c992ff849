"""Which knowledge base a path or URL means."""

import os

from nnes.errors import UsageError
from nnes.knowledge.database import Database
from nnes.knowledge.postgresql import Server
from nnes.knowledge.sqlite import File
from nnes.urls import POSTGRESQL, is_url, parse_url, without_password


def locate(location: str | os.PathLike[str] | None) -> Database:
    """The database at a path or URL, else at NNES_KB, else in the user's data folder. Nothing is opened."""
    text = os.fspath(location or os.environ.get("NNES_KB", ""))
    if not text:
        import platformdirs

        return File(platformdirs.user_data_path("nnes") / "knowledge.db", is_default=True)
    if not is_url(text):
        return File(text)
    url = parse_url(text)
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return File(str(url.database))
    if url.get_backend_name() in POSTGRESQL:
        return Server(url, without_password(text))
    raise UsageError(f"A knowledge base is a file or a postgresql:// URL, not {url.drivername}://.")
