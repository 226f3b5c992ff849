"""Plots, in the terminal and as pictures."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import nnes

SHORT = {"preset": "paper", "generations": 8, "epochs": 12}


def stored(name, table, **settings):
    return nnes.KnowledgeBase().save(name, nnes.learn(table, **settings))


def test_the_charts_hold_the_experts_own_figures(cli):
    expert = stored("iris", "iris", **SHORT)
    fitness, census, error, fit, *_ = cli("plot iris --json").json["charts"]
    assert fitness["series"]["mean"]["y"] == pytest.approx(expert.record.curves["ga_mean"])
    assert census["series"]["above"]["x"] == list(range(1, 9))
    assert error["series"]["error"]["y"] == pytest.approx(expert.record.curves["bp_error"])
    assert fit["confusion"] == expert.record.held_out["species"]["confusion"]


def test_a_value_is_plotted_desired_against_predicted(cli):
    expert = stored("flood", "flood", **SHORT)
    (chart,) = cli("plot flood --only fit --json").json["charts"]
    misses = np.subtract(chart["series"]["cases"]["x"], chart["series"]["cases"]["y"])
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(expert.record.held_out["peak_level_cm"]["rmse"], rel=1e-4)


@pytest.mark.parametrize("settings", [SHORT, {**SHORT, "generations": 1, "error_goal": 9}, {"effort": "quick"}])
def test_piped_plots_are_plain_text(settings, cli):
    stored("flood", "flood", **settings)
    outcome = cli("plot flood")
    assert "predicted by desired" in outcome.out
    assert "┤" in outcome.out
    assert "\x1b" not in outcome.out


def test_labels_stay_text_in_every_form(cli):
    labels = ["$5^{$", "[red]<b>&", "bell\x07"]
    stored("odd", {"x": np.arange(30) % 3 + np.arange(30) / 99, "y": labels * 10}, method="linear")
    assert all(text in cli("plot odd").out for text in ("$5^{$", "[red]<b>&", "bell\\x07"))
    assert (cli("plot odd -o odd.svg").code, cli("plot odd -o odd.png").code) == (0, 0)
    assert {"$5^{$", "[red]<b>&"} <= set(ElementTree.parse("odd.svg").getroot().itertext())
    assert Path("odd.png").read_bytes().startswith(b"\x89PNG")


def test_many_classes_show_their_commonest_mistakes(cli):
    stored("many", {"x": np.arange(400) / 7, "y": [f"c{row // 4}" for row in range(400)]}, method="linear")
    out = cli("plot many").out
    assert "the commonest mistakes" in out
    assert len(out.splitlines()) < 20


def test_no_picture_is_overwritten_unasked(cli):
    stored("flood", "flood", method="linear")
    Path("mine.svg").write_text("mine")
    assert cli("plot flood -o mine.svg").code == 1
    assert Path("mine.svg").read_text() == "mine"
    assert cli("plot flood -o mine.svg --force").code == 0
    assert "predicted" in Path("mine.svg").read_text()


def test_a_values_fit_needs_the_cases(cli):
    nnes.KnowledgeBase().save("bare", replace(nnes.learn("flood", **SHORT), cases=None))
    assert "came without them" in cli("plot bare").err
    assert cli("plot bare --only fit").code == 1
