import datetime
import decimal
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from nnes.errors import TableError
from nnes.tables import records
from nnes.tables.read import read_batches, read_table
from nnes.tables.reading import Reading

COLUMNS = {"温度": [28.7, None, 3.0], "n": [3, 12, 7], "state": ["NA", "Huế", None]}
CASES = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]


@pytest.fixture
def book(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write_column(0, 0, ["Boiler log", "Kept by the night shift"])
        sheet = book.add_worksheet("Cases")
        sheet.merge_range("B2:E2", "March")
        sheet.write_row("B4", ["abc #1", "id", "day", "site"])
        sheet.write_row("B5", [1.234, "007"])
        sheet.write_formula("B6", "=1/0", value="#DIV/0!")
        sheet.write_row("B8", ["2,5", "010"])
        sheet.write("D5", datetime.date(2024, 1, 31), book.add_format({"num_format": "dd/mm/yyyy"}))
        sheet.merge_range("E5:E6", "north")
        other = book.add_worksheet("2023")
        other.write_row("A1", [1, 2.5])
        other.write_row("A2", [3, 4.5])
    return tmp_path / "book.xlsx"


def test_a_workbook(book, typed):
    table = read_table(book)
    assert typed(table) == {
        "abc #1": [1.234, None, 2.5],
        "id": ["007", None, "010"],
        "day": ["2024-01-31", None, None],
        "site": ["north", "north", None],
    }
    assert table.place(2) == "row 8"
    assert table.notes == (
        "Read sheet 'Cases'. For another, give `sheet=`: Cover, 2023.",
        "Skipped the title above row 4: 'March'.",
        "Read the sheet's errors as gaps: #DIV/0! in row 6 of 'abc #1'.",
    )


def test_choosing_a_sheet(book):
    for sheet in ("2023", "3", 2023):
        assert read_table(book, Reading(sheet=sheet)).frame.rows() == [(1, 2.5), (3, 4.5)]
    with pytest.raises(TableError, match="Did you mean 'Cases'"):
        read_table(book, Reading(sheet="Case"))


def test_an_opendocument_sheet(open_document, typed):
    words = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{word}</text:p></table:table-cell>' for word in "xy"
    )
    numbers = '<table:table-cell office:value-type="float" office:value="1.5" table:number-columns-repeated="2"/>'
    rows = f"<table:table-row>{words}</table:table-row><table:table-row>{numbers}</table:table-row>"
    padding = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    assert typed(read_table(open_document(rows + padding))) == {"x": [1.5], "y": [1.5]}


def test_damaged_files(book, read):
    for content in (book.read_bytes()[:2000], b"\xd0\xcf\x11\xe0" + bytes(600), b"PAR1\x15" + bytes(100)):
        with pytest.raises(TableError, match="damaged"):
            read(content)


ARFF = """\
% A comment, with 'quotes
@RELATION test
@attribute 'body mass'\tREAL
@attribute kind { 'a b', 'c,d', é }
@attribute grade {1,2}
@attribute day date "yyyy-MM-dd HH:mm"
@attribute remark string

@data
1.5, 'c,d', 2, "2024-01-31 08:30", 'it\\'s {5%}'  % trailing
?\té\t1\t?\t''
{1 é, 4 x}
{}
"""


def test_arff(read, typed):
    table = read(ARFF)
    assert typed(table) == {
        "body mass": [1.5, None, 0, 0],
        "kind": ["c,d", "é", "é", "a b"],
        "grade": ["2", "1", "1", "1"],
        "day": ["2024-01-31 08:30", None, None, None],
        "remark": ["it's {5%}", None, "x", None],
    }
    assert table.place(1) == "line 11"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{}", "1,2", "Line 13 .* 2 values for 5"),
        ("{}", "{9 1}", "Line 13 .* index"),
        ("{}", "1,'a b,1,?,?", "Line 13 .* quote"),
        ("{}", "1,é,1,?,?,{2}", "Line 13 .* weight"),
        ("string", "relational", "Line 7 .* type"),
        ("@data", "", "Line 10 .* @data"),
    ],
)
def test_arff_faults(old, new, message, read):
    with pytest.raises(TableError, match=message):
        read(ARFF.replace(old, new))


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(map(json.dumps, CASES)),
        "\r\n\r\n".join(json.dumps({k: v for k, v in case.items() if v}, ensure_ascii=False) for case in CASES),
        json.dumps(CASES, indent=2),
        json.dumps({"count": 3, "data": CASES}),
        json.dumps(COLUMNS),
    ],
    ids=["lines", "sparse lines", "list", "wrapped list", "columns"],
)
def test_json(content, read, typed):
    table = read(content)
    assert typed(table) == COLUMNS
    assert table.frame["n"].dtype == pl.Int64


