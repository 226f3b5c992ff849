"""Dataclasses to plain data and back. Their annotations say what is legal, so nothing is declared twice.

Plain data is what JSON holds, and NumPy arrays. `spelt` turns an array into what JSON holds too.
"""

import dataclasses
import math
from collections.abc import Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from nnes.arrays import Array
from nnes.cells import excerpt

DTYPES = ("bool", *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)))
DTYPES += ("float16", "float32", "float64")
SCALARS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
LARGEST_WHOLE = 2**53


class FormatError(ValueError):
    """Data does not describe what it should. The message begins with the place."""


def require(holds: object, flaw: str) -> None:
    if not holds:
        raise FormatError(flaw)


@cache
def fields_of(kind: Any) -> dict[str, Any]:
    """The annotations of a dataclass or named tuple; none for any other type."""
    return get_type_hints(kind) if dataclasses.is_dataclass(kind) or hasattr(kind, "_fields") else {}


def plain(value: Any) -> Any:
    if value is None or type(value) in SCALARS or isinstance(value, np.ndarray):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if names := fields_of(value.__class__):
        return {name: plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value]


def typed(kind: Any, data: Any, place: str = "") -> Any:
    """Plain data as an instance of `kind`."""
    if kind in SCALARS:
        return _scalar(kind, data, place)
    if kind is Any:
        return _json(data, place)
    if kind == Array:
        return data if isinstance(data, np.ndarray) else _array(data, place)
    if fields_of(kind):
        return _instance(kind, data, place)
    origin, (first, *rest) = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if data is None and NoneType in rest else typed(first, data, place)
    if origin is tuple:
        require(isinstance(data, list), f"{place} must be a list")
        return tuple(typed(first, item, f"{place}[{index}]") for index, item in enumerate(data))
    require(isinstance(data, dict), f"{place} must be a mapping")
    return {typed(str, key, f"a key of {place}"): typed(rest[0], item, f"{place}.{key}") for key, item in data.items()}


def spelt(array: Array) -> dict[str, Any]:
    return {"dtype": array.dtype.name, "shape": list(array.shape), "values": numbers(array)}


def numbers(array: Array) -> list[Any]:
    """An array's values in one list. Nine digits bring any float32 back bit for bit."""
    values = array.ravel().tolist()
    return [float(f"{value:.9g}") for value in values] if array.dtype == np.float32 else values


def _scalar(kind: type, data: Any, place: str) -> Any:
    if type(data) is int and kind in (int, float):
        require(abs(data) <= LARGEST_WHOLE, f"{place} is absurdly large")
        return kind(data)
    if type(data) is not kind or data != data:
        raise FormatError(f"{place} must be {SCALARS[kind]}, not {excerpt(repr(data))}")
    return data


def _json(data: Any, place: str) -> Any:
    if isinstance(data, dict):
        return typed(dict[str, Any], data, place)
    if isinstance(data, list):
        return [item if type(item) is int else _json(item, place) for item in data]
    require(data is None or type(data) in SCALARS, f"{place} must be plain data")
    require(type(data) is not float or math.isfinite(data), f"{place} must be finite")
    return data


def _instance(kind: Any, data: Any, place: str) -> Any:
    kinds, within = fields_of(kind), f"{place}." if place else ""
    require(isinstance(data, dict), f"{place} must be a mapping")
    for name in data.keys() ^ kinds.keys():
        raise FormatError(f"{within}{excerpt(str(name))} is {'missing' if name in kinds else 'not part of the format'}")
    return kind(**{name: typed(kinds[name], item, within + name) for name, item in data.items()})


def _array(data: Any, place: str) -> Array:
    require(isinstance(data, dict) and data.keys() == {"dtype", "shape", "values"}, f"{place} must be an array")
    dtype, shape, values = data["dtype"], typed(tuple[int, ...], data["shape"], f"{place}.shape"), data["values"]
    require(dtype in DTYPES, f"{place}.dtype must be a type of number, such as float32")
    require(isinstance(values, list) and set(map(type, values)) <= {bool, int, float}, f"{place} must hold numbers")
    fits = len(shape) <= 8 and min(shape, default=0) >= 0 and math.prod(shape) == len(values)
    require(fits, f"{place} has {len(values):,} values, which do not fit its shape")
    try:
        with np.errstate(over="raise"):
            return np.array(values, dtype).reshape(shape)
    except (ArithmeticError, ValueError):
        raise FormatError(f"{place} does not fit in an array of {dtype}") from None
