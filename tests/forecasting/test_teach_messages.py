"""What `teach` and `rules` say of a forecaster."""

from pathlib import Path

import pytest
from series import shops


@pytest.fixture(autouse=True)
def stored(cli):
    shops().write_csv("shops.csv")
    assert cli("learn shops.csv --horizon 2 --group shop --known offer --method linear").code == 0


def test_a_known_future_is_no_missed_reading(cli):
    said = cli(f"teach shops day=2024-05-01 shop=kiosk offer={shops()['offer'][0]}")
    assert "1 added" in said.out and "0 of 1" not in said.out and "outweighed" not in said.err


def test_a_new_series_is_pointed_out(cli):
    assert "new series" not in cli("teach shops day=2024-05-01 shop=kiosk sales=9").err
    said = cli("teach shops day=2024-05-01 shop=kisok sales=99999")
    assert "A new series starts for shop 'kisok'" in said.err and "outweighed" not in said.err
    assert "It would have forecast" in said.out


def test_no_rules_are_written_that_could_not_be_taught(cli):
    assert "cannot be taught rules" in cli("rules shops -o found.yaml").err
    assert not Path("found.yaml").exists()
