"""Rules against CLIPS: whether the conclusions are the same, how fast a table is answered, and the next question.

The rule sets and the cases are random. CLIPS gets each rule set in its own language, written from the same random
trees and not by nnes, with saliences that put a concluded fact's rules before those that read it.
"""

import argparse
import random
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import clips
import numpy as np
import polars as pl

import nnes
from benchmarks import timing
from nnes.model.columns import Attribute
from nnes.model.rules.grammar import parse, parse_rule
from nnes.model.rules.written import Written
from nnes.model.targets import Target
from nnes.model.with_rules import rules_alone, with_rules

NUMBERS = [f"n{index}" for index in range(10)]  # whole, from 0 to 20, so that thresholds are often met exactly
CATEGORIES = [f"c{index}" for index in range(10)]
COLOURS, CLASSES = ("red", "green", "blue", "grey"), ("a", "b", "c", "d", "e")
FORMULAS = {"f0": ("n0 + 2 * n1 - n2", "(- (+ ?n0 (* 2 ?n1)) ?n2)"), "f1": ("abs(n3 - n4)", "(abs (- ?n3 ?n4))")}


class Clause(NamedTuple):
    """A condition in both languages. For CLIPS it is conditional elements."""

    nnes: str
    clips: str


@dataclass
class RuleSet:
    facts: list[str]  # the concluded ones; each reads only those before it
    rules: list[tuple[Clause, str, str, str]]  # condition, subject, test, value


def random_atom(rng, facts):
    kind = rng.random()
    if facts and kind < 0.3:
        name, value = rng.choice(facts), rng.choice(["yes", "yes", "no"])
        return Clause(f"{name} = {value}", f"(holds {name})" if value == "yes" else f"(not (holds {name}))")
    if kind < 0.6:
        name, values = rng.choice(CATEGORIES), rng.sample(COLOURS, rng.choice([1, 1, 2]))
        if len(values) == 2:
            return Clause(f"{name} in ({', '.join(values)})", f"(is {name} {'|'.join(values)})")
        test = rng.choice(["=", "=", "!="])
        return Clause(f"{name} {test} {values[0]}", f"(is {name} {'~' * (test == '!=')}{values[0]})")
    name, test, limit = rng.choice([*NUMBERS, *FORMULAS]), rng.choice(["<", "<=", ">", ">=", "!="]), rng.randint(2, 18)
    variable = f"?v{rng.getrandbits(40)}"
    return Clause(f"{name} {test} {limit}", f"(is {name} {variable}&:({test.replace('!=', '<>')} {variable} {limit}))")


def random_condition(rng, facts, depth):
    if not depth or rng.random() < 0.5:
        return random_atom(rng, facts)
    kind = rng.choice(["and", "or", "or", "not"])
    parts = [random_condition(rng, facts, depth - 1) for _ in range(1 if kind == "not" else 2)]
    text = f"not ({parts[0].nnes})" if kind == "not" else f"({parts[0].nnes} {kind} {parts[1].nnes})"
    return Clause(text, f"({kind} {' '.join(part.clips for part in parts)})")


