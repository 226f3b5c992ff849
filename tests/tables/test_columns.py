import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from nnes.cells import Labels
from nnes.errors import TableError
from nnes.tables.categories import read_codes
from nnes.tables.columns import Numbers, type_column
from nnes.tables.dates import looks_like_dates, sort_keys
from nnes.tables.notation import Notation
from nnes.tables.numbers import read_numbers
from nnes.tables.read import read_table
from nnes.tables.times import date_readings
from nnes.tables.timestamps import parse_timestamp

MEASURED = [f"{n / 7:.2f}" for n in range(200)]


def table_of(cells):
    return read_table({"x": cells})


def column(cells, kind=None):
    return type_column(table_of(cells), "x", kind)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5", "NA", "?", "n/a", "2"], [1.5, None, None, None, 2]),
        (["0.5", "1.25"] + [""] * 8, [0.5, 1.25] + [None] * 8),
        (["1,234.5", "1,234", "2"], [1234.5, 1234, 2]),
        (["1.234,5", "1.234", "2"], [1234.5, 1234, 2]),
        (["1,563", "0,66"], [1.563, 0.66]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1.234", "0.5", "2,5"], [1.234, 0.5, 2.5]),
        (["12%", "0", "7.5%"], [0.12, 0, 0.075]),
        (["$40", " 5 "], [40, 5]),
        (["0", "10", "-3"], [0, 10, -3]),
        (["01.5", "07"], [1.5, 7]),
        ([1, "2,5", None, 1.234], [1, 2.5, None, 1.234]),
    ],
)
def test_numbers(cells, values, typed):
    assert typed(table_of(cells)) == {"x": values}


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["None", "Mild", "Severe"], ("Mild", "None", "Severe")),
        (["NA", "EU", "AS", "?", ""], ("AS", "EU", "NA")),
        (["01", "1", "001"], ("001", "01", "1")),
        (["007", "123"], ("007", "123")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["A", "a", "B"], ("A", "a", "B")),
        (["mW", "MW"], ("MW", "mW")),
        (["Y", "Y", "y", "N"], ("N", "Y")),
        (["No", "No", "NO", "no"], ("No",)),
        (["Huế", "Huế", "Hue\u0302\u0301"], ("Huế",)),
        (["2", "3", "4", "5more"] * 30, ("2", "3", "4", "5more")),
        (["2", "3", "4", "5more"], ("2", "3", "4", "5more")),
        (["item10", "item2", "10", "9", "-1", "Zed"], ("-1", "9", "10", "item2", "item10", "Zed")),
        (["1", "1-", "2", "2-", "3"] * 20, ("1", "2", "3", "1-", "2-")),
        (["10mg", "20mg"], ("10mg", "20mg")),
        (["None", "-"], ("-", "None")),
        ([True, False], ("False", "True")),
        (["", None], ()),
    ],
)
def test_categories_in_any_row_order(cells, labels):
    assert column(cells).labels == column(cells[::-1]).labels == labels


def test_spellings_are_merged_with_a_note():
    merged = column(["Yes", "yes", " yes ", "Yes", "no"])
    assert (merged.labels, merged.codes.tolist()) == (("no", "Yes"), [1, 1, 1, 1, 0])
    assert merged.notes == ("In 'x', read ' yes ' and 'yes' as 'Yes'.",)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([*MEASURED, "12..5"], r"'x', row 201 .* '12\.\.5' is not a number.*types={'x': 'category'}"),
        (["1", "2", "3"] * 70 + ["l"], "row 211"),
        (["1.5", "2.5", "3.1", "about 4"], "row 4"),
        (["1,234", "5,678"], r"'x'.* could be 1\.234 or 1234.*`decimal="),
        (["1,234", "0,5", "0.5"], "`decimal="),
        (["1", "inf"], "row 2.* finite"),
        ([1.0, float("inf")], "row 2.* finite"),
        ([f"{number}{'-' * (number % 2)}" for number in range(200)], "row 2.* '1-' is not a number"),
        (["12%", "13"], "row 2.* no % sign"),
        ([f"{number} {unit}" for number in MEASURED for unit in ("kg", "m")], "unit"),
    ],
)
def test_typos_among_numbers_are_errors(cells, message):
    with pytest.raises(TableError, match=message):
        column(cells)


