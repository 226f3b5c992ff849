import datetime
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from nnes.files import FileError
from nnes.tables.write import write_table


def written(columns, **options):
    write_table([pl.DataFrame(columns)], "out.xlsx", overwrite=True, **options)
    return CalamineWorkbook.from_path("out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()[1:]


@pytest.mark.parametrize("label", ["1.10", "1.0", ".5", "-0", "0.10000000000000001"])
def test_a_label_is_a_number_only_if_that_keeps_its_spelling(label):
    columns = {"section": [label], "grade": ["2.5"], "length": ["1.10"]}
    assert written(columns, labels=["section", "grade"]) == [[label, 2.5, 1.1]]


def test_a_day_before_excels_calendar_is_text():
    days = [datetime.date(1850, 6, 1), datetime.date(1900, 2, 28), datetime.date(1900, 3, 1)]
    assert written({"day": days}) == [["1850-06-01"], ["1900-02-28"], [days[2]]]


def test_a_workbook_of_several_sheets_is_never_replaced_by_one():
    with xlsxwriter.Workbook("out.xlsx") as book:
        book.add_worksheet("cases")
        book.add_worksheet("notes").hide()
    before = Path("out.xlsx").read_bytes()
    with pytest.raises(FileError, match="would delete its sheets cases, notes"):
        written({"x": [1]})
    assert Path("out.xlsx").read_bytes() == before


def test_a_workbook_of_one_sheet_is_replaced():
    written({"x": [1]})
    assert written({"x": [2]}) == [[2]]
