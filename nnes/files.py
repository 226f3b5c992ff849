"""Writing a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nnes.errors import Error


class FileError(Error):
    """A file cannot be written."""


@contextmanager
def writing(path: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a draft's path beside the target, with the same extension. The draft becomes the target on success."""
    target = Path(os.path.realpath(Path(path).expanduser()))  # write through a link, not over it
    draft = target.with_name(f".nnes-{os.urandom(6).hex()}{target.suffix}")
    try:
        _check_free(target, path, overwrite)
        draft.touch(exist_ok=False)
        if target.exists():
            draft.chmod(target.stat().st_mode | 0o200)  # a private file stays private
        yield draft
        _check_free(target, path, overwrite)
        draft.replace(target)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _check_free(target: Path, shown: object, overwrite: bool) -> None:
    if not target.parent.is_dir():
        raise FileError(f"Cannot write {shown}: there is no folder {target.parent}. Make it first.")
    if target.exists() and not target.is_file():
        raise FileError(f"Cannot write {shown}: it is a folder or a device. Give the name of a file.")
    if target.exists() and not overwrite:
        raise FileError(f"{shown} already exists. Choose another name, or replace it with --force.")
