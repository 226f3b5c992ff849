"""Weka's ARFF, dense or sparse, and KEEL's, which also names its inputs and outputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.table import Table, as_declared, distinct_names

# A quoted text, a comment, a bare word, or any other one character: a brace or a quote left open. Commas are skipped.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%.*|[^\s{},'"][^\s{},]*|[^\s,]""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS = ("numeric", "real", "integer", "string", "date")


@dataclass(frozen=True)
class _Attribute:
    name: str
    values: list[str] | None  # of a nominal attribute
    omitted: str | None  # what a sparse row means by leaving it out


def is_arff(block: bytes) -> bool:
    return bool(re.match(rb"(?:\s*+%[^\n]*+)*+\s*+@(?:relation|attribute)\s", block, re.IGNORECASE))


def read_arff(blocks: Iterator[bytes], origin: str) -> list[Table]:
    attributes: list[_Attribute] = []
    cases: dict[int, list[str | None]] = {}
    roles: dict[str, list[str]] = {}
    in_data = False
    for number, line in enumerate(limits.buffered(blocks, origin), 1):
        try:
            tokens = _tokens(line.decode())
            if tokens and in_data:
                cases[number] = _case(tokens, attributes)
            elif tokens:
                in_data = _declare(tokens, attributes, roles)
        except ValueError as error:
            raise TableError(f"Line {number} of {origin} {error}.") from None
        limits.check_width(origin, len(attributes))
        limits.check_objects(origin, cells=len(cases) * len(attributes))
    return [_table(attributes, roles, cases, origin)] if cases else []


def _tokens(line: str) -> list[str]:
    tokens = [token for token in _TOKEN.findall(line) if not token.startswith("%")]
    if "'" in tokens or '"' in tokens:
        raise ValueError("has a quote that is not closed")
    return tokens


def _values(tokens: list[str]) -> list[str]:
    return [_unquoted(token) if token[0] in "'\"" else token for token in tokens if token not in ("{", "}")]


def _unquoted(token: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _declare(tokens: list[str], attributes: list[_Attribute], roles: dict[str, list[str]]) -> bool:
    """Read one line of the header. Returns whether the cases start after it."""
    keyword = tokens[0].lower()
    if keyword == "@attribute":
        attributes.append(_attribute(tokens[1:]))
    elif keyword in ("@inputs", "@input", "@outputs", "@output"):
        roles[keyword.removesuffix("s")] = _values(tokens[1:])
    elif keyword not in ("@relation", "@data"):
        raise ValueError(f"starts with '{tokens[0]}', where @attribute or @data was expected")
    return keyword == "@data"


def _attribute(tokens: list[str]) -> _Attribute:
    words = _values(tokens)
    if words and tokens[1:2] == ["{"]:
        return _Attribute(words[0], words[1:], next(iter(words[1:]), None))
    if len(words) < 2 or not words[1].lower().startswith(_KINDS):
        raise ValueError(f"must give a name and a type: {', '.join(_KINDS)} or a list of values in braces")
    return _Attribute(words[0], None, None if words[1].lower() in ("string", "date") else "0")


def _case(tokens: list[str], attributes: list[_Attribute]) -> list[str | None]:
    if "{" in tokens[1:]:
        raise ValueError("gives its case a weight, which nnes does not use. Remove the weights")
    values = _values(tokens)
    if tokens[0] == "{":
        return _sparse_case(values, attributes)
    if len(values) != len(attributes):
        raise ValueError(
            f"has {len(values)} values for {len(attributes)} attributes. Write ? for a gap, and quote any spaces"
        )
    return list(values)


def _sparse_case(values: list[str], attributes: list[_Attribute]) -> list[str | None]:
    indices = values[0::2]
    if len(values) % 2 or not all(index.isdecimal() and int(index) < len(attributes) for index in indices):
        raise ValueError(f"must hold pairs of an index, from 0 to {len(attributes) - 1}, and a value")
    case = [attribute.omitted for attribute in attributes]
    for index, value in zip(indices, values[1::2], strict=True):
        case[int(index)] = value
    return case


def _table(
    attributes: list[_Attribute], roles: dict[str, list[str]], cases: dict[int, list[str | None]], origin: str
) -> Table:
    names, notes = distinct_names([attribute.name for attribute in attributes])
    columns = []
    for name, attribute, column in zip(names, attributes, zip(*cases.values(), strict=True), strict=True):
        texts = pl.Series(name, [None if cell in ("?", "<null>") else cell for cell in column], pl.String)
        columns.append(texts if attribute.values is None else as_declared(texts, attribute.values))
    targets, inputs = roles.get("@output", []), roles.get("@input", [])
    unused = [name for name in names if name not in targets + inputs] if inputs and {*inputs} <= {*names} else []
    table = Table(
        pl.DataFrame(columns), origin, notes, unit="line", positions=np.fromiter(cases, np.int64), decimal="."
    )
    return replace(table, targets=tuple(targets or unused), ignored=tuple(unused if targets else ()))
