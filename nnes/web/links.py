"""The secrets of the owner's link and of the consulting link."""

import hashlib
import secrets
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

from nnes.files import writing

Role = Literal["owner", "consult"]
ROLES: tuple[Role, ...] = get_args(Role)  # the stronger first
SECRET_BYTES = 24


class Links:
    """Each secret is a file that only the user can read. Replacing the file renews it, even for a running server."""

    def __init__(self, folder: Path) -> None:
        self._files = {role: folder / f"{role}.secret" for role in ROLES}
        self._name = folder.name
        for role, file in self._files.items():
            if not file.exists() or not self.token(role):
                self.renew(role)

    def token(self, role: Role) -> str:
        status = self._files[role].stat()
        return _read(self._files[role], (status.st_ino, status.st_mtime_ns))

    def renew(self, role: Role) -> None:
        """Shut out everyone who has the old link, or a cookie from it."""
        with writing(self._files[role], overwrite=True, sources=[None]) as draft:
            draft.write_text(secrets.token_urlsafe(SECRET_BYTES))

    def cookie(self, role: Role) -> tuple[str, str]:
        """Its name and value. Browsers send cookies to every port of a host, so the name tells servers apart."""
        return f"nnes-{role}-{self._name}", hashlib.sha256(f"cookie {self.token(role)}".encode()).hexdigest()

    def role_of_token(self, token: str) -> Role | None:
        return next((role for role in ROLES if _matches(token, self.token(role))), None)

    def role_of_cookies(self, cookies: dict[str, str]) -> Role | None:
        for role in ROLES:
            name, value = self.cookie(role)
            if _matches(cookies.get(name, ""), value):
                return role
        return None


@lru_cache(maxsize=8)
def _read(file: Path, stamp: tuple[int, int]) -> str:
    """`stamp` changes with the file, so that the cache does too."""
    return file.read_text().strip()


def _matches(given: str, secret: str) -> bool:
    return bool(given) and given.isascii() and secrets.compare_digest(given, secret)
