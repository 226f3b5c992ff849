"""Every release must read what earlier ones wrote. See freeze.py."""

import json
import shutil
from pathlib import Path

import pytest

import nnes

SAMPLES = sorted(path.name for pattern in ("*.db", "*.yaml") for path in Path(__file__).parent.glob(pattern))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_frozen_sample_still_answers(name):
    sample, kb = Path(__file__).with_name(name), nnes.KnowledgeBase("kb.db")
    if sample.suffix == ".db":
        shutil.copy(sample, "kb.db")
    else:
        kb.import_file(sample)
    expert = kb.load("sample")
    assert (kb.check().faults, expert.cases.table().rows) == ([], 24)
    for facts, probabilities, hours in json.loads(sample.with_suffix(".json").read_text()):
        assert expert.ask(facts).probabilities["fault"] == pytest.approx(probabilities, abs=1e-5)
        assert expert.ask(facts).value["hours"] == pytest.approx(hours, rel=1e-5)


@pytest.mark.parametrize("answers", sorted(Path(__file__).parent.glob("others-*.json")), ids=lambda path: path.name)
def test_frozen_kinds_rules_and_forecasters_still_answer(answers):
    shutil.copy(answers.with_name(f"knowledge-{answers.stem.removeprefix('others-')}.db"), "kb.db")
    kb = nnes.KnowledgeBase("kb.db")
    for name, facts, expected in json.loads(answers.read_text()):
        answer = kb.load(name).ask(facts)
        assert (answer.probabilities or answer.value) == pytest.approx(expected, abs=1e-4)
