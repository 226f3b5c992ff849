"""The accuracy benchmark's cache and its comparison with the best peer."""

import json
import subprocess
import sys
from pathlib import Path

import polars as pl

from benchmarks import cache, figures, learners, tables


def accuracy(folder, *flags):
    command = [sys.executable, "-m", "benchmarks.accuracy", "--tables", "iris", "--folds", "1", "--seeds", "1"]
    root = Path(__file__).parent.parent
    return subprocess.check_output([*command, "--cache", folder, *flags], cwd=root, text=True)


def test_a_cached_peer_is_reported_without_running_again(tmp_path):
    accuracy(tmp_path, "--learners", "sklearn-forest")
    (kept,) = tmp_path.glob("sklearn-forest/*.json")
    kept.write_text(json.dumps(json.loads(kept.read_text()) | {"seconds": 777.0}))
    assert "777.00" in accuracy(tmp_path, "--learners", "sklearn-forest")
    report = accuracy(tmp_path, "--learners", "nnes-quick")
    assert "777.00" in report
    assert "within 3% of the best peer" in report


def test_a_changed_table_finds_no_cached_answers(tmp_path):
    iris = tables.load("iris")
    cache.TableCache(tmp_path, "iris", iris).write("peer", 0, 0, learners.Answered(1.0, [2.0]))
    assert cache.TableCache(tmp_path, "iris", iris).read("peer", 0, 0).values.tolist() == [2.0]
    assert cache.TableCache(tmp_path, "iris", iris.reverse()).read("peer", 0, 0) is None


def test_nnes_is_compared_with_the_best_peer_of_each_table():
    losses = [
        *[("near", "nnes", 102.0), ("near", "catboost", 100.0), ("near", "lightgbm", 200.0)],
        *[("far", "nnes", 104.0), ("far", "catboost", 200.0), ("far", "lightgbm", 100.0)],
        ("no peer", "nnes", 1.0),
    ]
    compared = figures.against_best_peer(pl.DataFrame(losses, ["table", "learner", "loss"], orient="row"))
    assert compared["best peer"].to_list() == ["catboost", "lightgbm"]
    assert figures.near_best(compared).select("tables", "share %").row(0) == (2, 50)
