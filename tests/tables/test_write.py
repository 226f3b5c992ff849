import datetime
import os
import pty
import subprocess
import sys

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from nnes.errors import Error, TableError, UsageError
from nnes.files import writing
from nnes.tables import write
from nnes.tables.read import read_table
from nnes.tables.write import write_table

FORMULAS = ["=1+1", "+cmd", "-1+1", "@SUM(A1)", "{=A1}"]
HARMLESS = ["-5.5", "-1,5", "+3", "-1e-3", "-$4", "+", "-", "a=b"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".CSV"])
def test_batches_are_written_as_one_table(suffix, tmp_path, typed):
    columns = {"^温.*$": ["007", None, "1"], "x": [1.5, -2.0, None], "note": ['a,"b"', "", "=1+1"], "*": [1, 2, 3]}
    frame = pl.DataFrame(columns)
    write_table(iter([frame[:2], frame[2:]]), tmp_path / f"out{suffix}")
    assert typed(read_table(tmp_path / f"out{suffix}")) == columns | {"note": ['a,"b"', None, "=1+1"]}
    assert [path.name for path in tmp_path.iterdir()] == [f"out{suffix}"]


def test_csv_text_cannot_run_as_a_formula(tmp_path):
    write_table([pl.DataFrame({"=name": FORMULAS[:4] + HARMLESS})], tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").read_text().split() == ["'=name", *("'" + text for text in FORMULAS[:4]), *HARMLESS]


def test_a_workbook_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    day = datetime.date(2024, 1, 31)
    frame = pl.DataFrame({"text": FORMULAS, "n": "-1.5", "code": "007", "long": 12345678901234567, "day": day})
    write_table([frame], tmp_path / "out.xlsx")
    rows = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [[text, -1.5, "007", "12345678901234567", day] for text in FORMULAS]


def test_a_workbook_refuses_what_it_would_cut(tmp_path, monkeypatch):
    with pytest.raises(TableError, match="too long"):
        write_table([pl.DataFrame({"x": ["a" * 40_000]})], tmp_path / "out.xlsx")
    monkeypatch.setattr(write, "SHEET_ROWS", 2)
    with pytest.raises(TableError, match="more than 2 rows"):
        write_table([pl.DataFrame({"x": [1, 2, 3]})], tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_a_late_batch_may_widen_a_parquet_column(tmp_path):
    write_table([pl.DataFrame({"x": [1]}), pl.DataFrame({"x": [1.5]})], tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet")["x"].to_list() == [1, 1.5]


def test_json_lines_hold_bytes_as_hex(tmp_path):
    write_table([pl.DataFrame({"x": [b"\xff"]})], tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == '{"x":"ff"}\n'


def test_escape_codes_are_kept_in_a_pipe_and_spelt_out_on_a_terminal():
    code = "import polars, nnes.tables.write as w; w.write_table([polars.DataFrame({'x': ['\\x1b[2J']})], '-')"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"x\n\x1b[2J\n"
    screen, terminal = pty.openpty()
    subprocess.run([sys.executable, "-c", code], stdout=terminal, check=True)
    assert os.read(screen, 100).split() == [b"x", b"\\x1b[2J"]
    os.close(screen)
    os.close(terminal)


def test_an_unknown_extension_lists_the_formats(tmp_path):
    with pytest.raises(UsageError, match=r"\.csv, \.tsv, \.xlsx"):
        write_table([], tmp_path / "out.pdf")


def test_no_file_is_overwritten_unasked(saved):
    path = saved("old")
    path.chmod(0o600)
    with pytest.raises(Error, match="`force="), writing(path):
        pytest.fail("the work began")
    with writing(path, overwrite=True) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_failed_write_leaves_what_was_there(saved, tmp_path):
    def batches():
        yield pl.DataFrame({"x": [1]})
        raise KeyboardInterrupt

    path = saved("old")
    with pytest.raises(KeyboardInterrupt):
        write_table(batches(), path, overwrite=True)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_places_that_cannot_be_written(tmp_path):
    with pytest.raises(Error, match="no folder"), writing(tmp_path / "missing" / "out.csv"):
        pass
    with pytest.raises(Error, match="is a folder"), writing(tmp_path, overwrite=True):
        pass