def test_other_columns_settle_the_decimal_mark(read, typed):
    assert typed(read("a;b;c\n1,563;0,66;1.234\n")) == {"a": [1.563], "b": [0.66], "c": [1234]}
    assert typed(read('a,b\n"1,563",0.66\n')) == {"a": [1563], "b": [0.66]}
    assert typed(read('a,b\n1.563,"2,5"\n')) == {"a": [1.563], "b": [2.5]}
    assert typed(read_table({"a": ["1.200"], "b": ["1.234,5"]})) == {"a": [1200], "b": [1234.5]}
    assert "read 1.234 as 1234" in type_column(read("b;c\n0,66;1.234\n"), "c").notes[0]
    assert type_column(read("a;b\n3;0,66\n"), "a").notation.decimal == ","


def test_a_type_can_be_given():
    assert column([4.0, 10.0, None], "category").labels == ("4", "10")
    assert column(["1", "NA", "2"], "category").codes.tolist() == [0, -1, 1]
    assert column(["007", "010"], "number").values.tolist() == [7, 10]
    with pytest.raises(TableError, match="'5more' is not a number"):
        column(["2", "5more"], "number")


def test_a_missing_column_names_the_nearest():
    with pytest.raises(TableError, match="Did you mean 'weight'"):
        type_column(read_table({"weight": [1]}), "wieght")


def test_free_text_keeps_each_row_with_its_label():
    cells = [f"remark {n * 7919 % 20_011}" for n in range(20_000)]
    text = column([*cells, " remark 0", "?"])
    assert [text.labels[code] for code in text.codes[:-1]] == [*cells, "remark 0"]
    assert (text.codes[-1], len(text.labels)) == (-1, 20_000)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2023-12-31", "2024-01-15"],
        ["01/02/2024", "31/12/2023", "15/01/2024"],
        ["2/1/24", "12/31/23", "1/15/24"],
        ["01.02.2024", "02.01.2023", "03.01.2024"],
        ["1 Feb 2024", "31-Dec-23", "January 15th, 2024"],
        ["2024年2月1日", "2023年12月31日", "2024年1月15日"],
        ["2024-01-01 10:00:01", "2024-01-01T09:00:00", "2024-01-01 10:00:00.5"],
        ["2024-02", "2023-12", "2024-01"],
        ["Feb-24", "Sept 2023", "Jan-24"],
        ["2024-01-01 1:00 PM", "2024-01-01", "2024-01-01T12:59:30.5"],
        ["2024-01-01T10:00Z", "2024-01-01T11:00+07:00", "2024-01-01T05:00Z"],
        [datetime.date(2024, 2, 1), datetime.date(2023, 12, 31), datetime.date(2024, 1, 15)],
    ],
)
def test_dates_in_any_spelling(cells):
    assert looks_like_dates(column(cells))
    assert sort_keys(table_of(cells), "x").argsort().tolist() == [1, 2, 0]


@pytest.mark.parametrize("cells", [["april", "may"], ["10-19", "20-29"], ["1.2.3", "1.2.4"], ["2024", "x"], [""]])
def test_what_is_not_a_date(cells):
    assert not looks_like_dates(column(cells))


@pytest.mark.parametrize(
    ("other", "day_first"), [("31/12/2023", [True]), ("12/31/2023", [False]), ("03/04/2023", [True, False])]
)
def test_a_column_shows_whether_its_days_come_first(other, day_first):
    assert list(date_readings(table_of(["01/02/2024", other]), "x")) == day_first


