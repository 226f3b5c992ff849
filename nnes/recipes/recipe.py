"""A recipe: a table, and all that is said about how to learn from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nnes.model.wording import Wording


@dataclass(frozen=True)
class Recipe:
    table: Path | str | None = None  # a file, or a database's URL
    name: str = ""
    about: str = ""
    target: tuple[str, ...] = ()  # none means the last column
    ignore: tuple[str, ...] = ()
    reading: Mapping[str, Any] = field(default_factory=dict)  # fields of Reading
    types: Mapping[str, str] = field(default_factory=dict)  # "number" or "category", by column
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # values from least to most, by column
    wording: Mapping[str, Wording] = field(default_factory=dict)  # by column
    settings: Mapping[str, Any] = field(default_factory=dict)  # fields of Settings
