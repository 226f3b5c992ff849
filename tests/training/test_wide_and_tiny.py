"""Tables with far more columns than rows, and with hardly any rows. All are made up."""

from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.model.network import Network
from nnes.training.search import driver
from nnes.training.search.trainer import Trainer


def shifted(rows, seed, columns=1000, telling=20):
    rng = np.random.default_rng(seed)
    cells, ill = rng.normal(size=(columns, rows)), np.arange(rows) % 2 == 1
    cells[:telling, ill] += 1
    return {f"x{index}": row for index, row in enumerate(cells)} | {"state": np.where(ill, "ill", "well")}


def figures(expert, new):
    """The printed accuracy, the true one, and the mean confidence."""
    ((target, score),), answers = expert.record.held_out.items(), expert.predict(new)
    return score["accuracy"], np.mean(answers.values == new[target]), answers.confidences.mean()


def test_the_few_telling_columns_of_a_wide_table_are_found():
    expert = nnes.learn(shifted(100, 0), effort="quick")
    printed, true, confidence = figures(expert, shifted(500, 1))
    assert true > 0.9
    assert (printed, confidence) == pytest.approx((true, true), abs=0.06)
    assert expert.encoding.used[:20].sum() >= 17


def test_choosing_columns_does_not_flatter_the_score_on_noise():
    expert = nnes.learn(shifted(100, 0, telling=0), effort="quick")
    assert max(figures(expert, shifted(500, 1, telling=0))) < 0.65  # chosen on all the rows, they would score 90%


def constant(network):
    return Network(network.shape, np.zeros_like(network.weights))


def test_a_pruned_network_that_has_lost_its_skill_is_not_kept(monkeypatch):
    def ruined(network, *_):
        return [(constant(network), np.ones(network.shape.inputs, bool))]

    monkeypatch.setattr(driver, "compressed", ruined)
    assert figures(nnes.learn(shifted(100, 0, 20), effort="quick"), shifted(500, 1, 20))[1] > 0.9


def test_members_that_lose_their_skill_on_all_the_cases_are_kept_as_they_were_tested(monkeypatch):
    train = Trainer.train

    def ruined_at_last(self, genomes, steps, stage, final=None, **options):
        trained = train(self, genomes, steps, stage, final, **options)
        return trained if final is None else [replace(each, network=constant(each.network)) for each in trained]

    monkeypatch.setattr(Trainer, "train", ruined_at_last)
    assert figures(nnes.learn(shifted(100, 0, 20), effort="quick"), shifted(500, 1, 20))[1] > 0.9


def faults(cells):
    names = np.array([f"fault {row % 15}" for row in range(cells.shape[1])])
    return {f"x{index}": row for index, row in enumerate(cells)} | {"fault": names}


@pytest.mark.parametrize("values", [np.linspace(0, 1, 1000), ["low", "mid", "high"]], ids=["numbers", "labels"])
def test_a_few_rows_of_noise_in_many_classes_are_no_truth_table(values):
    rng = np.random.default_rng(0)
    expert = nnes.learn(faults(rng.choice(values, (8, 40))), effort="quick")
    assert figures(expert, faults(rng.choice(values, (8, 300))))[2] < 0.15
    assert not any("truth table" in note for note in expert.record.notes)


def test_two_similar_patterns_for_each_fault_are_one():
    symptoms = np.tile(np.random.default_rng(0).random((12, 15)) < 0.5, 2)
    symptoms[np.arange(15) % 12, np.arange(15)] ^= True
    cases = faults(np.where(symptoms, "yes", "no"))
    _, true, confidence = figures(nnes.learn(cases, effort="quick"), cases)
    assert (true, confidence > 0.9) == (1, True)
