"""The `recall` setting: a class, and the share of its cases to find."""

from collections.abc import Mapping
from typing import Any

from nnes.options import Kind, number


def _recall(given: Any) -> dict[str, float]:
    pairs = list(given.items()) if isinstance(given, Mapping) else [str(given).rsplit(":", 1)]
    if len(pairs) > 1:
        raise ValueError(given)
    return {str(label).strip(): parse_share(share) for label, share in pairs}


def parse_share(given: Any) -> float:
    text = str(given).strip()
    return float(number(0, 1, above=True).parse(float(text[:-1]) / 100 if text.endswith("%") else text))


RECALL = Kind("one class and a share above 0 and up to 1, such as fault:0.9", _recall)
