"""Ways of learning side by side."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes

SHORT = "--folds 2 --set generations=6 --set epochs=9"


def test_every_way_is_compared(cli):
    ways = cli(f"compare iris {SHORT} --effort quick --json").json["ways"]
    assert list(ways) == ["bp", "ga", "gabp", "default", "rules", "cases", "linear", "trivial"]
    work = [(ways[way]["ga_evaluations"], ways[way]["bp_epochs"], ways[way]["reached_goal"]) for way in list(ways)[:3]]
    assert work == [(0, 9, 0), (180, 0, 0), (180, 9, 0)]
    assert ways["gabp"]["settings"]["population"] == 30
    for way in ("default", "rules", "cases", "linear"):
        assert ways[way]["scores"]["species"]["accuracy"] > 0.85
        assert min(ways[way]["learning_seconds"], ways[way]["answering_seconds"]) > 0


def test_a_way_scores_what_evaluate_gives_it():
    settings = {"preset": "thesis", "generations": 5, "epochs": 5, "folds": 3}
    compared = nnes.compare("flood", only="gabp,linear", **settings).ways
    score = nnes.evaluate("flood", **settings).score
    for way, expected in {"gabp": score, "linear": score["linear"], "trivial": score["trivial"]}.items():
        assert compared[way]["scores"]["peak_level_cm"]["rmse"] == expected["rmse"]


def test_repeats_show_the_spread_and_the_runs_at_the_goal():
    settings = {"only": "bp", "folds": 2, "split": "row", "error_goal": 0.15}
    each = [
        nnes.compare("iris", seed=seed, **settings).ways["bp"]["scores"]["species"]["log_loss"] for seed in range(3)
    ]
    bp = nnes.compare("iris", repeats=3, **settings).ways["bp"]
    assert (bp["reached_goal"], bp["runs"]) == (6, 6)
    assert bp["scores"]["species"]["log_loss"] == pytest.approx(np.mean(each))
    assert bp["scores"]["species"]["spread"]["log_loss"] == pytest.approx(np.std(each, ddof=1))


def test_curves_are_overlaid_and_written(cli):
    outcome = cli(f"compare iris {SHORT} --only bp,ga,gabp --repeats 2 --plot -o all.svg --curves all.csv")
    assert all(words in outcome.out for words in ("±", "0 of 4", "rate_rule=adaptive", "* BP   + GA   o GA-BP"))
    assert "GA-BP" in Path("all.svg").read_text()
    steps = pl.read_csv("all.csv").filter(way="gabp", seed=1, fold=2)
    assert steps.filter(curve="ga_best")["step"].to_list() == list(range(1, 7))
    assert steps.filter(curve="bp_error")["step"].to_list() == list(range(10))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--curves mine.csv", "already exists"),
        ("--curves all.txt", ".csv"),
        ("-o all.gif", ".png or .svg"),
        ("--only linear --plot", "curves to overlay"),
        ("--only forest", "bp,ga,gabp"),
        ("--only bp --method ga", "not both"),
    ],
)
def test_refusals_come_before_any_learning(flags, words, cli):
    Path("mine.csv").write_text("mine")
    assert words in cli(f"compare no-such-table.csv {flags}").err
    assert [(path.name, path.read_text()) for path in Path().glob("*.*")] == [("mine.csv", "mine")]
