"""Reading, printing and checking rules."""

import pickle
import random

import numpy as np
import pytest
from plant import FACTS, FAULT, alone, written

from nnes.model.columns import BLANK, Attribute
from nnes.model.conditions import Condition
from nnes.model.rules.checks import check
from nnes.model.rules.grammar import parse, parse_rule
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.written import MOST_RULES, RuleError, Written
from nnes.model.targets import Target

WEAR = Target("wear")


def bound(text, facts=FACTS):
    return Rulebook(Written((parse_rule(text, "fault = seal"),)), facts, [FAULT]).rules[0].condition


def flaws(*rules, **more):
    return check(written(*rules, **more), FACTS, [FAULT, WEAR])


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("heat>90 AND fan == Stopped OR gas<>no", "(heat > 90 and fan = stopped) or gas != no"),
        ("not heat > 90 and gas = yes", "not (heat > 90) and gas = yes"),
        ("1 < heat ≤ 1e+2", "heat > 1 and heat <= 100"),
        ("heat >= -2.5e-1", "heat >= -0.25"),
        ("noise not in (low, high)", "not (noise = low or noise = high)"),
        ("heat - (flow - 1) > -volts ^ 2 / (amps * 2)", "heat - (flow - 1) > -volts ^ 2 / (amps * 2)"),
        ("(-2) ** heat < MAX(flow, 1, 50%)", "(-2) ^ heat < max(flow, 1, 0.5)"),
    ],
)
def test_a_condition_is_read_with_the_usual_precedence_and_prints_itself(text, printed):
    assert str(bound(text)) == printed == str(bound(printed))


AWKWARD = [
    "inlet pressure",
    "and",
    "2020",
    "a`b",
    'say "no"',
    "x-1",
    "(mg/L)",
    "油泵",
    "1e3",
    "-5",
    "<=50K",
    "blank",
    "a.b",
]


@pytest.mark.parametrize("word", AWKWARD)
def test_any_name_or_value_prints_so_that_it_reads_back(word):
    category, number = Attribute(word, ("other", word, ""), blank=True), Attribute(word, blank=True)
    for attribute, test, fact in [
        (category, "=", 1),
        (category, "!=", 2),
        (number, "<", 0.1 + 0.2),
        (number, "=", BLANK),
    ]:
        condition = Condition(0, attribute, test, fact)
        assert bound(str(condition), [attribute]) == condition


def test_hyphens_and_spaces_need_no_quotes():
    facts = [Attribute("crop-hist", ("same-lst-yr", "worn out")), Attribute("inlet pressure")]
    assert str(bound("crop-hist in (same-lst-yr, worn out) and inlet pressure > 2", facts)) == (
        '(crop-hist = same-lst-yr or crop-hist = "worn out") and `inlet pressure` > 2'
    )


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "empty"),
        ("heat >", "missing at the end"),
        ("(heat > 1", "bracket is not closed"),
        ("`heat > 1", "quote"),
        ("heat > 1 & gas = no", "from '& gas = no' on"),
        ("__import__('os') > 1", "no function '__import__'"),
        ("min(heat) > 1", "two numbers or more"),
        ("not " * 60 + "heat > 1", "nested more than 50"),
        ("-" * 1900 + "1", "nested more than 50"),
        ("heat > 1 or " * 200, "the most is 2,000"),
    ],
    ids=lambda text: text[:20],
)
def test_what_cannot_be_parsed_is_refused_with_its_place(text, complaint):
    with pytest.raises(RuleError) as caught:
        parse_rule(text, "fault = seal", position=2)
    (flaw,) = caught.value.flaws
    assert flaw.place == ("rules", 2, "if") and complaint in flaw.message
    assert str(pickle.loads(pickle.dumps(caught.value))).startswith("Rule 3: ")
    assert caught.value.__context__ is None  # once Dask is loaded, that is pickled too


def test_any_text_is_either_understood_or_refused_clearly():
    words = [
        *'()[],=<>+-*/^`"',
        "and",
        "or",
        "not",
        "in",
        "heat",
        "fan",
        "fault",
        "wear",
        "seal",
        "2",
        "x",
        "min",
        '""',
    ]
    rng, understood = random.Random(0), 0
    for _ in range(1500):
        text = " ".join(
            [rng.choice(words[12:]), rng.choice(["=", "<", "in"]), *rng.choices(words, k=rng.randint(1, 3))]
        )
        try:
            rule = parse_rule(*rng.choice([(text, "fault = seal"), ("heat > 1", text)]))
        except RuleError:
            continue
        understood += not any(flaw.is_error for flaw in check(Written((rule,)), FACTS, [FAULT, WEAR]))
    assert understood > 5


