"""Why a taught case is still answered wrongly, and the rule that would force its answer."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.cells import spell
from nnes.expert import Expert
from nnes.learning.cases import TypedCases
from nnes.model.columns import BLANK
from nnes.model.conditions import Condition, name_text, value_text
from nnes.teaching.corrections import same_facts

MOST_CASES = 5


@dataclass(frozen=True)
class Objection:
    place: str  # among the taught cases
    target: str
    taught: str
    votes: dict[str, int]  # the answers of the cases with the same facts, the taught one among them
    cases: list[dict[str, Any]]  # the first of those with another answer: its number, answer and set-aside cells
    overruled_by: list[int]  # the certain rules that fire on it, and forbid its answer
    rule: dict[str, str] | None  # the `if` and `then` that would force it


def objection(expert: Expert, cases: TypedCases, case: int, target: int, place: str) -> Objection:
    """For one of the expert's `cases`, and one of its class targets."""
    column, truth, alike = cases.targets[target], cases.truth[target], same_facts(cases, case)
    taught, facts = column.spell(truth[case]), cases.take(np.array([case])).recoded(expert.features)
    against = [
        {"case": each + 1, "answer": column.spell(truth[each]), "notes": _notes(cases, each)}
        for each in alike[truth[alike] != truth[case]][:MOST_CASES].tolist()
    ]
    overruled_by = _forbidding_rules(expert, facts, cases.take(np.array([case])).recoded(expert.targets), column.name)
    conditions = _conditions(expert, facts[:, 0])
    rule = {"if": " and ".join(conditions), "then": f"{name_text(column.name)} = {value_text(taught)}"}
    votes = dict(Counter(map(column.spell, truth[alike])).most_common())
    return Objection(
        place, column.name, taught, votes, against, overruled_by, rule if conditions and not overruled_by else None
    )


def _notes(cases: TypedCases, case: int) -> dict[str, str]:
    return {name: text for name, texts in cases.aside.items() if (text := spell(texts[case]))}


def _forbidding_rules(expert: Expert, facts: np.ndarray, truth: np.ndarray, target: str) -> list[int]:
    if not expert.rule_engine:
        return []
    from nnes.model.rules.breaches import breaches

    own = np.where([[each.name == target] for each in expert.targets], truth, np.nan)
    return sorted({rule.number for rule in breaches(expert.rule_engine.circuit, facts, own)})


def _conditions(expert: Expert, facts: np.ndarray) -> list[str]:
    """Each known fact that a rule can name. A blank that was too rare to learn from is unknown."""
    known = np.flatnonzero(~np.isnan(facts) & expert.layout.having("readable")).tolist()
    usable = [at for at in known if facts[at] != BLANK or expert.features[at].blank]
    return [str(Condition(at, expert.features[at], "=", float(facts[at]))) for at in usable]
