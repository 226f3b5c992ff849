"""Plain data as YAML and back, through the parser's events: no tag is obeyed and no alias is expanded."""

import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import yaml

from nnes.exchange.plain import FormatError, require, spelt

MOST_VALUES = 5_000_000
DEEPEST = 16
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,19})(\.[0-9]*(?:e[-+][0-9]+)?)?")
_NOT_FINITE = {"inf": ".inf", "-inf": "-.inf", "nan": ".nan"}
_WORDS = {"true": True, "false": False, "null": None, ".inf": np.inf, "-.inf": -np.inf, ".nan": np.nan}
_resolver = yaml.resolver.Resolver()


def dump(data: Any, stream: IO[str]) -> None:
    def events() -> Iterator[yaml.Event]:
        yield from (yaml.StreamStartEvent(), yaml.DocumentStartEvent())
        yield from _counted(_events(data))
        yield from (yaml.DocumentEndEvent(), yaml.StreamEndEvent())

    yaml.emit(events(), stream, yaml.CSafeDumper, width=120, allow_unicode=True)


def load(text: bytes) -> Any:
    """The one document in a text, or a FormatError."""
    try:
        documents = _build(_counted(yaml.parse(text, yaml.CSafeLoader)))
    except yaml.MarkedYAMLError as error:
        raise FormatError(f"line {error.problem_mark.line + 1} is not YAML ({error.problem})") from None  # type: ignore[union-attr]
    except yaml.YAMLError:
        raise FormatError("it is not text in UTF-8") from None
    require(len(documents) == 1, "it must hold exactly one document")
    return documents[0]


def _counted(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    for count, event in enumerate(events):
        if count > MOST_VALUES:
            raise FormatError(f"it has over {MOST_VALUES:,} values")
        yield event


def _events(data: Any) -> Iterator[yaml.Event]:
    if isinstance(data, np.ndarray):
        yield from _events(spelt(data))
    elif isinstance(data, dict):
        short = all(isinstance(item, int | float | None) for item in data.values())
        yield yaml.MappingStartEvent(None, None, True, flow_style=short)
        for key, item in data.items():
            yield _scalar_event(key)
            yield from _events(item)
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        flat = not {dict, list} & set(map(type, data))
        yield yaml.SequenceStartEvent(None, None, True, flow_style=flat)
        yield from map(_scalar_event, data) if flat else (event for item in data for event in _events(item))
        yield yaml.SequenceEndEvent()
    else:
        yield _scalar_event(data)


def _scalar_event(value: Any) -> yaml.ScalarEvent:
    if isinstance(value, str):
        style = '"' if not value.replace("\n", "").isprintable() else "|" if "\n" in value else None
        return yaml.ScalarEvent(None, None, (_reads_as_text(value), True), value, style=style)
    text = "null" if value is None else str(value).lower()
    if isinstance(value, float) and "." not in text:  # YAML takes 1e-05 for text
        text = _NOT_FINITE.get(text) or text.replace("e", ".0e")
    return yaml.ScalarEvent(None, None, (True, False), text)


def _reads_as_text(bare: str) -> bool:
    """Whether text may go without quotes, as `no` and `01` may not."""
    return _resolver.resolve(yaml.ScalarNode, bare, (True, False)) == _resolver.DEFAULT_SCALAR_TAG


def _build(events: Iterator[Any]) -> list[Any]:
    """Each open list or mapping gathers its items on a stack. A mapping's are its keys and values in turn."""
    stack: list[list[Any]] = [[]]
    for event in events:
        kind = type(event)
        if kind is yaml.AliasEvent or getattr(event, "tag", None):
            raise FormatError(f"line {event.start_mark.line + 1} has a YAML tag or alias, and an export is plain data")
        if kind is yaml.ScalarEvent:
            stack[-1].append(event.value if event.style else _plain_scalar(event.value))
        elif kind in (yaml.SequenceStartEvent, yaml.MappingStartEvent):
            stack.append([])
            require(len(stack) <= DEEPEST, f"line {event.start_mark.line + 1} is nested too deeply")
        elif kind in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            items = stack.pop()
            stack[-1].append(items if kind is yaml.SequenceEndEvent else _mapping(items, event.start_mark.line + 1))
    return stack[0]


def _mapping(items: list[Any], line: int) -> dict[str, Any]:
    keys = items[::2]
    legal = all(isinstance(key, str) for key in keys) and len(set(keys)) == len(keys)
    require(legal, f"the mapping that ends at line {line} has a key that is repeated or is not text")
    return dict(zip(keys, items[1::2], strict=True))


def _plain_scalar(text: str) -> Any:
    if number := _NUMBER.fullmatch(text):
        return float(text) if number[1] else int(text)
    return _WORDS.get(text, text)
