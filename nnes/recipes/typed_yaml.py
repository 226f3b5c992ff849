"""YAML as a person typed it: every scalar is text, so `no` and `01` stay themselves, and every fault has its line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from nnes import cells
from nnes.errors import RecipeError, TableError, UsageError, choices
from nnes.exchange.data_yaml import DEEPEST, YamlSyntaxError, compose
from nnes.exchange.plain import FormatError
from nnes.options import Kind, canonical
from nnes.tables.text import Text

MOST_BYTES = 2_000_000
MOST_PARTS = 500_000  # aliases can repeat a part without bound


@dataclass(frozen=True)
class Typed:
    """What stands under a key. With no node it was left out, which reads the same as left blank."""

    node: yaml.Node | None
    key: str
    origin: str
    line: int = 1

    @property
    def has_keys(self) -> bool:
        return isinstance(self.node, yaml.MappingNode)

    def text(self, trim: bool = True) -> str:
        if self.node is not None and not isinstance(self.node, yaml.ScalarNode):
            raise self.fault(f"'{self.key}' must be one piece of text. Check the indentation, or put it in quotes.")
        text = self.node.value if self.node else ""
        return text.strip() if trim else text

    def texts(self) -> tuple[str, ...]:
        """A list of different texts, or one by itself."""
        if not isinstance(self.node, yaml.SequenceNode):
            return (self.text(),) if self.text() else ()
        texts: dict[str, None] = {}
        for item in (self._part(node, self.key, node) for node in self.node.value):
            if item.text() in texts:
                raise item.fault(f"'{item.text()}' is in '{self.key}' twice. Remove one.")
            texts[item.text()] = None
        return tuple(texts)

    def plain(self) -> str | list[str] | dict[str, str]:
        if isinstance(self.node, yaml.SequenceNode):
            return [self._part(node, self.key, node).text() for node in self.node.value]
        return {key: value.text() for key, value in self.items()} if self.has_keys else self.text()

    def parsed(self, kind: Kind) -> Any:
        text = self.text()
        try:
            return kind.parse(text)
        except ValueError:
            raise self.fault(f"{self.key} cannot be '{text}'. It must be {kind.legal}.") from None

    def items(self) -> list[tuple[str, "Typed"]]:
        if not isinstance(self.node, yaml.MappingNode):
            if self.node and self.node.value:
                raise self.fault(f"'{self.key}' needs indented lines of 'key: value', with a space after ':'.")
            return []
        items: dict[str, Typed] = {}
        merged: dict[str, Typed] = {}
        for key_node, node in self.node.value:
            key = self._part(key_node, f"A key of {self.key}", key_node).text()
            value = self._part(None if _is_bare(node, "~") else node, key, key_node)
            if _is_bare(key_node, "<<") and isinstance(node, yaml.CollectionNode):
                for source in node.value if isinstance(node, yaml.SequenceNode) else [node]:
                    merged = dict(self._part(source, key, key_node).items()) | merged  # the earlier source wins
            elif items.setdefault(key, value) is not value:
                raise value.fault(f"'{key}' is also on line {items[key].line}. Keep one, or check the indentation.")
        return list((merged | items).items())

    def keys(self, legal: Sequence[str]) -> dict[str, "Typed"]:
        """What stands under each legal key, given or not."""
        given: dict[str, Typed] = {}
        for key, value in self.items():
            if canonical(key) not in legal:
                raise value.fault(f"there is no key '{key}' here; is it indented right? {choices(key, legal)}")
            if given.setdefault(canonical(key), value) is not value:
                raise value.fault(f"'{key}' is also on line {given[canonical(key)].line}. Keep one.")
        return {key: given.get(key, Typed(None, key, self.origin, self.line)) for key in legal}

    @contextmanager
    def naming_line(self) -> Iterator[None]:
        """Add this line's number to an option's error."""
        try:
            yield
        except UsageError as error:
            raise self.fault(str(error)) from None

    def fault(self, message: str) -> RecipeError:
        return RecipeError(f"{self.origin}, line {self.line}: {message}")

    def _part(self, node: yaml.Node | None, key: str, start: yaml.Node) -> "Typed":
        return Typed(node, key, self.origin, start.start_mark.line + 1)


def _is_bare(node: yaml.Node, symbol: str) -> bool:
    """Whether a node is this symbol, without quotes."""
    return isinstance(node, yaml.ScalarNode) and node.value == symbol and not node.style


def read_yaml(path: Path) -> Typed:
    text = _text(path)
    try:
        node = compose(text, by_hand=True)
    except YamlSyntaxError as error:
        raise _syntax_fault(path.name, text.split("\n")[: error.line]) from None
    except FormatError as flaw:
        raise RecipeError(f"{path.name}, {flaw}.") from None
    if not isinstance(node, yaml.MappingNode):
        raise RecipeError(f"{path.name} is not a recipe. It needs lines of 'key: value', such as: table: cases.csv")
    _check_parts(node, path.name)
    return Typed(node, "the recipe", path.name)


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise RecipeError(f"{path.name} has more than {MOST_BYTES:,} bytes, which is the limit for a recipe.")
        with path.open("rb") as file:
            text = b"".join(Text(file, path.name, None).blocks()).decode()
    except OSError as error:
        raise RecipeError(f"Cannot read {path}: {error.strerror}.") from None
    except TableError:
        raise RecipeError(f"{path.name} is not text that can be read. Save it as UTF-8.") from None
    return text.replace("\u00a0", " ")  # as pasted from a web page, where it would not count as indentation


def _syntax_fault(origin: str, lines: list[str]) -> RecipeError:
    """The fault is on the last of the lines."""
    fix = (
        "Use spaces, not tabs."
        if "\t" in lines[-1]
        else "Check the indentation, and put quotes round text that has ': ' in it or starts with a symbol."
    )
    return RecipeError(f"{origin}, line {len(lines)}: cannot understand '{cells.excerpt(lines[-1])}'. {fix}")


def _check_parts(top: yaml.Node, origin: str) -> None:
    """The limits, with every alias counted as the part that it stands for."""
    waiting, parts = [(top, 1)], 0
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, yaml.CollectionNode):
            waiting.extend((part[1] if isinstance(part, tuple) else part, depth + 1) for part in node.value)
            if (parts := parts + len(node.value)) > MOST_PARTS or depth > DEEPEST:
                raise RecipeError(f"{origin} is past a recipe's limit of {MOST_PARTS:,} parts or {DEEPEST} levels.")
