"""What a workbook hides, and cases in KEEL, MATLAB and SQL. All the tables are made up."""

import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest
import scipy.io
import xlsxwriter
import xlwt

from nnes.errors import TableError
from nnes.tables import databases
from nnes.tables.read import name_for, read_batches, read_table
from nnes.tables.reading import Reading

ROWS = [["hours", "rate", "cost"], *([hours, hours % 4 + 2, hours * (hours % 4 + 2)] for hours in range(11, 21))]


@pytest.fixture
def workbook(tmp_path):
    """Read a workbook after a change to its sheet."""

    def read(change, **reading):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            book.add_worksheet("Cover")
            sheet = book.add_worksheet()
            for at, row in enumerate(ROWS):
                sheet.write_row(at, 0, row)
            change(sheet)
        return read_table(tmp_path / "book.xlsx", Reading(**reading))

    return read


def test_rows_hidden_by_hand_are_left_out(workbook):
    table = workbook(lambda sheet: [sheet.set_row(row, options={"hidden": True}) for row in (3, 4)])
    assert table.frame["hours"].to_list() == [11, 12, *range(15, 21)]
    assert "Left out the 2 hidden rows, from row 4" in table.notes[-1]


def test_filtered_and_collapsed_rows_are_kept(workbook):
    def filtered(sheet):
        sheet.autofilter("A1:C11")
        sheet.filter_column(0, "x > 11")
        sheet.set_row(1, options={"hidden": True})

    for change in (filtered, lambda sheet: sheet.set_row(1, options={"hidden": True, "level": 1})):
        table = workbook(change)
        assert table.rows == 10
        assert "Kept the hidden row 2" in table.notes[-1]


def test_hidden_rows_of_xls_and_ods(tmp_path, open_document):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Cases")
    for (row, column), cell in np.ndenumerate(np.array(ROWS, dtype=object)):
        sheet.write(row, column, cell)
    sheet.row(1).hidden = True
    book.save(tmp_path / "book.xls")
    assert read_table(tmp_path / "book.xls").frame["hours"].to_list() == list(range(12, 21))
    row = '<table:table-row{}><table:table-cell office:value-type="float" office:value="{}"/></table:table-row>'
    path = open_document(row.format("", 1) + row.format(' table:visibility="collapse"', 2) + row.format("", 5))
    assert read_table(path).frame.rows() == [(1,), (5,)]


@pytest.mark.parametrize("value", [0, ""])
def test_formulas_that_were_never_calculated(value, workbook):
    with pytest.raises(TableError, match=r"never calculated.* C3"):
        workbook(lambda sheet: sheet.write_formula("C3", "=A3*B3", value=value))


def test_calculated_formulas_and_totals(workbook):
    assert workbook(lambda sheet: sheet.write_formula("C2", "=A2*B2", value=55)).rows == 10
    assert workbook(lambda sheet: sheet.write_row("A12", ["Total", "=SUM(B2:B11)", "=SUM(C2:C11)"])).rows == 10
    assert workbook(lambda sheet: sheet.write_row("A12", np.sum(ROWS[1:], axis=0))).rows == 10


def test_a_sheet_with_an_unnamed_last_column_or_a_numbered_header(workbook):
    assert workbook(lambda sheet: sheet.write_column("D2", range(10))).names == (*ROWS[0], "column_4")
    assert workbook(lambda sheet: None, header=2).names == ("11", "5", "55")


def test_keel(read):
    head = "@relation k\n@attribute state {Pos, pos}\n@attribute id integer [1, 9]\n@attribute x real[0,1]\n"
    table = read(head + "@inputs x\n@outputs state\n@data\nPos, 1, 0.5\npos, 2, <null>\n")
    assert (table.targets, table.ignored) == (("state",), ("id",))
    assert table.frame.rows() == [("Pos", "1", "0.5"), ("pos", "2", None)]


X = np.random.default_rng(0).random((12, 3))
CLASSES = np.arange(12) % 3


