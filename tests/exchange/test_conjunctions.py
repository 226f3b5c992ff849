"""Conjunctions as inputs: where they hold, their stored form and their ONNX. The cases are made up."""

from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import nnes
from nnes.exchange.onnx import to_onnx
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError
from nnes.model.columns import BLANK, Attribute
from nnes.model.conditions import Condition, all_hold
from nnes.model.inputs import Encoding
from nnes.model.network import Network, Shape


def test_an_input_is_1_just_where_all_its_conditions_hold():
    rng = np.random.default_rng(0)
    attributes = Attribute("dose", blank=True), Attribute("size", ("s", "m", "l", ""), blank=True, ordered=True)
    facts = np.array([rng.choice([0, 0.1, 0.1 + 1e-12, 2, BLANK], 300), rng.integers(4, size=300)])
    conditions = [
        Condition(index, attributes[index], test, fact)
        for index, fact in [(0, 0.1), (0, 2.0), (1, 0.0), (1, 2.0)]
        for test in ("=", "!=", "<=", ">", ">=")
    ]
    conjunctions = [(each,) for each in conditions] + [tuple(rng.choice(conditions, 2 + n % 2)) for n in range(50)]
    inputs = Encoding(attributes, (), (), tuple(conjunctions)).encode(facts)
    assert (inputs[:-1] == [all_hold(each, facts) for each in conjunctions]).all()


@pytest.fixture(scope="module")
def cases():
    rng = np.random.default_rng(0)
    heat = np.where(rng.random(200) < 0.2, np.nan, rng.integers(50, 70, 200))
    return {"heat": heat, "fan": rng.choice(["on", "off", "slow"], 200).astype(object), "wear": rng.random(200)}


@pytest.fixture(scope="module")
def expert(cases):
    """One whose network reads nothing but two conjunctions, with weights of 1 and 2."""
    learned = nnes.learn(cases, method="linear")
    heat, fan = learned.attributes
    hot, not_on = Condition(0, heat, ">", 60.0), Condition(1, fan, "!=", float(fan.labels.index("on")))
    encoding = Encoding(learned.attributes, (), (), ((hot, not_on), (hot,)))
    return replace(learned, encoding=encoding, network=Network(Shape(2, (), 1), np.array([[1, 2, 0]], np.float32)))


def test_the_stored_form_and_onnx_give_the_same_answers(expert, cases):
    (target,), hot = expert.targets, cases["heat"] > 60
    right = target.centre + target.scale * (2 * hot + (hot & (cases["fan"] != "on")))
    assert assemble(take_apart(expert), replay=True).predict(cases).values == pytest.approx(right)
    session = onnxruntime.InferenceSession(to_onnx(expert).SerializeToString())
    assert session.run(None, {name: cases[name] for name in ("heat", "fan")})[0] == pytest.approx(right)


@pytest.mark.parametrize(("change", "flaw"), [({"attribute": 2}, "reads no attribute"), ({"fact": 3.0}, "no value")])
def test_a_condition_that_fits_no_attribute_is_refused(expert, change, flaw):
    data = take_apart(expert)
    data["conjunctions"][0][1].update(change)
    with pytest.raises(FormatError, match=flaw):
        assemble(data)
