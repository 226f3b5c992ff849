"""Writing a file whole or not at all, and no more openly than what it came from."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_IRGRP, S_IROTH

from nnes.errors import Error

Source = str | os.PathLike[str] | None  # of a file's contents: another file, or None for a server or a stream
OWNER, GROUP, OTHERS = 0o700, 0o070, 0o007


class FileError(Error):
    """A file cannot be written."""


@contextmanager
def writing(path: str | os.PathLike[str], overwrite: bool = False, sources: Sequence[Source] = ()) -> Iterator[Path]:
    """Yield a draft's path beside the target, with the same extension. The draft becomes the target on success.

    It is open to nobody who cannot read all the `sources`.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))  # write through a link, not over it
    draft = target.with_name(f".nnes-{os.urandom(6).hex()}{target.suffix}")
    try:
        _check_free(target, path, overwrite)
        draft.touch(0o666 & _allowed(sources), exist_ok=False)
        if target.exists():
            draft.chmod((target.stat().st_mode | 0o200) & _allowed(sources))  # a private file stays private
        restrict(draft, sources)
        yield draft
        _check_free(target, path, overwrite)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def restrict(path: Path, sources: Sequence[Source]) -> None:
    """Close a file to whoever cannot read all the `sources`."""
    status = path.stat()
    if excess := status.st_mode & (GROUP | OTHERS) & ~_allowed(sources, status.st_gid):
        with suppress(PermissionError):  # another user's file, or a drive that has no modes
            path.chmod(status.st_mode & ~excess)


def _allowed(sources: Sequence[Source], group: int | None = None) -> int:
    """The permission bits that a file made from the sources may have, given its group if that is known yet."""
    allowed = OWNER | GROUP | OTHERS
    for source in sources:
        if source is None or not (file := Path(source).expanduser()).is_file():
            return OWNER
        status = file.stat()
        if not status.st_mode & S_IROTH:
            allowed &= OWNER | GROUP if status.st_mode & S_IRGRP and group in (None, status.st_gid) else OWNER
    return allowed


def _check_free(target: Path, shown: object, overwrite: bool) -> None:
    if not target.parent.is_dir():
        raise FileError(f"Cannot write {shown}: there is no folder {target.parent}. Make it first.")
    if target.exists() and not target.is_file():
        raise FileError(f"Cannot write {shown}: it is a folder or a device. Give the name of a file.")
    if target.exists() and not overwrite:
        raise FileError(f"{shown} already exists. Choose another name, or replace it with `force=True`.")
