"""The stages that only a long table, or a large network, reaches. The tables are made up."""

import numpy as np
import pytest

import nnes
from nnes.training.search import compression, driver


def rings(rows, seed=0):
    x = np.random.default_rng(seed).uniform(-1, 1, (3, rows))
    return {"a": x[0], "b": x[1], "c": x[2], "ring": np.where(np.sin(7 * np.hypot(x[0], x[1])) > 0, "in", "out")}


def learn(rows, **settings):
    """The expert, and the progress that was reported."""
    reports = []
    expert = nnes.learn(rings(rows), progress=lambda *report: reports.append(report), **{"effort": "quick"} | settings)
    return expert, reports


def accuracy(expert):
    new = rings(3000, seed=1)
    return np.mean(expert.predict(new).values == new["ring"])


@pytest.mark.parametrize(("rows", "fine_tuned"), [(4000, False), (4001, True)])
def test_only_a_table_of_over_4000_rows_is_fine_tuned(rows, fine_tuned):
    stages, shares = zip(*learn(rows, steps=10)[1], strict=True)
    assert ("Fine-tuning the best" in stages) == fine_tuned
    assert np.diff(shares).min() > -1e-9 and shares[-1] == 1


def test_fine_tuning_makes_a_long_tables_expert_better_and_its_score_holds(monkeypatch):
    expert, _ = learn(6000, steps=20)
    assert expert.record.held_out["ring"]["accuracy"] == pytest.approx(accuracy(expert), abs=0.03)
    monkeypatch.setattr(driver, "_fine_tuned", lambda *arguments: [])
    assert accuracy(expert) > accuracy(learn(6000, steps=20)[0]) + 0.02


def test_distillation_gives_a_smaller_network_that_is_as_good(monkeypatch):
    settings = {"effort": "normal", "population": 4, "generations": 1}
    monkeypatch.setattr(compression, "SMALL_ENOUGH", 10**9)
    pruned = learn(1000, **settings)[0]
    monkeypatch.setattr(compression, "SMALL_ENOUGH", 0)
    monkeypatch.setattr(compression, "DISTILLED", 0.06)
    distilled = learn(1000, **settings)[0]
    assert distilled.network.shape.size < 0.8 * pruned.network.shape.size
    assert accuracy(distilled) == pytest.approx(accuracy(pruned), abs=0.02)
