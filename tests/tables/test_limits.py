import os
import subprocess
import sys

import polars as pl
import pytest
import xlsxwriter

from nnes.errors import TableError
from nnes.tables import limits
from nnes.tables.columns import type_column
from nnes.tables.read import read_batches, read_table

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
from nnes.errors import TableError
from nnes.tables.read import read_table
for path in sys.argv[1:]:
    try:
        read_table(path)
    except TableError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_oversized_files_are_refused_within_a_gigabyte(saved, open_document, tmp_path):
    os.truncate(huge := saved("a,b\n", "huge.csv"), limits.MOST_BYTES + 1)
    with xlsxwriter.Workbook(far := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "x")
        sheet.write("XFD1048576", 1)
    pl.select(x=pl.repeat(True, limits.MOST_ROWS + 1)).write_parquet(long := tmp_path / "long.parquet")
    cells = '<table:table-cell office:value-type="float" office:value="1" table:number-columns-repeated="60"/>'
    repeated = open_document(f'<table:table-row table:number-rows-repeated="1000000">{cells}</table:table-row>')
    files = {
        repeated: "20,000,000 cells",
        huge: "2,000,000,000 bytes",
        far: "20,000,000 cells",
        long: "20,000,000 rows",
        saved("1," * 2_000_000, "wide.csv"): "20,000 columns",
        saved("x" * 17_000_000, "line.csv"): "bytes on one line",
        saved("a,b\n" + "1,2\n" * 300 + "1," + "x" * 200_000, "cell.csv"): "131,072 characters",
    }
    threads = {"POLARS_MAX_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"}
    said = subprocess.check_output([sys.executable, "-c", CAPPED, *files], text=True, env=os.environ | threads)
    for limit, line in zip(files.values(), said.splitlines(), strict=True):
        assert limit in line


@pytest.mark.parametrize(("limit", "things"), [("MOST_ROWS", "rows"), ("MOST_CELLS", "cells")])
def test_a_table_too_long_to_hold_can_be_read_in_batches(limit, things, saved, monkeypatch, small_blocks):
    monkeypatch.setattr(limits, limit, 500)
    path = saved("a,b\n" + "1,2\n" * 501)
    with pytest.raises(TableError, match=f"more than 500 {things}"):
        read_table(path)
    assert sum(batch.rows for batch in read_batches(path)) == 501


def test_too_many_different_values(monkeypatch):
    monkeypatch.setattr(limits, "MOST_LABELS", 15_000)
    with pytest.raises(TableError, match="`ignore="):
        type_column(read_table({"x": [f"id{n}" for n in range(15_001)]}), "x")


def test_a_wide_table_is_within_the_limits(read, typed):
    names = [f"x{index}" for index in range(1_500)]
    assert typed(read(",".join(names) + "\n" + ",".join(["0.5"] * 1_500))) == {name: [0.5] for name in names}
