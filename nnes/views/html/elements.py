"""Markup in which any plain string is escaped, and the stylesheet that goes with it."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from markupsafe import Markup, escape

Content: TypeAlias = str | Iterable["Content"]


def tag(name: str, /, *content: Content, **attributes: str | float | None) -> Markup:
    """An element. `class_` and `aria_label` give class and aria-label, and an attribute that is None is left out."""
    spelt = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(_spelt(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{name}{spelt}>{joined(content)}</{name}>")


def joined(content: Content) -> Markup:
    return escape(content) if isinstance(content, str) else Markup("".join(map(joined, content)))


def scrolling(content: Content, label: str) -> Markup:
    """Something that may be wider than a phone. It takes the focus, so that the arrow keys can scroll it."""
    return tag("div", content, class_="scroll", tabindex=0, role="group", aria_label=label)


@cache
def stylesheet() -> str:
    return (files(__package__) / "site.css").read_text(encoding="utf-8")


def _spelt(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(float(value), 2):g}"
