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


def _header(value: object) -> bool | int:
    text = str(value).strip()
    return int(text) if text.isdecimal() and int(text) else SWITCH.parse(value)


@dataclass(frozen=True)
class Reading:
    separator: str | None = option(
        None, Kind("one character, or comma, semicolon, tab, pipe or space", _separator), "The column separator"
    )
    decimal: str | None = option(None, Kind("point or comma", _decimal), "The decimal mark")
    encoding: str | None = option(
        None, Kind("an encoding, such as utf-8, cp1252 or gbk", _encoding), "The encoding of a text file"
    )
    header: bool | int | None = option(
        None, Kind("yes, no or its number from 1", _header), "Whether a row names the columns, or which"
    )
    sheet: str | None = option(None, TEXT, "The sheet of a workbook, by name or number from 1; or MATLAB variables")
    query: str | None = option(None, TEXT, "A SELECT statement or a table's name, where the cases are in a database")

    @property
    def header_row(self) -> int:
        """The header's line or row, or 0 if it was not given."""
        return 0 if isinstance(self.header, bool) else self.header or 0
