"""A log that a spreadsheet has saved again."""

import csv
from pathlib import Path

import pytest

import nnes
from nnes.consulting.log import Log
from nnes.files import FileError


def saved_again(labels, encoding):
    expert = nnes.learn({"x": [0.5, 9.5] * 15, "y": labels * 15}, preset="paper", method="bp")
    Log.checked("log.csv", expert, None).add(expert.ask({"x": 0.5}), {})
    Path("log.csv").write_text(Path("log.csv").read_text("utf-8"), encoding, newline="\r\n")
    return expert


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_row_is_added_in_the_files_own_encoding(encoding):
    labels = ["Ölwechsel fällig", "Lager prüfen"]
    expert = saved_again(labels, encoding)
    Log.checked("log.csv", expert, None).add(expert.ask({"x": 9.5}), {})
    assert "\ufeff" not in Path("log.csv").read_text(encoding)
    assert [row["y_predicted"] for row in csv.DictReader(Path("log.csv").read_text(encoding).splitlines())] == labels


def test_an_encoding_that_lacks_a_label_is_refused_before_any_question():
    expert = saved_again(["Ölwechsel fällig", "油泵"], "cp1252")
    with pytest.raises(FileError, match="CSV UTF-8"):
        Log.checked("log.csv", expert, None)