def test_one_date_follows_the_convention_given():
    assert parse_timestamp("02/01/1970 00:01", day_first=True) == 86_460
    assert parse_timestamp("01/02/1970 00:01", day_first=False) == 86_460
    assert parse_timestamp("31/12/2023", day_first=False) is None


def test_ordering_by_numbers_and_what_cannot_be_ordered():
    assert sort_keys(table_of(["010", "9", "2,5"]), "x").tolist() == [10, 9, 2.5]
    with pytest.raises(TableError, match="day or its month first"):
        sort_keys(table_of(["01/02/2024", "02/01/2024"]), "x")
    with pytest.raises(TableError, match="row 2, the cell is blank"):
        sort_keys(table_of(["2024-01-01", ""]), "x")
    with pytest.raises(TableError, match="'soon' is not a number or a date"):
        sort_keys(table_of(["soon", "later"]), "x")


def test_reading_numbers_for_an_expert(read):
    values, unread = read_numbers(table_of(["1.5", "oops", "", "inf", "$2"]), "x")
    np.testing.assert_array_equal(values, [1.5, np.nan, np.nan, np.nan, 2])
    assert unread == {1: "oops", 3: "inf"}
    assert read_numbers(table_of(["1,234"]), "x")[1] == {0: "1,234"}


@pytest.mark.parametrize(
    ("content", "learned", "value"),
    [
        ("x;y\n1,234;2\n", ",", 1.234),
        ("x;y\n1,234;2\n", ".", 1234),
        ("x;y\n1.234;2\n", ",", 1234),
        ("x;y\n1,234;0,5\n", ".", 1.234),
        ("x;y\n1.234;0.5\n", ",", 1.234),
        ("x,y\n1.234,2\n", ",", 1234),
    ],
)
def test_the_learned_mark_settles_only_what_the_table_cannot(content, learned, value, read):
    assert read_numbers(read(content), "x", Notation(learned))[0].tolist() == [value]


WORDS = ["b", "A ", None, "c", "a", "?"]


@pytest.mark.parametrize(
    "source",
    [
        pl.DataFrame({"x": WORDS}),
        pl.DataFrame({"x": WORDS}, schema={"x": pl.Categorical}),
        pl.DataFrame({"x": WORDS}, schema={"x": pl.Enum(["?", "c", "b", "a", "A "])}),
        pd.DataFrame({"x": WORDS}),
        pd.DataFrame({"x": WORDS}, dtype=object),
        pd.DataFrame({"x": WORDS}, dtype="category"),
        pd.DataFrame({"x": WORDS}, dtype="string[python]"),
    ],
    ids=range(7),
)
def test_reading_codes_for_an_expert(source):
    codes, unseen = read_codes(read_table(source), "x", Labels(["a", "b"]))
    assert (codes.tolist(), unseen) == ([1, 0, -1, -1, 0, -1], {3: "c"})
    assert read_codes(read_table(source), "x", Labels(["a", "b", ""]))[0].tolist() == [1, 0, 2, -1, 0, 2]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
@pytest.mark.parametrize("cells", [[4, 2, 7, 4], [4.0, 2.0, 7.0, 4.0]])
def test_native_numbers_find_their_labels(frame, cells):
    codes, unseen = read_codes(read_table(frame({"x": cells})), "x", Labels(["2", "4", "5more"]))
    assert (codes.tolist(), unseen) == ([1, 0, -1, 1], {2: "7"})


def test_codes_are_right_among_many_labels():
    labels = [f"part {n}" for n in range(3_000)]
    assert read_codes(table_of(labels[::-1]), "x", Labels(labels))[0].tolist() == list(range(3_000))[::-1]


def test_doubles_are_not_copied():
    values = np.arange(5.0)
    for frame in (pl.DataFrame({"x": values}), pd.DataFrame({"x": values}, copy=False)):
        assert np.shares_memory(read_numbers(read_table(frame), "x")[0], values)
        assert isinstance(type_column(read_table(frame), "x"), Numbers)
