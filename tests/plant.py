"""Made-up pumps, and a short way to give an expert rules."""

import functools

import numpy as np

import nnes
from nnes.model.columns import Attribute
from nnes.model.rules.grammar import parse, parse_rule
from nnes.model.rules.written import Written
from nnes.model.targets import Target
from nnes.model.with_rules import rules_alone, with_rules

YES_NO = ("yes", "no")


def written(*rules, formulas=None, ask_if=None):
    """Each rule is `condition -> conclusion`, or a tuple of that, its chance and its reason."""
    parts = [(each,) if isinstance(each, str) else each for each in rules]
    return Written(
        tuple(parse_rule(*text.split(" -> "), *rest, position=at) for at, (text, *rest) in enumerate(parts)),
        {name: parse(text) for name, text in (formulas or {}).items()},
        {name: parse(text) for name, text in (ask_if or {}).items()},
    )


FACTS = (
    *(Attribute(name) for name in ("heat", "flow", "volts", "amps", "speed")),
    Attribute("gas", YES_NO),
    Attribute("fan", ("running", "stopped")),
    Attribute("noise", ("low", "medium", "high"), ordered=True),
)
FAULT = Target("fault", ("fine", "seal", "bearing", "shut_down"))


def alone(*rules, targets=(FAULT,), **more):
    """An expert with no cases."""
    return rules_alone(nnes.Expert, written(*rules, **more), FACTS, targets, name="alone")


def log(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    heat, flow, fan = rng.uniform(20, 100, rows).round(), rng.uniform(0, 9, rows).round(1), rng.random(rows) < 0.7
    return {
        "heat": heat,
        "flow": flow,
        "fan": np.where(fan, "running", "stopped").tolist(),
        "fault": np.where(heat + rng.normal(0, 4, rows) > 70, "seal", np.where(flow < 3, "bearing", "fine")).tolist(),
        "wear": (heat + 5 * flow + 10 * fan + rng.normal(0, 3, rows)).round(1),
    }


@functools.cache
def learned(target="fault"):
    other = "wear" if target == "fault" else "fault"
    return nnes.learn(log(), name="plant", target=target, ignore=[other], method="linear")


def hybrid(*rules, target="fault", **more):
    """The learned expert with rules, a fact that is in no table, and a class that has no cases."""
    return with_rules(learned(target), written(*rules, **more), [Attribute("gas", YES_NO)], {"fault": ["shut_down"]})
