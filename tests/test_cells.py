import datetime
import subprocess
import sys

import numpy as np
import pytest

from nnes.cells import Labels, escape_controls, is_gap, parse_number, spell


@pytest.mark.parametrize(
    ("text", "number"),
    {
        " 1.5 ": 1.5,
        "1.234": 1.234,
        "28,7": 28.7,
        "0,234": 0.234,
        "1234,567": 1234.567,
        "1,234.5": 1234.5,
        "1.234,5": 1234.5,
        "1,234,567": 1234567,
        "1.234.567": 1234567,
        "1\u202f234,5": 1234.5,
        "1'234.5": 1234.5,
        "12,34,567": 1234567,
        "1,5E-3": 0.0015,
        "12%": 0.12,
        "12,3 %": 0.123,
        "$40": 40,
        "-$40": -40,
        "$-40": -40,
        "40 €": 40,
        "(3.5)": -3.5,
        "19.8-": -19.8,
        "1.234,50-": -1234.5,
        "−3": -3,
        "１２．５": 12.5,
    }.items(),
)
def test_numbers_are_read_as_people_write_them(text, number):
    assert parse_number(text) == number


@pytest.mark.parametrize("text", ["", " ", "NA", "?", "n/a", "NaN", "null", "-", "#DIV/0!"])
def test_gaps_among_numbers(text):
    assert parse_number(text) is None


@pytest.mark.parametrize("text", ["12..5", "5more", "1_000", "1,2,3", "1.2.3", "--3", "3-", "1 2", "0x10", "$", "10²"])
def test_what_is_not_a_number(text):
    with pytest.raises(ValueError, match="is not a number"):
        parse_number(text)


@pytest.mark.parametrize("text", ["inf", "-Infinity", "1e999"])
def test_infinity_is_refused(text):
    with pytest.raises(ValueError, match="finite"):
        parse_number(text)


def test_the_decimal_mark_settles_only_what_can_be_read_two_ways():
    with pytest.raises(ValueError, match=r"could be 1\.234 or 1234"):
        parse_number("1,234")
    assert [parse_number(text, ",") for text in ("1,234", "1.234", "1.5")] == [1.234, 1234, 1.5]
    assert [parse_number(text, ".") for text in ("1,234", "1.234", "1,5")] == [1234, 1.234, 1.5]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (4.0, "4"),
        (0.1, "0.1"),
        (1e300, "1e+300"),
        (np.float64(2.5), "2.5"),
        (np.float32(0.1), "0.1"),
        (np.int64(7), "7"),
        (None, ""),
        (float("nan"), ""),
        (True, "True"),
        (datetime.datetime(2024, 1, 31), "2024-01-31"),
        (datetime.datetime(2024, 1, 31, 8, 30), "2024-01-31 08:30:00"),
    ],
)
def test_native_cells_are_spelt_as_typed(value, text):
    assert spell(value) == text


def test_labels_are_found_in_any_spelling():
    labels = Labels(["Yes", "Huế", "4", "petal_length", "+ve", ""])
    spellings = [" yes ", "Hue\u0302\u0301", "4.0", "Petal Length", "'+ve", "?"]
    assert [labels.find(text) for text in spellings] == [0, 1, 2, 3, 4, 5]
    assert labels.find("maybe") is None
    assert labels.find("NA") is None


def test_a_spelling_that_fits_two_labels_finds_neither():
    assert [Labels(["AA", "Aa"]).find(text) for text in ("Aa", " Aa", "aa")] == [1, 1, None]
    assert [Labels(["01", "1"]).find(text) for text in ("01", "1", "1.0")] == [0, 1, None]


def test_near_labels_are_not_confused():
    assert Labels(["12345678901234567890"]).find("12345678901234567891") is None
    assert Labels(["10-19", "A-"]).find("1019") is None
    assert Labels(["10-19", "A-"]).find("A") is None


def test_na_is_a_label_among_words_and_a_gap_among_numbers():
    assert [is_gap(text) for text in ("NA", "None", " ? ", "")] == [False, False, True, True]
    assert Labels(["1", "2", ""]).find("NA") == 2
    assert Labels(["a", "b"]).find("") is None


def test_control_codes_are_spelt_out():
    assert escape_controls("\x1b[31mred\x07\x9b\u202e Huế\n") == "\\x1b[31mred\\x07\\x9b\\u202e Huế\n"


def test_cells_and_reading_load_no_table_library():
    code = "import sys, nnes.cells, nnes.tables.reading, nnes.tables.timestamps; print('polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