@pytest.fixture
def matlab(tmp_path):
    def read(variables, **reading):
        scipy.io.savemat(tmp_path / "cases.mat", variables)
        return read_table(tmp_path / "cases.mat", Reading(**reading))

    return read


@pytest.mark.parametrize(
    "variables",
    [
        {"y": CLASSES + 1, "X": X, "seed": 7},
        {"X": X.T, "y": np.eye(3)[CLASSES].T},
        {"data": {"X": X, "y": np.array([*"123" * 4], dtype=object)}},
    ],
    ids=["side by side", "cases as columns, one-hot", "a structure, with text"],
)
def test_matlab(variables, matlab):
    table = matlab(variables)
    assert (table.names, table.targets) == (("X_1", "X_2", "X_3", "y"), ("y",))
    assert table.frame["X_2"].to_list() == X[:, 1].tolist()
    assert list(map(int, table.frame["y"])) == (CLASSES + 1).tolist()


def test_choosing_matlab_variables(matlab, read):
    with pytest.raises(TableError, match=r"c1 \(12 by 3\), c2 .*`sheet="):
        matlab({"c1": X, "c2": X})
    assert matlab({"c1": X, "c2": X}, sheet="c2'").frame.shape == (3, 12)
    assert matlab({"only": X.T}).frame.shape == (12, 3)
    with pytest.raises(TableError, match="damaged"):
        read(b"MATLAB 5.0 MAT-file" + bytes(range(200)))


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "plant #1.db")) as connection:
        connection.executescript(
            "create table pumps (x, state); insert into pumps values (1.5, 'a;b'), (2, '5%'), (null, ':c')"
        )
    return tmp_path / "plant #1.db"


@pytest.mark.parametrize("query", [None, "Pumps", "-- all\nSELECT * FROM pumps WHERE state NOT LIKE ';%';"])
def test_a_query(query, database):
    table = read_table(database, Reading(query=query))
    assert (table.origin, table.frame.rows()) == ("plant #1.db", [(1.5, "a;b"), (2, "5%"), (None, ":c")])


def test_a_query_in_batches_by_url(database, monkeypatch):
    monkeypatch.setattr(databases, "BATCH_CELLS", 2)
    url = f"sqlite:///{database.rename(database.with_name('plant.db'))}"
    assert [batch.place(0) for batch in read_batches(url, Reading(query="pumps"))] == ["row 1", "row 3"]


WRITES = ["DELETE FROM pumps", "SELECT 1; DROP TABLE pumps", "WITH t AS (SELECT 1) DELETE FROM pumps RETURNING x"]


@pytest.mark.parametrize("query", WRITES)
def test_a_query_only_reads(query, database):
    before = database.read_bytes()
    with pytest.raises(TableError, match=r"only reads|readonly"):
        read_table(database, Reading(query=query))
    assert database.read_bytes() == before


@pytest.mark.parametrize("url", ["nosuch://ann:hush@hush@host/plant", "nosuch://host/plant?password=hush@hush"])
def test_a_password_is_never_shown(url):
    with pytest.raises(TableError, match="Cannot read plant") as refusal:
        read_table(url, Reading(query="pumps"))
    assert "hush" not in str(refusal.value)
    assert name_for(url) == "plant"


@pytest.mark.skipif(not os.environ.get("NNES_TEST_POSTGRES"), reason="needs a server: see .ci/postgres")
def test_postgresql():
    url = os.environ["NNES_TEST_POSTGRES"]
    table = read_table(url, Reading(query="SELECT n / 2.0 AS x, '5%' AS x FROM generate_series(1, 3) n"))
    assert table.names == ("x", "x_2")
    assert list(map(float, table.frame["x"])) == [0.5, 1, 1.5]
    assert read_table(url, Reading(query="SELECT current_setting('transaction_read_only')")).frame.item() == "on"
    with pytest.raises(TableError):
        read_table(url, Reading(query="SELECT 1 INTO copied"))
