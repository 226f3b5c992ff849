"""Whether corrections stick: wrong consultations are taught one at a time, and then asked again.

Run as: python -m benchmarks.corrections [--tables soybean ...] [--corrections 10] [--effort quick]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import nnes
from nnes.learning.acquire import acquire
from nnes.learning.sources import gather

Case = dict[str, Any]


def consulted(expert: nnes.Expert, case: Case) -> Case:
    """The facts that an interview asks for, when it is answered from the case."""
    talk = expert.consult()
    while question := talk.next_question():
        talk.tell(question.attribute, case[question.attribute])
    return dict(talk.answer.known)


def mistakes(expert: nnes.Expert, cases: list[Case], target: str, partial: bool) -> Iterator[Case]:
    for case in cases:
        facts = consulted(expert, case) if partial else {name: case[name] for name in case if name != target}
        if expert.ask(facts).value != case[target]:
            yield facts | {target: case[target]}


def is_right(expert: nnes.Expert, case: Case, target: str) -> bool:
    return bool(expert.ask({name: case[name] for name in case if name != target}).value == case[target])


def measure(source: str, corrections: int, effort: str) -> None:
    """Half the cases are learned. A quarter supply the mistakes, and the last quarter tests for harm."""
    table, recipe = gather(source, effort=effort)
    order = np.random.default_rng(0).permutation(table.rows)
    learned, met, tested = np.split(order, [table.rows // 2, table.rows * 3 // 4])
    first = acquire(table.take(learned), replace(recipe, rules=None))
    target = first.targets[0].name
    cases = [{name: cell or "" for name, cell in row.items()} for row in table.frame.rows(named=True)]
    for partial in (False, True):
        expert, taught, at_once, outvoted = first, list[Case](), 0, 0
        for at in met:
            for case in mistakes(expert, [cases[at]], target, partial):
                result = nnes.teach(expert, [case])
                expert = result.expert
                if any(max(each.votes.values()) > each.votes[each.taught] for each in result.objections):
                    outvoted += 1
                else:
                    taught.append(case)
                    at_once += is_right(expert, case, target)
            if len(taught) == corrections:
                break
        at_end = sum(is_right(expert, case, target) for case in taught)
        before, after = (
            nnes.evaluate(each, table.frame[tested]).scores[target]["accuracy"] for each in (first, expert)
        )
        print(
            f"{recipe.name}, {'interviews' if partial else 'all facts'}: {len(taught)} taught and {outvoted} outvoted; "
            f"{at_once} right at once, {at_end} after the rest; accuracy on other cases {before:.1%} to {after:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tables", nargs="+", default=["soybean", "datasets/credit-g.csv"], help="Recipes, or tables of classes"
    )
    parser.add_argument("--corrections", type=int, default=10)
    parser.add_argument("--effort", default="normal")
    args = parser.parse_args()
    for source in args.tables:
        measure(source, args.corrections, args.effort)
