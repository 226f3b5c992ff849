"""Uploads and downloads. Each has a private folder and a random id, so a request never names a path."""

import os
import re
import secrets
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from fastapi import HTTPException
from starlette.datastructures import UploadFile

from nnes.errors import TableError, UsageError
from nnes.recipes.files import SUFFIXES
from nnes.tables.databases import is_database

KEPT_SECONDS = 24 * 3600
MOST_FILES = 50
LONGEST_STEM, LONGEST_SUFFIX = 50, 10  # characters, of up to four bytes each
UNSAFE = re.compile(r'[<>:"/\\|?*]')


@dataclass(frozen=True)
class Held:
    id: str
    path: Path

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def address(self) -> str:
        return f"/owner/files/{self.id}"

    @property
    def is_yaml(self) -> bool:
        return self.path.suffix.lower() in SUFFIXES


class Files:
    """The latest MOST_FILES, each for a day at most, and none once the server has stopped."""

    def __init__(self, parent: Path) -> None:
        for left in parent.glob("files-*"):  # by a server that was killed
            if time.time() - left.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
        self._folder = Path(tempfile.mkdtemp(prefix="files-", dir=parent))
        self._held, self._lock = dict[str, tuple[Held, float]](), threading.Lock()

    def reserve(self, name: str) -> Held:
        """A place for a file that is still to be written."""
        id = secrets.token_hex(8)
        held = Held(id, self._folder / id / safe_name(name))
        held.path.parent.mkdir(0o700, parents=True)
        with self._lock:
            self._held[id] = held, time.monotonic() + KEPT_SECONDS
        self.forget_old()
        return held

    def reserve_for(self, expert: str, suffix: str) -> Held:
        return self.reserve(f"{UNSAFE.sub('_', expert).strip('. ') or 'expert'}.{suffix}")

    def receive(self, upload: object) -> Held:
        """Keep a form's file. A database is refused, since a view in it could make the server run any query."""
        if not isinstance(upload, UploadFile) or not upload.filename:
            raise UsageError("Choose a file first.")
        held = self.reserve(upload.filename)
        with held.path.open("wb") as file:
            shutil.copyfileobj(upload.file, file)
        if is_database(held.path):
            held.path.unlink()
            raise TableError(f"{held.name} is a database. Save the table that you want as CSV or as a workbook.")
        return held

    def receive_table(self, upload: object) -> Held:
        if (held := self.receive(upload)).is_yaml:
            raise TableError(f"{held.name} is a recipe or an exported expert, not a table.")
        return held

    def get(self, id: str) -> Held:
        held, _ = self._held.get(id, (None, 0))
        if held is None or not held.path.is_file():
            raise HTTPException(404, "That file is no longer kept. Please start again.")
        return held

    def without_paths(self, message: str) -> str:
        return re.sub(re.escape(f"{self._folder}{os.sep}") + "[0-9a-f]+.", "", message)

    def forget_old(self) -> None:
        with self._lock:
            expired = [id for id, (_, expiry) in self._held.items() if expiry < time.monotonic()]
            for id in {*expired, *list(self._held)[:-MOST_FILES]}:
                shutil.rmtree(self._held.pop(id)[0].path.parent, ignore_errors=True)

    def close(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def safe_name(given: str) -> str:
    """The last step of whatever a browser sent, as a name that any file system takes."""
    last = re.split(r"[/\\]", given)[-1]
    name = PureWindowsPath(UNSAFE.sub("_", "".join(filter(str.isprintable, last))).strip(". ") or "table")
    return f"{name.stem[:LONGEST_STEM]}{name.suffix[:LONGEST_SUFFIX]}"
