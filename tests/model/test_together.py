"""Cases that are answered together get the answers that each gets alone."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import nnes
from nnes.model import together
from nnes.model.inference import Inference
from nnes.model.together import Case, inferences


def rounded(data):
    """Equal to the same data, to within float32's rounding."""
    if isinstance(data, dict):
        return {key: rounded(each) for key, each in data.items()}
    if isinstance(data, list | tuple):
        return type(data)(map(rounded, data))
    return pytest.approx(data, rel=1e-5, abs=1e-5) if isinstance(data, float) else data


def made_up_cases(expert, count=40):
    """Random facts, some out of range, and from none to most of them unknown."""
    rng = np.random.default_rng(0)
    facts = np.array(
        [
            rng.integers(len(each.labels), size=count)
            if each.labels
            else each.low + (each.high - each.low) * rng.uniform(-0.05, 1.05, count)
            for each in expert.features
        ],
        float,
    )
    facts[rng.random(facts.shape) < rng.choice([0, 0.2, 0.7], count)] = np.nan
    return [Case(facts[:, [index]], {}) for index in range(count)]


@pytest.fixture
def samples():
    return nnes.KnowledgeBase(shutil.copy(Path(__file__).parents[1] / "samples/knowledge-2.db", "kb.db"))


@pytest.mark.parametrize("name", ["iris", "flood", "log", "starting", "sample"])
def test_each_answer_is_that_of_its_case_alone(name, shipped, samples, monkeypatch):
    """A class; a value with a bound; rules beside a network; rules alone; and two targets."""
    monkeypatch.setattr(together, "BATCH", 16)
    expert = samples.load(name) if name in samples.names() else shipped(name)
    cases = made_up_cases(expert)
    alone = [Inference(expert, case.facts).as_dict() for case in cases]
    assert [each.as_dict() for each in inferences(expert, cases)] == rounded(alone)
    assert len({str(each["value"]) for each in alone}) > 1


def test_the_notes_on_a_text_stay_with_its_case(samples):
    expert, told = samples.load("log"), [{"said": "a puddle under it"}, {"said": "zebra xylophone"}]
    answers = inferences(expert, [Case(expert.parse(facts), expert.layout.cells(facts)) for facts in told])
    assert [any("None of the words" in note for note in each.notes) for each in answers] == [False, True]
