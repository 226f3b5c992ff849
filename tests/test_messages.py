"""A message names a setting as a keyword in Python, and as a flag on the command line."""

from pathlib import Path

import pytest

import nnes
from nnes.messages import respelt
from nnes.shell.words import as_flag


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Give `force=True`, or check `target=`.", "Give --force, or check --target."),
        ("`class_weight='balanced'` and `folds=10`", "--class-weight balanced and --folds 10"),
        ("`ignore='oil test'`", '--ignore "oil test"'),
        ("`types={'x': 'category'}`", "--type x=category"),
        ("A label such as `a=b c` is text.", "A label such as `a=b c` is text."),
    ],
)
def test_settings_become_flags(text, flags):
    assert respelt(text, as_flag) == flags


def test_each_interface_spells_a_note_for_its_users(cli):
    Path("grades.csv").write_text("x,grade\n" + "".join(f"{n * 1.5},{n % 3}\n" for n in range(12)))
    assert any("`task='value'`" in note for note in nnes.learn("grades.csv", method="linear").record.notes)
    assert "--task value" in cli("learn grades.csv --method linear").err
    assert any("--task value" in note for note in cli("learn grades.csv --method linear --json").json["notes"])