def random_rules(rng, count, terms=(1, 3)):
    """A third of the rules conclude facts. The others conclude a class, or rule one out. They come in any order."""
    facts = [f"k{index}" for index in range(max(1, count // 6))]
    rules = []
    for number in range(count):
        level = number % len(facts) if number < max(1, count // 3) else len(facts)
        parts = [random_condition(rng, facts[:level], 2) for _ in range(rng.randint(*terms))]
        condition = Clause(" and ".join(part.nnes for part in parts), " ".join(part.clips for part in parts))
        about_class = ("fault", rng.choice(["=", "=", "!="]), rng.choice(CLASSES))
        rules.append((condition, *((facts[level], "=", "yes") if level < len(facts) else about_class)))
    rng.shuffle(rules)
    return RuleSet(facts, rules)


def random_cases(rows, seed):
    rng = np.random.default_rng(seed)
    numbers = {name: rng.integers(0, 21, rows) for name in NUMBERS}
    return pl.DataFrame(numbers | {name: rng.choice(COLOURS, rows) for name in CATEGORIES})


def as_written(rule_set):
    rules = tuple(parse_rule(condition.nnes, " ".join(conclusion)) for condition, *conclusion in rule_set.rules)
    return Written(rules, {name: parse(texts[0]) for name, texts in FORMULAS.items()})


def as_expert(rule_set):
    facts = [*map(Attribute, NUMBERS), *(Attribute(name, COLOURS) for name in CATEGORIES)]
    return rules_alone(nnes.Expert, as_written(rule_set), facts, [Target("fault", CLASSES)])


class Clips:
    def __init__(self, rule_set):
        self.environment = environment = clips.Environment()
        parts = " ".join(f"(is n{index} ?n{index})" for index in range(5))
        values = " ".join(f"(is {name} {texts[1]})" for name, texts in FORMULAS.items())
        environment.build(f"(defrule formulas (declare (salience 1)) {parts} => (assert {values}))")
        for number, (condition, subject, test, value) in enumerate(rule_set.rules):
            level = rule_set.facts.index(subject) if subject != "fault" else len(rule_set.facts)
            said = f"holds {subject}" if subject != "fault" else f"{'concluded' if test == '=' else 'excluded'} {value}"
            environment.build(
                f"(defrule r{number} (declare (salience {-level})) {condition.clips} => (assert ({said})))"
            )
        # The whole of a case is run inside CLIPS, with one call from Python.
        variables = [f"?{name}" for name in (*NUMBERS, *CATEGORIES)]
        asserted = " ".join(f"(is {variable[1:]} {variable})" for variable in variables)
        gather = "(do-for-all-facts ((?f {0})) TRUE (bind ?all (create$ ?all (sym-cat {0} : (nth$ 1 ?f:implied)))))"
        environment.build("(defrule kinds (never) (holds ?) (concluded ?) (excluded ?) =>)")
        environment.build(
            f"(deffunction answer ({' '.join(variables)}) (reset) (assert {asserted}) (run) (bind ?all (create$)) "
            + " ".join(gather.format(kind).replace(" : ", ' ":" ') for kind in ("holds", "concluded", "excluded"))
            + " ?all)"
        )

    def conclusions(self, row):
        """Such as {"holds:k0", "excluded:b"}."""
        return set(self.environment.eval(f"(answer {' '.join(map(str, row))})"))


def verdict(conclusions):
    """The class that a case's conclusions leave, if they leave exactly one."""
    concluded = {label for label in CLASSES if f"concluded:{label}" in conclusions}
    left = [label for label in concluded or CLASSES if f"excluded:{label}" not in conclusions]
    return left[0] if len(left) == 1 and len(concluded) <= 1 else None


def conclusions_of(answer):
    facts = {f"holds:{name}" for name, value in answer.trace.conclusions.items() if value == "yes"}
    said = [rule.conclusion for rule in answer.trace.about_targets]
    return facts | {f"{'excluded' if each.excluded else 'concluded'}:{CLASSES[each.code]}" for each in said}


def compare(seed, rows=10):
    """For a random rule set: how many cases differ from CLIPS in a conclusion or the answer, and how many have one."""
    rng = random.Random(seed)
    rule_set, cases = random_rules(rng, rng.randint(3, 24)), random_cases(rows, seed)
    expert, rival = as_expert(rule_set), Clips(rule_set)
    differing, answered = 0, 0
    for case, in_table in zip(cases.iter_rows(named=True), expert.predict(cases).values, strict=True):
        theirs, ours = rival.conclusions(case.values()), expert.ask(case)
        differing += conclusions_of(ours) != theirs or not ours.value == in_table == verdict(theirs)
        answered += ours.value is not None
    return differing, answered


def cpu_seconds(call):
    started = time.process_time()
    result = call()
    return time.process_time() - started, result


def race(rule_set, rows):
    """CPU seconds for CLIPS and for nnes, which also words why a case has no answer; and the share with an answer."""
    cases, expert, rival = random_cases(rows, 0), as_expert(rule_set), Clips(rule_set)
    theirs, wanted = cpu_seconds(lambda: [verdict(rival.conclusions(row)) for row in cases.iter_rows()])
    ours, given = cpu_seconds(lambda: expert.predict(cases).to_polars()["fault_predicted"])
    assert given.to_list() == wanted
    return theirs, ours, 1 - given.null_count() / rows


def question_times(expert, cases, skipping):
    """CPU seconds from each reply to the next question. The user cannot give a share `skipping` of the facts."""
    rng, times = random.Random(0), []
    expert.consult().next_question()
    for case in cases.iter_rows(named=True):
        started, talk = time.process_time(), expert.consult()
        while question := talk.next_question():
            times.append(time.process_time() - started)
            started = time.process_time()
            talk.tell(question.attribute, None if rng.random() < skipping else case[question.attribute])
        times.append(time.process_time() - started)
    return 1000 * np.array(times)


def with_network(rule_set):
    cases = random_cases(1000, 1)
    score = sum(cases[name].to_numpy() for name in NUMBERS) + sum(
        8 * (cases[name] == "red").to_numpy() for name in CATEGORIES
    )
    labels = np.array(CLASSES)[np.digitize(score, np.quantile(score, [0.2, 0.4, 0.6, 0.8]))]
    learned = nnes.learn(cases.with_columns(fault=labels), types=dict.fromkeys(NUMBERS, "number"), effort="quick")
    return with_rules(replace(learned, cases=None), as_written(rule_set))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=1000, help="random rule sets to compare")
    parser.add_argument("--rows", type=int, default=100_000, help="of the table that is timed")
    args = parser.parse_args()
    differing, answered = np.sum([compare(seed) for seed in range(args.sets)], axis=0)
    print(f"{args.sets:,} rule sets, 10 cases each: {differing} differ from CLIPS; {answered:,} have an answer.")
    rule_set = random_rules(random.Random(0), 200, terms=(5, 8))  # long conditions, or nearly every case is a conflict
    theirs, ours, share = race(rule_set, args.rows)
    print(f"200 rules, {args.rows:,} rows, {share:.0%} with an answer: CLIPS {theirs:.1f} s, nnes {ours:.2f} s.")
    print(f"Times as fast: {timing.at_least(theirs / ours, 20)}")
    for name, expert in {"Rules alone": as_expert(rule_set), "With a network": with_network(rule_set)}.items():
        times = question_times(expert, random_cases(20, 2), skipping=0.1)
        slowest = timing.at_most(times.max(), 50)
        print(f"{name}, the next question in ms: median {np.median(times):.1f}, slowest of {len(times)} {slowest}")


if __name__ == "__main__":
    main()
