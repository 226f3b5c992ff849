"""YAML as a person typed it: every scalar is text, so `no` and `01` stay themselves, and every fault has its line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from nnes import cells
from nnes.errors import RecipeError, TableError, UsageError, choices
from nnes.exchange.data_yaml import DEEPEST, YamlSyntaxError, compose
from nnes.exchange.plain import FormatError
from nnes.model.rules.written import Place
from nnes.options import Kind, canonical
from nnes.recipes.recipe import Finding, FindingsError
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

    @property
    def is_list(self) -> bool:
        return isinstance(self.node, yaml.SequenceNode)

    @property
    def is_left_out(self) -> bool:
        return self.node is None or self.node.value == ""

    @property
    def blank(self) -> "Typed":
        """Nothing, on the same line."""
        return replace(self, node=None)

    def entries(self) -> list["Typed"]:
        """The items of a list."""
        if not isinstance(self.node, yaml.SequenceNode):
            raise self.fault(f"'{self.key}' needs a list, with each item beginning with '- '.")
        return [self._part(node, f"an item of {self.key}", node) for node in self.node.value]

    def lines(self, depth: int) -> Iterator[tuple[Place, int]]:
        """The line of each key and list item under this one, down to some depth."""
        parts = enumerate(self.entries()) if self.is_list else self.items() if self.has_keys else ()
        for key, part in parts if depth else ():
            yield (key,), part.line
            yield from (((key, *place), line) for place, line in part.lines(depth - 1))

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
        return FindingsError(Finding((), message, origin=self.origin, line=self.line))

    def _part(self, node: yaml.Node | None, key: str, start: yaml.Node) -> "Typed":
        return Typed(node, key, self.origin, start.start_mark.line + 1)


Keys = dict[str, Typed]


def _is_bare(node: yaml.Node, symbol: str) -> bool:
    """Whether a node is this symbol, without quotes."""
    return isinstance(node, yaml.ScalarNode) and node.value == symbol and not node.style


def read_yaml(path: Path) -> Typed:
    return parse_yaml(_text(path), path.name)


def parse_yaml(text: str, origin: str) -> Typed:
    _check_size(len(text), origin)
    text = text.replace("\u00a0", " ")  # as pasted from a web page, where it would not count as indentation
    try:
        node = compose(text, by_hand=True)
    except YamlSyntaxError as error:
        raise _syntax_fault(origin, text.split("\n")[: error.line]) from None
    except FormatError as flaw:
        raise RecipeError(f"{origin}, {flaw}.") from None
    if not isinstance(node, yaml.MappingNode):
        raise RecipeError(f"{origin} is not a recipe. It needs lines of 'key: value', such as: table: cases.csv")
    _check_parts(node, origin)
    return Typed(node, "the recipe", origin)


def _check_size(size: int, origin: str) -> None:
    if size > MOST_BYTES:
        raise RecipeError(f"{origin} has more than {MOST_BYTES:,} bytes, which is the limit for a recipe.")


def _text(path: Path) -> str:
    try:
        _check_size(path.stat().st_size, path.name)
        with path.open("rb") as file:
            return b"".join(Text(file, path.name, None).blocks()).decode()
    except OSError as error:
        raise RecipeError(f"Cannot read {path}: {error.strerror}.") from None
    except TableError:
        raise RecipeError(f"{path.name} is not text that can be read. Save it as UTF-8.") from None


def _syntax_fault(origin: str, lines: list[str]) -> RecipeError:
    """The fault is on the last of the lines."""
    fix = (
        "Use spaces, not tabs."
        if "\t" in lines[-1]
        else "Check the indentation, and put quotes round text that has ': ' in it or starts with a symbol."
    )
    message = f"cannot understand '{cells.excerpt(lines[-1])}'. {fix}"
    return FindingsError(Finding((), message, origin=origin, line=len(lines)))


def _check_parts(top: yaml.Node, origin: str) -> None:
    """The limits, with every alias counted as the part that it stands for."""
    waiting, parts = [(top, 1)], 0
    while waiting:
        node, depth = waiting.pop()
        if isinstance(node, yaml.CollectionNode):
            waiting.extend((part[1] if isinstance(part, tuple) else part, depth + 1) for part in node.value)
            if (parts := parts + len(node.value)) > MOST_PARTS or depth > DEEPEST:
                raise RecipeError(f"{origin} is past a recipe's limit of {MOST_PARTS:,} parts or {DEEPEST} levels.")
