"""Answers as a file, in the format that its extension names."""

import os
import sys
from collections.abc import Iterable

import polars as pl

from nnes.files import writing


def write_table(frames: Iterable[pl.DataFrame], path: str | os.PathLike[str], overwrite: bool = False) -> None:
    if path == "-":
        sys.stdout.write(pl.concat(frames).write_csv())
        return
    with writing(path, overwrite) as draft:
        pl.concat(frames).write_csv(draft)
