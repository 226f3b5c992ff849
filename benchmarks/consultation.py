"""How little a consultation asks, how often it ends as the full answer does, and how faithful the rules are.

Each held-out row answers the questions. By default that is up to 200 rows of the first fold of each table.
"""

import argparse
import time
from dataclasses import replace

import numpy as np

import nnes
from benchmarks import tables
from nnes.explaining.rule_lists import agrees
from nnes.model.columns import named
from nnes.model.outputs import interpret

EXPLAINED = 3  # rows of each fold, both from all their facts and from those asked for


def interview(expert, case):
    """The finished consultation, and the seconds that its slowest question took."""
    started, slowest = time.perf_counter(), 0.0
    talk = expert.consult()
    while question := talk.next_question():
        slowest, started = max(slowest, time.perf_counter() - started), time.perf_counter()
        talk.tell(question.attribute, case.get(question.attribute))
    return talk, slowest


def seconds_to_explain(expert, facts):
    started = time.perf_counter()
    replace(expert).explain(facts).as_dict()  # a copy, which has worked nothing out yet
    return time.perf_counter() - started


def measure(training, test, most_rows):
    """A fold's figures, each as a list that the other folds' can be joined to."""
    expert = nnes.learn(training, task="class")
    answers, rules = expert.predict(test), expert.rules()
    rows = np.linspace(0, len(test) - 1, min(len(test), most_rows)).astype(int)
    cases = [named(expert.attributes, answers.facts[:, row]) for row in rows]
    talks, waits = zip(*(interview(expert, case) for case in cases), strict=True)
    explained = [*cases[:EXPLAINED], *(talk.answer.known for talk in talks[:EXPLAINED])]
    return {
        "attributes": [len(expert.attributes)],
        "asked": [len(talk.asked) for talk in talks],
        "agree": [talk.answer.value == full for talk, full in zip(talks, answers.values[rows], strict=True)],
        "question": waits,
        "reasons": [seconds_to_explain(expert, facts) for facts in explained],
        "rules": [len(rules.lists[0].rules)],
        "faithful": agrees(answers.verdicts[0], interpret(expert.targets, rules.beliefs(answers.facts))[0]),
        "doubted": answers.unfamiliar,
    }


COLUMNS = {
    "Rows": lambda figures: len(figures["asked"]),
    "Attributes": lambda figures: int(max(figures["attributes"])),
    "Asked": lambda figures: np.mean(figures["asked"]),
    "Same answer, %": lambda figures: 100 * np.mean(figures["agree"]),
    "Slowest question, ms": lambda figures: 1000 * max(figures["question"]),
    "Slowest reasons, ms": lambda figures: 1000 * max(figures["reasons"]),
    "Most rules": lambda figures: int(max(figures["rules"])),
    "Rules agree, %": lambda figures: 100 * np.mean(figures["faithful"]),
    "Doubted, %": lambda figures: 100 * np.mean(figures["doubted"]),
}


def row_of(name, folds, most_rows):
    measured = [measure(*fold, most_rows) for fold in tables.folds(tables.load(name))[:folds]]
    figures = {key: np.concatenate([each[key] for each in measured]) for key in measured[0]}
    return [read(figures) for read in COLUMNS.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, default=1, choices=range(1, 6), help="how many of the five to use")
    parser.add_argument("--rows", type=int, default=200, help="the most rows of each fold to interview")
    parser.add_argument("--sets", nargs="+", default=["class"], choices=[s for s in tables.SETS if s.endswith("class")])
    args = parser.parse_args()
    names = [name for title in args.sets for name in tables.SETS[title]]
    rows = {name: row_of(name, args.folds, args.rows) for name in names}
    title = f"Consultations: {args.folds} of 5 folds, up to {args.rows} rows of each"
    tables.show(title, ["Table", *COLUMNS], [[name, *row] for name, row in rows.items()])
    _, attributes, asked, same, question, reasons, rules, faithful, doubted = np.array(list(rows.values())).T
    overall = {
        "Attributes asked for, summed over the tables, %": 100 * asked.sum() / attributes.sum(),
        "Same answer, mean, %": same.mean(),
        "Same answer, worst table, %": same.min(),
        "Slowest question, ms": question.max(),
        "Slowest reasons, ms": reasons.max(),
        "Most rules": int(rules.max()),
        "Rules agree, mean, %": faithful.mean(),
        "Held-out rows doubted, mean, %": doubted.mean(),
    }
    tables.show("Over all tables", ["Measure", "Result"], overall.items())


if __name__ == "__main__":
    main()
