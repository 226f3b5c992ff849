"""What a sheet holds besides its values, which calamine does not report: hidden rows, and formulas with no result."""

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree

_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\b([^>]*\bhidden="(?:1|true)"[^>]*)>')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_OPEN_TAG = re.compile(rb"<table:table(-row|-cell|)([ >][^<>]*)")


@dataclass
class Unseen:
    """Rows are numbered from 1."""

    hidden: list[int] = field(default_factory=list)  # by hand
    folded: list[int] = field(default_factory=list)  # by a filter, or in a collapsed group
    uncalculated: dict[int, str] = field(default_factory=dict)  # the address of each row's first such formula


def find_unseen(file: IO[bytes], sheet: int) -> Unseen:
    """`sheet` counts from 0."""
    if not zipfile.is_zipfile(file) or (file.seek(0), file.read(2))[1] != b"PK":
        return _in_xls(file, sheet)
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return _in_xlsx(archive, sheet)
        return _in_ods(archive.read("content.xml"), sheet) if "content.xml" in archive.namelist() else Unseen()


def _attribute(attributes: bytes, name: str) -> str:
    found = re.search(rb'\b%s="([^"]*)"' % name.encode(), attributes)
    return found[1].decode() if found else ""


def _in_xlsx(archive: zipfile.ZipFile, sheet: int) -> Unseen:
    book = archive.read("xl/workbook.xml")
    attributes = ElementTree.fromstring(book).findall(".//{*}sheet")[sheet].attrib
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = {
        each.get("Id"): each.get("Target", "") for each in ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
    }
    content = archive.read(posixpath.join("xl", links[link]).lstrip("/"))
    unseen, is_filtered = Unseen(), b"filterColumn" in content or b'filterMode="1"' in content
    is_filtered = is_filtered or any(b"filterColumn" in archive.read(n) for n in archive.namelist() if "/tables/" in n)
    for row in _HIDDEN_ROW.findall(content) if b"hidden=" in content else ():
        is_folded = is_filtered or _attribute(row, "outlineLevel") not in ("", "0")
        (unseen.folded if is_folded else unseen.hidden).append(int(_attribute(row, "r") or 0))
    formulas = _FORMULA.findall(content) if re.search(rb"[<:]f[ >/]", content) else []
    # A program that cannot calculate stores nothing or 0, and asks the spreadsheet to calculate on opening.
    all_zero = b"fullCalcOnLoad" in book and all(result in (b"", b"0") for _, result in formulas)
    for cell, result in formulas:
        if all_zero or (not result and _attribute(cell, "t") != "str"):
            address = _attribute(cell, "r")
            unseen.uncalculated.setdefault(int(re.sub(r"\D", "", address) or 0), address)
    return unseen


def _in_ods(content: bytes, sheet: int) -> Unseen:
    unseen, sheets, rows = Unseen(), -1, range(0)
    for kind, attributes in _OPEN_TAG.findall(content) if re.search(b"visibility=|formula=", content) else ():
        if not kind:
            sheets, rows = sheets + 1, range(1, 1)
        elif sheets == sheet and kind == b"-row":
            rows = range(rows.stop, rows.stop + min(int(_attribute(attributes, "number-rows-repeated") or 1), 1 << 20))
            if (visibility := _attribute(attributes, "visibility")) in ("collapse", "filter"):
                is_folded = visibility == "filter" or b'table:display="false"' in content
                (unseen.folded if is_folded else unseen.hidden).extend(rows)
        elif (
            sheets == sheet and b":formula=" in attributes and attributes.endswith(b"/") and b"value" not in attributes
        ):
            unseen.uncalculated[rows.start] = f"row {rows.start}"
    return unseen


def _in_xls(file: IO[bytes], sheet: int) -> Unseen:
    import xlrd

    file.seek(0)
    unseen = Unseen()
    with xlrd.open_workbook(
        file_contents=file.read(), formatting_info=True, on_demand=True, logfile=io.StringIO()
    ) as book:
        is_filtered = any("filterdatabase" in name.name.lower() for name in book.name_obj_list)
        for row, info in sorted(book.sheet_by_index(sheet).rowinfo_map.items()):
            if info.hidden:
                (unseen.folded if is_filtered or info.outline_level else unseen.hidden).append(row + 1)
    return unseen