def test_json_lines_lose_no_odd_cell(read, small_blocks):
    table = read('{"a": 1, "b": true}\n' * 30 + '{"b": 2}\n{"a": "many", "b": "x"}\n')
    assert table.frame.rows()[-3:] == [("1", "true"), (None, "2"), ("many", "x")]
    assert table.place(31) == "line 32"


@pytest.mark.parametrize(
    ("line", "message"), [('{"a": 1', "not valid JSON"), ("[1]", "not a case"), ('{"a": 1, "new": 2}', "'new'")]
)
def test_json_lines_faults(line, message, read, small_blocks):
    with pytest.raises(TableError, match=f"Line 61 .*{message}"):
        read('{"a": 1}\n' * 60 + line + "\n")


def test_a_file_named_as_json_is_judged_as_json(saved):
    with pytest.raises(TableError, match=r"Line 1 .* not valid JSON"):
        read_table(saved('// exported\n{"a": 1}\n', "cases.jsonl"))


def test_parquet_whole_and_in_batches(tmp_path, monkeypatch):
    path = tmp_path / "x=[1].parquet"
    (frame := pl.DataFrame(COLUMNS)).write_parquet(path)
    assert read_table(path).frame.equals(frame)
    monkeypatch.setattr(records, "BATCH_CELLS", 6)
    first, second = read_batches(path)
    assert pl.concat([first.frame, second.frame]).equals(frame)
    assert second.place(0) == "row 3"


@pytest.mark.parametrize(
    "source",
    [
        COLUMNS,
        CASES,
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pl.DataFrame(COLUMNS, schema_overrides={"温度": pl.Decimal(5, 1), "n": pl.UInt8, "state": pl.Categorical}),
        pd.DataFrame(COLUMNS, index=[9, 8, 7]),
        pd.DataFrame(COLUMNS, dtype=object),
        pd.DataFrame(COLUMNS).convert_dtypes(),
        pd.DataFrame(COLUMNS).convert_dtypes(dtype_backend="pyarrow"),
        dict(pd.DataFrame(COLUMNS).items()),
        {
            "温度": [decimal.Decimal("28.7"), np.nan, np.int8(3)],
            "n": np.array([3, 12, 7]),
            "state": ("NA", "Huế", pd.NA),
        },
    ],
    ids=range(11),
)
def test_tables_in_memory(source, typed):
    table = read_table(source)
    assert typed(table) == COLUMNS
    assert typed(table.take([2, 0])) == {name: [cells[2], cells[0]] for name, cells in COLUMNS.items()}


def test_pandas_dates_truths_and_categories(typed):
    days = pd.to_datetime(["2024-01-31", None])
    frame = pd.DataFrame({"day": days, "ok": [True, False], "grade": pd.Categorical([2, 1]), "list": [[1], [2]]})
    expected = {"day": ["2024-01-31", None], "ok": ["True", "False"], "grade": ["2", "1"], "list": ["[1]", "[2]"]}
    assert typed(read_table(frame)) == expected


def test_a_pandas_duration_keeps_its_spelling(typed):
    assert typed(read_table(pd.DataFrame({"x": pd.to_timedelta(["1h", None])}))) == {"x": ["0 days 01:00:00", None]}


def test_an_array_is_headerless(typed):
    array = np.array([[1.5, "a"], [2, "b"]], dtype=object)
    for source in (array, array.astype(str), pd.DataFrame(array)):
        assert read_table(source).headerless
        assert typed(read_table(source)) == {"column_1": [1.5, 2], "column_2": ["a", "b"]}


def test_a_masked_cell_is_a_gap(typed):
    assert typed(read_table(np.ma.masked_equal([[1.5], [-999]], -999))) == {"column_1": [1.5, None]}


def test_pandas_needs_no_pyarrow():
    code = """
import sys; sys.modules["pyarrow"] = None
import pandas as pd
from nnes.cells import Labels
from nnes.tables.categories import read_codes
from nnes.tables.read import read_table
table = read_table(pd.DataFrame({"x": [1.5, None], "s": ["b", None], "n": pd.array([1, None])}))
print(table.frame.rows(), read_codes(table, "s", Labels("ab"))[0])
"""
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True)
        == "[(1.5, 'b', 1), (None, None, None)] [ 1 -1]\n"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": [1, 2], "b": [1]}, "'b' has 1 cells"),
        ({"a": 1}, "For one case"),
        (np.zeros(3), "2-D array"),
        (42, "this int"),
        ([], "no columns"),
    ],
    ids=range(5),
)
def test_what_is_no_table(source, message):
    with pytest.raises(TableError, match=message):
        read_table(source)
