"""The top of a table. All the tables are made up."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

from nnes.errors import TableError
from nnes.options import updated
from nnes.tables.read import read_table
from nnes.tables.reading import Reading

BODY = "20.5,6,ok\n22.5,3,ok\n25.5,9,bad\n27.5,5,ok\n30.5,2,bad\n32.5,7,bad\n"
NAMES = ("temp", "vib", "state")
TOPS = {
    "groups": "Sensors,,state\ntemp,vib,\n",
    "repeated groups": "Sensors,Sensors,Result\ntemp,vib,state\n",
    "remarks": "Pump survey,,\nchecked,by,hand\ntemp,vib,state\n",
    "details": "Site,North,\nOperator,night shift,\nInterval,10,s\n\ntemp,vib,state\n",
    "units": "temp,vib,state\ndegC,mm/s,\n",
    "unknown units": "temp,vib,state\nCelsius,mils,\n",
    "types": "temp,vib,state\nfloat,int,text\n",
    "units and types": "temp,vib,state\n°C,mm/s,-\n<dbl>,<int>,<chr>\n",
    "descriptions": "temp,vib,state\nTemperature of the pump casing,Vibration at the drive end,What the fitter found\n",
    "behind a hash": "# temp,vib,state\n",
    "behind a tight hash": "#temp,vib,state\n",
    "behind a hash, under comments": "# Pump survey, north, 2024, by hand\n#\n# temp,vib,state\n",
    "under comments": "# made by hand, on site, in May\ntemp,vib,state\n",
    "logger": "TOA5,station,CR1000,1234,Std.32\ntemp,vib,state\nDeg C,mm/s,\nAvg,Avg,Smp\n",
}


@pytest.mark.parametrize("expected", [None, NAMES])
@pytest.mark.parametrize("top", TOPS)
def test_every_top_gives_the_same_table(top, expected, read):
    table = read(TOPS[top] + BODY, expected)
    assert (table.names, table.rows) == (NAMES, 6)


def test_what_numpy_saves(tmp_path):
    np.savetxt(tmp_path / "x.txt", np.arange(12).reshape(4, 3) ** 2, header="A survey of some pumps\ntemp vib state")
    table = read_table(tmp_path / "x.txt")
    assert (table.names, table.rows) == (NAMES, 4)


@pytest.mark.parametrize("name", ["#", "# of rooms", "% fat"])
def test_a_mark_may_be_a_name(name, read):
    assert read(f"{name},vib,state\n" + BODY).names == (name, "vib", "state")


def test_a_comment_among_the_cases(read):
    assert read("temp,vib,state\n" + BODY + "# restarted\n" + BODY).rows == 12


@pytest.mark.parametrize("expected", [None, ("Left min", "Left max", "Right min", "Right max")])
def test_groups_tell_repeated_names_apart(expected, read):
    table = read("Left,,Right,\nmin,max,min,max\n1,5,2,7\n3,4,1,9\n2,8,5,6\n", expected)
    assert (table.names, table.rows) == (("Left min", "Left max", "Right min", "Right max"), 3)


def test_a_first_case_with_a_remark_is_no_header(read):
    table = read("name,score\nAnn,absent\nBob,3\nCy,4\nDi,7\n")
    assert (table.names, table.rows) == (("name", "score"), 4)


@pytest.mark.parametrize("header", ["land,1990,2000,2010", "land,2021,2020,2019", "land,1995,2003,2020"])
def test_years_as_headings(header, read):
    assert read(header + "\nA,1.5,7,3\nB,2.5,4,9\nC,3.5,6,1\n").names == tuple(header.split(","))


def test_a_column_of_years_is_no_heading(read):
    assert read("A,1990\nB,1995\nC,1991\nD,2001\nE,1987\nF,1999\n").rows == 6


@pytest.mark.parametrize(
    "content", ['"a","b"\n"7",5.1,x\n"9",4.9,y\n', "a\tb\nFiat\t5.1\t3\nAudi\t4.9\t2\n", "a b\n1 5 3\n \n2 4 2\n\n"]
)
def test_row_names_as_r_writes_them(content, read):
    table = read(content)
    assert (table.names, table.rows) == (("column_1", "a", "b"), 2)


def test_repeated_names(read):
    for table in (read("x,x,x_2\n1,2,3\n"), read_table(pd.DataFrame([[1, 2, 3]], columns=["x", "x", "x_2"]))):
        assert table.names == ("x", "x_3", "x_2")
        assert "x_3" in table.notes[0]


@pytest.mark.parametrize("ending", ["\n", ",\n"])
def test_a_column_that_begins_late(ending, read, small_blocks):
    table = read(f"cold,sneeze{ending}" * 210 + "flu,cough,fever\n", header=False)
    assert (table.rows, table.frame.row(-1)) == (211, ("flu", "cough", "fever"))


def test_remarks_in_the_margin_are_not_the_target(read):
    table = read("x,state,\n" + "1,ok,\n2,bad,\n" * 150 + "3,ok,checked twice\n")
    assert (table.names, table.targets) == (("x", "state", "column_3"), ("state",))


@pytest.mark.parametrize("above", ["", "1,2,3\n4,5,6\n", 'an "open; quote\n"here\n', "x,y,z\n" * 300])
def test_the_header_by_its_number(above, saved):
    line = above.count("\n") + 1
    table = read_table(saved(above + "10,20,30\n" + BODY), updated(Reading(), {"header": str(line)}))
    assert (table.names, table.rows, table.place(0)) == (("10", "20", "30"), 6, f"line {line + 1}")


def test_a_header_number_past_the_end(read):
    with pytest.raises(TableError, match=r"Line 50 .* empty"):
        read(BODY, header=50)


@pytest.mark.parametrize(
    "top",
    [
        "grade\tx\tnote\nd\tc\ts\nclass\t\tmeta\n",
        "grade\tx\tnote\n1 2\tcontinuous\tstring\nc\t\tm\n",
        "cD#grade\tC#x\tmS#note\n",
    ],
)
def test_orange(top, saved):
    table = read_table(saved(top + "1\t0.5\ta\n2\t1.5\tb\n", "cases.tab"))
    assert (table.names, table.rows, table.targets, table.ignored) == (("grade", "x", "note"), 2, ("grade",), ("note",))
    assert table.frame["grade"].dtype == pl.Enum


@pytest.mark.parametrize("top", ["Survey\n\nx\ty\nc\td\n\n\tclass\n", "x\ty\nc\td\n\t\n"])
def test_orange_with_a_title_or_no_roles(top, saved):
    assert read_table(saved(top + "1\ta\n2\tb\n", "cases.tab")).frame.rows() == [("1", "a"), ("2", "b")]


def test_a_stray_zero_byte_is_still_text(read):
    assert read("x,y\n1,a\0b\n2,c\n").rows == 2


def test_letters_that_are_cases_are_not_orange_types(read):
    assert read("a,b\nc,d\nc,m\nd,c\n").rows == 3


@pytest.mark.parametrize(("encoding", "label"), [("gbk", "温度过高"), ("cp1250", "Příbram"), ("cp1251", "Москва")])
def test_a_code_page_whose_first_letter_comes_late(encoding, label, read):
    assert read(("x,place\n" + "1,Paris\n" * 40_000 + f"2,{label}\n").encode(encoding)).frame["place"][-1] == label
