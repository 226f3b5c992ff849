"""Typed objects to plain data and back. Plain data is what JSON holds, and NumPy arrays."""

import math
import re
from typing import Annotated, Any, TypeVar

import msgspec
import numpy as np

from nnes.arrays import Array

Kind = TypeVar("Kind")
DTYPES = re.compile(r"bool|u?int(8|16|32|64)|float(16|32|64)")


class FormatError(ValueError):
    """Data does not describe what it should."""


class _SpeltArray(msgspec.Struct, forbid_unknown_fields=True):
    dtype: str
    shape: Annotated[list[Annotated[int, msgspec.Meta(ge=0)]], msgspec.Meta(max_length=8)]
    values: list[bool | int | float]


def require(holds: object, flaw: str) -> None:
    if not holds:
        raise FormatError(flaw)


def plain(value: Any) -> Any:
    return msgspec.to_builtins(value, builtin_types=[np.ndarray], enc_hook=lambda scalar: scalar.item())


def typed(kind: type[Kind], data: Any, place: str = "") -> Kind:
    """Plain data, or an object with the same fields, as a `kind`. A FormatError begins with the place of the flaw."""
    try:
        return msgspec.convert(data, kind, from_attributes=not isinstance(data, dict), dec_hook=_array)
    except msgspec.ValidationError as error:
        flaw, _, path = str(error).replace("`", "").partition(" - at $")
        flaw = re.sub(r"float [<>]= -?1.797\d+e\+308", "a finite number", flaw[:1].lower() + flaw[1:200])
        raise FormatError(f"{place}{path}: {flaw}".lstrip(".: ")) from None


def spelt(array: Array) -> dict[str, Any]:
    """An array as what JSON holds."""
    return {"dtype": array.dtype.name, "shape": list(array.shape), "values": numbers(array)}


def numbers(array: Array) -> list[Any]:
    """An array's values in one list. Nine digits bring any float32 back bit for bit."""
    values = array.ravel().tolist()
    return [float(f"{value:.9g}") for value in values] if array.dtype == np.float32 else values


def _array(_: type, data: Any) -> Array:
    if isinstance(data, np.ndarray):
        return data
    array = typed(_SpeltArray, data)
    require(DTYPES.fullmatch(array.dtype), "its dtype must be a type of number, such as float32")
    fits = math.prod(array.shape) == len(array.values)
    require(fits, f"its {len(array.values):,} values do not fit its shape")
    try:
        with np.errstate(over="raise"):
            return np.array(array.values, array.dtype).reshape(array.shape)
    except ArithmeticError:
        raise FormatError(f"it does not fit in an array of {array.dtype}") from None
