"""Options declared once, as fields of a frozen dataclass.

A field's declaration gives its flag, its recipe key, its check, its error and its entry in the manual.
"""

import dataclasses
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from nnes.errors import UsageError, choices

Options = TypeVar("Options")


@dataclass(frozen=True)
class Kind:
    """What an option may hold. `parse` takes typed text or a Python value, and raises ValueError for any other."""

    legal: str
    parse: Callable[[Any], Any]
    words: tuple[str, ...] = ()  # all that it may hold, where those are a few words


def option(default: Any, kind: Kind, meaning: str) -> Any:
    return dataclasses.field(default=default, metadata={"kind": kind, "meaning": meaning})


def one_of(*words: str) -> Kind:
    return Kind(" or ".join(words), lambda value: words[words.index(str(value).strip().lower())], words)


def number(low: float, high: float = math.inf, *, whole: bool = False, above: bool = False) -> Kind:
    """A number from `low`, or from just `above` it, to `high`."""

    def parse(value: Any) -> float:
        parsed = float(value)
        if not (math.isfinite(parsed) and low <= parsed <= high) or (above and parsed == low) or (whole and parsed % 1):
            raise ValueError(value)
        return int(parsed) if whole else parsed

    span = f"{'above' if above else 'from'} {low:,.12g}" + (f" up to {high:,.12g}" if high < math.inf else "")
    return Kind(f"a {'whole ' * whole}number {span}", parse)


def _switch(value: Any) -> bool:
    return bool(["no", "yes", "false", "true", "off", "on", "0", "1"].index(str(value).strip().lower()) % 2)


TEXT = Kind("text", str)
SWITCH = Kind("yes or no", _switch)


def declared(options: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(options) if "kind" in field.metadata}


def canonical(key: str) -> str:
    return key.strip().lower().replace("-", "_")


def checked(options: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The given values, parsed for a dataclass of options. None means that one was not given."""
    fields = declared(options)
    parsed = {}
    for key, value in given.items():
        name = canonical(key)
        if name not in fields:
            raise UsageError(f"There is no setting '{key}'. {choices(name, fields)}")
        kind: Kind = fields[name].metadata["kind"]
        try:
            if value is not None:
                parsed[name] = kind.parse(value)
        except (ValueError, TypeError):
            raise UsageError(f"{name} cannot be '{value}'. It must be {kind.legal}.") from None
    return parsed


def updated(options: Options, given: Mapping[str, Any]) -> Options:
    return dataclasses.replace(options, **checked(options, given))  # type: ignore[type-var]


def values(options: Any) -> dict[str, Any]:
    """The declared options as plain JSON data."""
    found = {name: getattr(options, name) for name in declared(options)}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in found.items()}
