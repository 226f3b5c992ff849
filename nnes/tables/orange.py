"""The header of Orange's files: a row of names, then one of types and one of roles, or a prefix on each name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nnes.tables.headers import Row

_TYPES = {"c", "d", "s", "t", "continuous", "discrete", "string", "text", "time"}
_TARGET, _IGNORED = {"c", "class"}, {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIX = re.compile(r"([cmi]?)([CDST]?)([cmi]?)#(.+)")


@dataclass(frozen=True)
class Declared:
    """Columns are given by their index in a row."""

    names: Row
    rows: int = 1  # that the header takes
    targets: tuple[int, ...] = ()
    ignored: tuple[int, ...] = ()
    categories: tuple[int, ...] = ()


def orange_header(names: Row, below: Sequence[Row], origin: str) -> Declared | None:
    """What a row and the two below it declare, if they are Orange's. A blank row of roles is not among them."""
    for count in (2, 1) if len(below) == 2 else ():
        types, roles = below[0], below[1] if count == 2 else ()
        if _are_declarations(types, roles, origin):
            discrete = [kind in ("d", "discrete") or " " in kind for kind in types]
            return _declared(names, 1 + count, [set(role.split()) for role in roles], discrete)
    prefixed = [_PREFIX.fullmatch(name) for name in names]
    if not any(each and each[2] for each in prefixed) or not (origin.endswith(".tab") or all(prefixed)):
        return None
    bare = [each[4] if each else name for name, each in zip(names, prefixed, strict=True)]
    flags = [{each[1], each[3]} if each else set() for each in prefixed]
    return _declared(bare, 1, flags, [bool(each and each[2] == "D") for each in prefixed])


def _are_declarations(types: Row, roles: Row, origin: str) -> bool:
    """A type may also be a list of values. Letters could be cases, so the extension or a class must show otherwise."""
    flags = {word for role in roles for word in role.split() if "=" not in word}
    if not flags <= _TARGET | _IGNORED or not all(kind in _TYPES or " " in kind or not kind for kind in types):
        return False
    has_type = bool(_TYPES & set(types))
    return (origin.endswith(".tab") and has_type) or ("class" in flags and all(types))


def _declared(names: Row, rows: int, flags: list[set[str]], discrete: list[bool]) -> Declared:
    targets, ignored = (tuple(at for at, own in enumerate(flags) if own & kind) for kind in (_TARGET, _IGNORED))
    return Declared(names, rows, targets, ignored, tuple(at for at, is_so in enumerate(discrete) if is_so))
