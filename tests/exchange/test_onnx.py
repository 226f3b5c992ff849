"""Exported graphs, run by ONNX Runtime."""

import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import polars as pl
import pumps
import pytest

import nnes
from nnes.exchange.onnx import to_onnx
from nnes.model.inputs import Encoding, Ramp, one_hot
from nnes.model.network import ACTIVATIONS, Network, Shape

CHEAP = {"effort": "quick", "steps": 20}


def run(model, table):
    """The outputs by name."""
    onnx.checker.check_model(model, full_check=True)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    kinds = {"tensor(string)": object, "tensor(double)": float}
    feed = {each.name: np.array(table[each.name], kinds[each.type]) for each in session.get_inputs()}
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, feed), strict=True))


def assert_agrees(expert, table):
    outputs = iter(run(to_onnx(expert), table).values())
    for verdicts in expert.predict(table).verdicts:
        if verdicts.target.is_number:
            ours = np.column_stack([verdicts.values, verdicts.intervals])
            theirs = np.column_stack([next(outputs) for _ in range(3)])
            np.testing.assert_allclose(theirs, ours, rtol=0, atol=1e-5 * verdicts.target.scale)
        else:
            assert next(outputs).tolist() == verdicts.values.tolist()
            np.testing.assert_allclose(next(outputs), verdicts.probabilities, rtol=0, atol=1e-5)


def rewired(expert, hidden=(5,), **shape):
    """The expert with random weights on every attribute, so that no test depends on what learning kept."""
    attributes = expert.attributes
    ramps = [Ramp(index, each.low, 1 / (each.high - each.low)) for index, each in enumerate(attributes) if each.high]
    encoding = Encoding(attributes, tuple(ramps), one_hot(attributes))
    shape = Shape(encoding.size, hidden, expert.network.shape.outputs, **shape)
    weights = np.random.default_rng(0).normal(0, 0.4, (1, shape.size)).astype(np.float32)
    return replace(expert, encoding=encoding, network=Network(shape, weights))


@pytest.mark.parametrize("name", ["iris", "wine", "car", "flood", "robot", "soybean"])
def test_the_shipped_experts_agree(name, shipped, datasets):
    expert = shipped(name)
    frame = pl.read_csv(datasets / f"{name}.csv", infer_schema=False)
    frame = frame.filter(~np.isnan(expert.predict(frame).facts).any(axis=0))  # a graph cannot average over a rare blank
    table = {
        each.name: frame[each.name].cast(float) if each.is_number else frame[each.name].fill_null("")
        for each in expert.attributes
    }
    assert_agrees(expert, {name: column.to_list() for name, column in table.items()})


@pytest.mark.parametrize("settings", [{"preset": "paper", "epochs": 50}, {"method": "linear"}], ids=str)
def test_other_learners_agree(settings):
    assert_agrees(pumps.expert(**settings), pumps.log(seed=1))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("hidden", "shortcut"), [((), False), ((5,), True), ((4, 3), False)])
def test_every_kind_of_network_agrees(activation, hidden, shortcut):
    output = activation if not hidden else "identity"
    expert = rewired(pumps.expert(), hidden, activation=activation, output_activation=output, shortcut=shortcut)
    assert_agrees(expert, pumps.log(seed=1))


def test_stakes_move_the_labels():
    expert, table = rewired(pumps.expert()), pumps.log(seed=1)
    wary = replace(expert, targets=(replace(expert.targets[0], class_weights=(1.0, 30.0, 900.0), sharpness=0.5),))
    assert wary.predict(table).values.tolist() != expert.predict(table).values.tolist()
    assert_agrees(wary, table)


def test_a_class_and_a_value_at_once():
    expert = nnes.learn(pumps.log(), target=["fault", "heat"], ignore=["ticket", "remark"], **CHEAP)
    assert_agrees(expert, pumps.log(seed=1))
    names = ["fault_predicted", "fault_probabilities", "heat_predicted", "heat_low", "heat_high"]
    assert list(run(to_onnx(expert), pumps.log())) == names


def test_timestamps_keep_their_last_digits_and_far_numbers_agree():
    moments = 1.7e12 + np.random.default_rng(0).uniform(0, 100, 60)
    expert = nnes.learn({"moment": moments, "late": np.where(moments > 1.7e12 + 50, "yes", "no")}, **CHEAP)
    assert_agrees(expert, {"moment": [*moments, 0, 1e29]})


def test_awkward_names_and_labels():
    names = ["y_predicted", "Unsqueeze_7", "constant_6", "油 温/°C:0", "cases"]
    rng = np.random.default_rng(0)
    table = {name: rng.choice(['a "b"', "油泵 🙂", "01", "1"], 60).tolist() for name in names}
    expert = rewired(nnes.learn(table | {"y": table["cases"]}, **CHEAP))
    assert_agrees(expert, table)
    assert list(run(to_onnx(expert), table)) == ["y_predicted_", "y_probabilities"]


@pytest.mark.parametrize("target", ["fault", "oil"])
@pytest.mark.parametrize("fact", [{"noise": "loud"}, {"noise": ""}, {"heat": np.nan}, {"heat": np.inf}], ids=str)
def test_only_the_case_with_an_unusable_fact_goes_unanswered(target, fact):
    table = pumps.log(rows=3)
    for name, value in fact.items():
        table[name][1] = value
    for output in run(to_onnx(rewired(pumps.expert(target=target))), table).values():
        unanswered = output == "" if output.dtype == object else np.isnan(output)
        assert (unanswered.T == [False, True, False]).all()


def test_no_cases_give_no_answers():
    outputs = run(to_onnx(rewired(pumps.expert())), {"heat": [], "noise": [], "oil": []})
    assert [output.shape for output in outputs.values()] == [(0,), (0, 3)]


def test_export_writes_a_file_without_cases_and_overwrites_only_when_forced(cli, tmp_path):
    expert = nnes.KnowledgeBase().save("pumps", pumps.expert())
    assert cli("export pumps -o pumps.onnx").code == 0
    written = (tmp_path / "pumps.onnx").read_bytes()
    assert not [private for private in (b"ticket", b"T-0-", b"remark", b"DROP TABLE") if private in written]
    metadata = onnxruntime.InferenceSession(written).get_modelmeta().custom_metadata_map
    assert (metadata["expert"], json.loads(metadata["classes"])) == ("pumps", {"fault": expert.classes})
    assert "already exists" in cli("export pumps -o pumps.onnx").err
    assert cli("export pumps -o pumps.onnx --force").code == 0


def test_bands_and_bounds_agree_far_past_the_learned_range():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, 300)
    expert = nnes.learn({"dose": dose, "cured %": (10 * dose + rng.normal(0, 2 + dose)).clip(0, 100)}, **CHEAP)
    table = pl.DataFrame({"dose": np.linspace(-20, 30, 200)})
    assert expert.targets[0].bands
    assert expert.predict(table).values[[0, -1]].tolist() == [0, 100]
    assert_agrees(expert, table)


def test_a_recall_moves_the_same_answers(datasets):
    table = pl.read_csv(datasets / "diabetes.csv")
    rarest = table.to_series(-1).value_counts(sort=True).item(-1, 0)
    expert = nnes.learn(table, recall={rarest: 0.95}, **CHEAP)
    assert expert.targets[0].class_weights
    assert_agrees(expert, table)
