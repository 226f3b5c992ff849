"""The conditions that the GA found, as rules that an owner may adopt."""

from collections.abc import Iterator
from itertools import count

from nnes.cells import fold
from nnes.explaining.evolved import Tendency, evolved_conditions
from nnes.model.conditions import name_text, value_text
from nnes.model.model import Model
from nnes.model.rules.grammar import parse_rule
from nnes.model.rules.written import WrittenRule


def suggested_rules(expert: Model) -> Iterator[WrittenRule]:
    """One for each condition that is not a rule yet."""
    adopted = {rule.condition.text for rule in expert.written.rules}
    for found in evolved_conditions(expert):
        condition, tendency = " and ".join(map(str, found.conjunction)), found.tendency
        if tendency and condition not in adopted:
            yield _fact(expert, condition, tendency) if tendency.label is None else _belief(condition, tendency)


def _belief(condition: str, tendency: Tendency) -> WrittenRule:
    then = f"{name_text(tendency.target.name)} = {value_text(tendency.label or '')}"
    because = f"The network gives it {tendency.within:.0%} in such cases, against {tendency.elsewhere:.0%} elsewhere."
    return parse_rule(condition, then, min(max(round(tendency.within, 2), 0.01), 0.99), because)


def _fact(expert: Model, condition: str, tendency: Tendency) -> WrittenRule:
    """A mean is no bound on a single case's value, so the rule concludes only a fact, which changes no answer."""
    name = _free_name(expert, f"{'high' if tendency.rises else 'low'}_{tendency.target.name}")
    within, elsewhere = tendency.rounded_means()
    because = f"The network answers about {within} in such cases, against {elsewhere} elsewhere."
    return parse_rule(condition, f"{name_text(name)} = yes", because=because)


def _free_name(expert: Model, stem: str) -> str:
    columns = (each.name for each in (*expert.attributes, *expert.features, *expert.targets))
    taken = set(map(fold, (*columns, *expert.record.ignored, *expert.written.formulas)))
    return next(name for number in count(1) if fold(name := f"{stem}_{number}" if number > 1 else stem) not in taken)
