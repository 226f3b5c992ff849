import gzip
import subprocess
import sys

import polars as pl
import pytest

from nnes.errors import TableError, UsageError
from nnes.options import updated
from nnes.tables.read import read_batches, read_table
from nnes.tables.reading import Reading

CLEAN = "temp,load,state\n28.7,3,hot\n3.5,12,cold\n30.1,7,hot\n"
CASES = {"temp": [28.7, 3.5, 30.1], "load": [3, 12, 7], "state": ["hot", "cold", "hot"]}
SPELLINGS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned": " temp load state\n 28.7    3 hot\n  3.5   12 cold\n 30.1    7 hot  \n",
    "aligned decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 unmarked": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "dos end of file": CLEAN + "\x1a",
    "gzip": gzip.compress(CLEAN.encode()),
    "space after separator": CLEAN.replace(",", ", ").replace("cold", '"cold"'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator on cases only": CLEAN.replace("hot", "hot,").replace("cold", "cold,"),
    "empty rows and columns": "\n,temp,,load,state\n,28.7,,3,hot\n,,,,\n  \n,3.5,,12,cold\n\n,30.1,,7,hot\n,,,,\n",
    "title": "Boiler log\n\n" + CLEAN,
    "title with a comma": "Boiler log, March\n" + CLEAN,
    "padded title": "Boiler log,,\n,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,3\n\n" + CLEAN,
    "group names": "Readings,,Result\n" + CLEAN,
    "units": CLEAN.replace("state\n", "state\n°C,(kW),\n"),
    "units as signs": CLEAN.replace("state\n", "state\n-,$,\n"),
    "declared separator": "sep=:\n" + CLEAN.replace(",", ":"),
    "totals": CLEAN + "Total,22,\n",
    "footnote": CLEAN + "\nSource: the night shift\n",
    "joined files": CLEAN.replace("30.1", "temp,load,state\n30.1"),
    "markdown": "```\n| temp | load | state |\n|---|---|---|\n| 28.7 | 3 | hot |\n|3.5|12|cold|\n|30.1|7|hot|\n```\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_cases(spelling, read, typed):
    assert typed(read(SPELLINGS[spelling])) == CASES


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_and_the_same_when_an_expert_expects_the_columns(spelling, read, typed):
    assert typed(read(SPELLINGS[spelling], expected=["temp", "load"])) == CASES


@pytest.mark.parametrize(
    ("spelling", "said"),
    [("title", "Boiler log"), ("units", "line 2"), ("totals", "line 5"), ("footnote", "night"), ("joined files", "4")],
)
def test_a_skipped_row_is_noted(spelling, said, read):
    (note,) = read(SPELLINGS[spelling]).notes
    assert said in note


def test_a_clean_file_has_no_notes_and_keeps_its_text(read):
    table = read("id,x\n007, 1.50\n")
    assert (table.notes, table.headerless, table.frame.rows()) == ((), False, [("007", " 1.50")])


@pytest.mark.parametrize(
    ("encoding", "label"), [("cp1252", "Köln für Bäcker"), ("gbk", "温度过高"), ("cp1251", "Москва"), ("utf-16", "Huế")]
)
def test_encodings(encoding, label, read):
    table = read(f"x,place\n1,{label}\n".encode(encoding))
    assert table.frame["place"].to_list() == [label]
    assert ("`encoding=" in "".join(table.notes)) == (encoding != "utf-16")


@pytest.mark.parametrize(("encoding", "label"), [("cp1252", "Köln für Bäcker"), ("utf-8", "Huế 温度")])
@pytest.mark.parametrize("rows_above", [500, 100_000, 700_000])  # the last is past the first block
def test_the_first_accent_may_come_late(rows_above, encoding, label, saved):
    path = saved("x,place\n" + "1,Paris\n" * rows_above + f"2,{label}\n", encoding=encoding)
    table = read_table(path)
    assert table.frame["place"][-1] == list(read_batches(path))[-1].frame["place"][-1] == label
    assert len(table.notes) == (encoding != "utf-8")


def test_a_control_code_does_not_settle_the_encoding(read, small_blocks):
    table = read("x,place\n1,\x1b[0m\n" + "1,Paris\n" * 500 + "2,Huế\n")
    assert (table.frame["place"][-1], table.notes) == ("Huế", ())


def test_a_file_that_stops_being_utf8_is_refused(read, small_blocks):
    with pytest.raises(TableError, match="not all utf-8"):
        read(("x,place\n" + "1,Köln\n" * 500).encode() + "2,Köln\n".encode("cp1252"))


def test_a_wrong_encoding_is_refused(read):
    with pytest.raises(TableError, match="`encoding="):
        read("x,place\n1,Köln\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    "content",
    [
        "191.5;2831;3352\n184.5;3088;3594\n118.5;3041;3414\n",
        "191,5;2831;3352\n184,5;3088;3594\n118,5;3041;3414\n",
        "5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n",
        "high,small,bad\nhigh,big,good\nlow,small,bad\n",
        "1,2,3\n4,5,6\n7,8,9\n",
        "1,,\n4,5,6\n7,8,9\n",
        "?,NA,a\n4,5,b\n7,8,a\n",
        "1,2024-01-01 10:00,5\n2,2024-01-02 10:00,6\n3,2024-01-03 10:00,7\n",
    ],
)
def test_a_file_without_a_header_loses_no_row(content, read):
    table = read(content)
    assert (table.rows, table.names, table.headerless) == (3, ("column_1", "column_2", "column_3"), True)
    assert "header=" in table.notes[0]


@pytest.mark.parametrize(
    "header", ["a,b,c,d", "id,2019,2020,d", "2019,2020,2021,d", "400,410,420,class", "0,1,2,3", "p,q,r,x"]
)
def test_headers_that_look_like_cases(header, read):
    assert read(header + "\n" + "1.5,7,3,x\n2.5,4,9,y\n" * 3).names == tuple(header.split(","))


def test_an_expert_shows_where_the_header_is(read):
    assert read("Colour,Size\nred,big\n", expected=["size", "colour"]).names == ("Colour", "Size")
    alone = read("red,big\n", expected=["column_1", "column_2"])
    assert (alone.frame.rows(), alone.notes) == ([("red", "big")], ())
    assert read("oops,2,3\n4,5,6\n", expected=["column_1", "column_3"]).rows == 2
    assert read(",2,\n", expected=["column_1", "column_2", "column_3"]).frame.rows() == [(None, "2", None)]
    assert read("column_2,column_1\n1,2\n", expected=["column_1", "column_2"]).names == ("column_2", "column_1")


def test_a_bad_first_or_last_case_is_kept(read):
    assert read("a,b\nabc,def\n1,2\n3,4\ntotal,\n", expected=["a", "b"]).rows == 4


def test_each_guess_can_be_overridden(read, typed):
    assert read("1,2\n3,4\n", header=True).names == ("1", "2")
    assert read("a,b\nc,d\n", header=False).rows == 2
    assert read("a;b,c\n1;2,3\n", separator=",").names == ("a;b", "c")
    assert typed(read("x;y\n1,234;1.234\n", decimal=",")) == {"x": [1.234], "y": [1234]}
    assert read("x\né\n".encode("cp850"), encoding="cp850").frame["x"][0] == "é"


def test_reading_options_are_checked():
    assert updated(Reading(), {"separator": "tab", "decimal": "comma", "header": "no"}) == Reading(
        "\t", ",", None, False
    )
    for wrong in ({"separator": "ab"}, {"decimal": ";"}, {"encoding": "base64"}):
        with pytest.raises(UsageError, match="It must be"):
            updated(Reading(), wrong)


def test_single_columns(read, typed):
    assert typed(read("city\nNew York\nParis\nSan Jose\n")) == {"city": ["New York", "Paris", "San Jose"]}
    assert typed(read("x\n1,5\n2,25\n")) == {"x": [1.5, 2.25]}


def test_aligned_cells_may_hold_spaces(read, typed):
    assert typed(read("home town   n\nNew York    1\nParis       2\n")) == {
        "home town": ["New York", "Paris"],
        "n": [1, 2],
    }
    assert read('18.0  8  307.0\t"ford torino"\n15.0  8  350.0\t"ford torino"\n').frame.row(0)[2:] == (
        "307.0",
        "ford torino",
    )


def test_quotes(read):
    table = read('note,n\n"a, ""b""\nc",1\n5" nail,2\n6" nail,3\n')
    assert table.frame["note"].to_list() == ['a, "b"\nc', '5" nail', '6" nail']
    assert [table.place(row) for row in range(3)] == ["line 2", "line 4", "line 5"]
    assert table.take([2]).place(0) == "line 5"


def test_text_that_starts_like_a_compressed_file(read):
    assert read("name,n\nx^2,1\n").frame.rows() == [("x^2", "1")]


def test_an_index_column_gets_a_name(read):
    table = read(",x\n0,1.5\n1,2.5\n")
    assert (table.names, table.rows) == (("column_1", "x"), 2)


def test_a_short_row_is_noted(read):
    table = read("a,b,c\n1,2,3\n\n4,5\n6,7,\n")
    assert table.frame.rows() == [("1", "2", "3"), ("4", "5", None), ("6", "7", None)]
    assert table.notes == ("Found too few cells on line 4, and read the last columns as gaps.",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 .* outside"),
        ("a,b\n1,2\n3,4,5,6\n6,7\n", "Line 3 .* outside"),
        ("a,b\nx,p\ny,q\nx,p,u,v\ny,q\n", "Line 4 .* outside"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "Line 2 .* outside"),
        ("a,b\n" + "1,2\n" * 300 + "3,4,5\n", "Line 302 .* outside"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 .* quote"),
        ('a,b\n1,"x\n2,"y"\n3,"z\n', "Line 2 .* quote"),
        ('"a,b\n1,2\n', "Line 1 .* quote"),
        ("a b c\n1 2 3\n4   6\n7 8 9\n", "Line 3 .* lacks a cell"),
        ("", "empty"),
        (" \n,,\n", "empty"),
        ("a,b\n", "no cases"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (bytes(range(256)) * 4, "not a table"),
        (gzip.compress(CLEAN.encode())[:-9], "Cannot read"),
    ],
    ids=range(15),
)
def test_refusals(content, message, read):
    with pytest.raises(TableError, match=message):
        read(content)


def test_a_folder_and_a_missing_file(tmp_path, saved):
    saved(CLEAN)
    with pytest.raises(TableError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(TableError, match=r"no file .* Did you mean 'cases\.csv'"):
        read_table(tmp_path / "cases")


def test_odd_file_names(saved, typed):
    assert typed(read_table(saved(CLEAN, "[2024] 温度 *.XLS"))) == CASES


def test_batches_hold_the_same_rows_and_lines(saved, small_blocks):
    rows = [f'{n},"two\r\nlines"' if n % 7 == 0 else f"{n},é" for n in range(400)]
    batches = list(read_batches(saved("n,note\r\n" + "\r\n".join(rows) + "\r\nTotal,79800\r\n")))
    assert len(batches) > 5
    frame = pl.concat(batch.frame for batch in batches)
    assert frame.rows() == [(str(n), "two\nlines" if n % 7 == 0 else "é") for n in range(400)]
    assert batches[-1].place(batches[-1].rows - 1) == f"line {2 + 399 + 57}"


def test_standard_input():
    code = "from nnes.tables.read import read_table; t = read_table('-'); print(t.origin, t.frame.row(1))"
    done = subprocess.run([sys.executable, "-c", code], input=CLEAN.encode("utf-16"), capture_output=True, check=True)
    assert done.stdout.decode().strip() == "standard input ('3.5', '12', 'cold')"