@pytest.mark.parametrize(
    ("rule", "kind", "key", "complaint"),
    [
        ("haet > 1 -> fault = seal", "name", "if", "Did you mean 'heat'?"),
        ("heat-flow > 1 -> fault = seal", "name", "if", "spaces around the minus"),
        ("fan = stoped -> fault = seal", "value", "if", "Did you mean 'stopped'?"),
        ("gas = yes -> fault = shutdwn", "value", "then", "must be declared"),
        ("fan > running -> fault = seal", "type", "if", "no order"),
        ("fan -> fault = seal", "type", "if", "not a condition"),
        ("fan + 1 > 2 -> fault = seal", "type", "if", "not a number"),
        ("fault = seal -> wear > 1", "name", "if", "what this expert answers"),
        ("gas = yes -> fan = stopped", "name", "then", "the user gives"),
        ("gas = yes -> fualt != seal", "name", "then", "(fault, wear)"),
        ("gas = yes -> fault = seal or fault = fine", "type", "then", "A conclusion is like"),
        (("gas = yes -> fault != seal", 0.5), "type", "chance", "concludes a class"),
        (("gas = yes -> fault = seal", 70), "value", "chance", "such as 0.7"),
        ("gas = yes -> fualt = seal", "unread", "then", "Did you mean 'fault'?"),
        ("heat > 90 and heat <= 90 -> fault = seal", "never", "if", "never fire"),
        ("noise > medium and noise != high -> fault = seal", "never", "if", "never fire"),
        ("heat > flow and flow >= heat -> fault = seal", "never", "if", "never fire"),
    ],
)
def test_a_flaw_is_found_with_its_place(rule, kind, key, complaint):
    (flaw,) = flaws(rule)
    assert (flaw.kind, flaw.place) == (kind, ("rules", 0, key)) and complaint in flaw.message


def test_all_errors_are_reported_at_once():
    found = flaws("a > 1 -> fault = b", formulas={"heat": "1", "power": "volt * amp2"}, ask_if={"sped2": "gas = no"})
    assert [flaw.place[:2] for flaw in found] == [
        *[("formulas", "heat"), ("formulas", "power"), ("columns", "sped2")],
        *[("rules", 0)] * 2,
    ]


@pytest.mark.parametrize(
    "parts",
    [
        {"rules": ["a = yes -> b = yes", "b = no and heat > 1 -> a = yes"]},
        {"formulas": {"a": "b + 1", "b": "a * 2"}},
        {"ask_if": {"heat": "flow > 1", "flow": "heat > 1"}},
    ],
)
def test_a_cycle_is_an_error(parts):
    (flaw,) = flaws(*parts.pop("rules", ()), **parts)
    assert flaw.kind == "cycle" and flaw.is_error and "depends on itself" in flaw.message


@pytest.mark.parametrize(
    ("first", "second", "conflicts"),
    [
        ("heat > 90 -> fault = seal", "gas = yes -> fault = shut_down", True),
        ("heat >= 90 -> fault = seal", "heat <= 90 -> fault = fine", True),
        ("heat > 90 -> fault = seal", "heat <= 90 -> fault = fine", False),
        ("heat > 90 -> fault = seal", "gas = yes -> fault != seal", True),
        ("heat > 90 -> fault = seal", "gas = yes -> fault != fine", False),
        ("heat > 90 -> fault = seal", ("gas = yes -> fault = fine", 0.9), False),
        ("heat > 90 -> wear >= 5", "gas = yes -> wear <= 4", True),
        ("heat > 90 -> wear >= 5", "gas = yes -> wear <= 5", False),
        ("hot = yes -> fault = seal", "heat < 50 and gas = no -> fault = fine", False),
        ("hot = no -> fault = seal", "heat < 50 -> fault = fine", True),
    ],
)
def test_rules_that_can_conflict_are_reported(first, second, conflicts):
    found = flaws(first, second, "heat > 90 or gas = yes -> hot = yes")
    assert [flaw.place for flaw in found if flaw.kind == "conflict"] == [("rules", 1, "if")] * conflicts


def test_the_longest_chain_works_and_one_more_rule_is_refused():
    links = [f"k{number} = yes -> k{number + 1} = yes" for number in range(MOST_RULES - 2)]
    expert = alone(f"k{MOST_RULES - 2} = yes -> fault = seal", *links, "heat > 1 -> k0 = yes")
    assert len(expert.consult().serves("heat")) == len(expert.ask({"heat": 2}).trace.chain) == MOST_RULES
    assert check(expert.written, FACTS, [FAULT]) == []
    (flaw,) = check(Written((*expert.written.rules, expert.written.rules[0])), FACTS, [FAULT])
    assert flaw.kind == "limit"


def test_formulas_follow_arithmetic_in_any_order():
    formulas = {"c": "sqrt(b) + abs(-heat) - log10(100) * exp(log(2))", "b": "min(a, 99) ^ 2", "a": "volts * amps / 2"}
    values = alone("c > 1 -> fault = seal", formulas=formulas).ask({"volts": 3, "amps": 4, "heat": 5}).trace.formulas
    assert np.allclose([values[name] for name in "abc"], [6, 36, 7])
    assert parse("a*b").text == "a*b"
