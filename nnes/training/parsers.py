"""Parsers that the default and the published settings share."""

import re
from typing import Any

from nnes.options import Kind, number


def whole(low: int, high: int = 10_000_000) -> Kind:
    return number(low, high, whole=True)


def items(given: Any, separators: str = ",") -> list[Any]:
    """The items of a list, or of one typed as text, such as `8,4` or `[8, 4]`."""
    if isinstance(given, list | tuple):
        return list(given)
    return re.split(rf"[{separators}\s]+", str(given).strip("[]() "))


def layer_sizes(given: Any, widest: int) -> tuple[int, ...]:
    """Hidden layers, from `8,4`, `8-4` or a list. `none` and `0` mean that there are none."""
    sizes = items(given, "-,")
    if [str(size).lower() for size in sizes] in (["none"], ["0"]):
        return ()
    return tuple(map(whole(1, widest).parse, sizes))
