"""YAML as data only. Exports and recipes are both read by `compose`, which obeys no tag and bounds its work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import yaml

from nnes.exchange.plain import FormatError, require

MOST_VALUES = 5_000_000
DEEPEST = 32
FLOAT = "tag:yaml.org,2002:float"


class YamlSyntaxError(FormatError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line} is not YAML ({problem})")
        self.line = line


class _ByHandLoader(yaml.BaseLoader):
    def peek(self, index: int = 0) -> str:
        """In brackets, PyYAML ends a text at a question mark, so it would refuse `{question: Is it hot?}`."""
        character: str = super().peek(index)
        return "¿" if character == "?" and self.flow_level else character  # the text itself is not read from here


def compose(text: str | bytes, by_hand: bool = False) -> yaml.Node | None:
    """The nodes of the one document in a text. One typed `by_hand` may have aliases, and gets the laxer parser."""
    loader = _ByHandLoader if by_hand else yaml.CSafeLoader
    try:
        _check(yaml.parse(text, loader), by_hand)  # first, because the C composer crashes on very deep nesting
        return yaml.compose(text, loader)
    except yaml.MarkedYAMLError as error:
        # An open quote or bracket is found only later, so the fault is where it began.
        left_open = error.context_mark and any(word in str(error.context) for word in ("quoted", "flow", "simple key"))
        mark = error.context_mark if left_open else error.problem_mark
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise YamlSyntaxError(mark.line + 1 if mark else 1, problem) from None
    except yaml.reader.ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise FormatError(f"line {line}: there is a control character, or one that is not UTF-8") from None


def _check(events: Iterator[Any], by_hand: bool) -> None:
    depth = values = 0
    for event in events:
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        values += isinstance(event, yaml.NodeEvent)
        if not by_hand and (isinstance(event, yaml.AliasEvent) or getattr(event, "tag", None)):
            raise FormatError(f"line {event.start_mark.line + 1} has a YAML tag or alias, and an export is plain data")
        if depth > DEEPEST:
            raise FormatError(f"line {event.start_mark.line + 1}: it is nested too deeply")
        if values > MOST_VALUES:
            raise FormatError(f"it has over {MOST_VALUES:,} values")


class _Constructor(yaml.constructor.SafeConstructor):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = {key.value for key, _ in node.value if key.tag == yaml.resolver.Resolver.DEFAULT_SCALAR_TAG}
        require(len(keys) == len(node.value), f"a key from line {node.start_mark.line + 1} on is repeated or not text")
        return super().construct_mapping(node, deep)

    def construct_sequence(self, node: yaml.SequenceNode, deep: bool = False) -> list[Any]:
        """Nearly all of an export is lists of floats, which Python reads several times as fast as PyYAML does."""
        if all(item.tag == FLOAT for item in node.value):
            with suppress(ValueError):  # such as .inf
                return [float(item.value) for item in node.value]
        return super().construct_sequence(node, deep)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if not text.replace("\n", "").isprintable() else "|" if "\n" in text else None
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, str(text), style)


_Dumper.add_representer(str, _Dumper.represent_text)
for _tag in ("timestamp", "merge", "value"):  # what JSON lacks stays text
    _Constructor.add_constructor(f"tag:yaml.org,2002:{_tag}", _Constructor.construct_yaml_str)  # type: ignore[type-var]


@contextmanager
def _without_collection() -> Iterator[None]:
    """PyYAML keeps several objects for each value. None is garbage, yet the collector would search them repeatedly."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


@_without_collection()
def load(text: bytes) -> Any:
    node = compose(text)
    try:
        return node and _Constructor().construct_document(node)
    except ValueError as error:  # such as a number of 5,000 digits
        raise FormatError(str(error)) from None


@_without_collection()
def dump(data: Any, stream: IO[str]) -> None:
    require(_count(data) <= MOST_VALUES, f"it has over {MOST_VALUES:,} values")
    yaml.dump(data, stream, _Dumper, default_flow_style=None, sort_keys=False, width=120, allow_unicode=True)


def _count(data: Any) -> int:
    parts = [*data, *data.values()] if isinstance(data, dict) else data if isinstance(data, list | tuple) else ()
    return 1 + len(parts) + sum(_count(part) - 1 for part in parts if not isinstance(part, float))
