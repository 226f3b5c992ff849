"""The settings for reading a file. Any that is not given is detected."""

import codecs
from dataclasses import dataclass

from nnes.options import SWITCH, TEXT, Kind, option

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " ", "spaces": " "}
DECIMALS = {".": ".", ",": ",", "point": ".", "dot": ".", "comma": ","}


def _separator(value: object) -> str:
    separator = SEPARATORS.get(str(value).lower(), str(value))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise ValueError(value)
    return separator


def _decimal(value: object) -> str:
    if (mark := DECIMALS.get(str(value).strip().lower())) is None:
        raise ValueError(value)
    return mark


def _encoding(value: object) -> str:
    try:
        "".encode(str(value))  # refuses codecs that are not for text, such as base64
        return codecs.lookup(str(value)).name
    except LookupError:
        raise ValueError(value) from None


@dataclass(frozen=True)
class Reading:
    separator: str | None = option(
        None, Kind("one character, or comma, semicolon, tab, pipe or space", _separator), "The column separator"
    )
    decimal: str | None = option(None, Kind("point or comma", _decimal), "The decimal mark")
    encoding: str | None = option(
        None, Kind("an encoding, such as utf-8, cp1252 or gbk", _encoding), "The encoding of a text file"
    )
    header: bool | None = option(None, SWITCH, "Whether the first row names the columns")
    sheet: str | None = option(None, TEXT, "The sheet of a workbook, by name or by number from 1")
