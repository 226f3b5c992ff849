"""The reasons for an answer, and an expert's rules."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from nnes.cells import excerpt
from nnes.errors import listing
from nnes.explaining.neighbours import SimilarCase
from nnes.explaining.reasons import CaseRule, Reasons, TargetReasons
from nnes.explaining.rule_lists import RISK_FACTOR, Rule, RuleList, Rules
from nnes.model.cautions import rests_on_cases
from nnes.model.conditions import Condition
from nnes.model.kinds.compound import Feature
from nnes.model.model import Model
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target
from nnes.views.answers import headline, interval_text, times_text, verdict_text
from nnes.views.blocks import Bar, Bars, Block, Blocks, Gap, Heading, Row, Table, Text
from nnes.views.formats import amount, chance, count, facts_text, identity, known_items, per_target, percent, value_text
from nnes.views.written import chain_view

MOST_BARS = 8
MOST_DETAILS = 6
MOST_DIFFERENCES = 3
TESTS = {"=": "is", "!=": "is not"}


def meant(expert: Model, name: str, value: Any) -> str:
    """A fact's value in the recipe's words, where it has any."""
    return expert.words(name).meanings.get(value) or value_text(expert, name, value)


def _facts_meant(expert: Model, facts: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {meant(expert, name, value)}" for name, value in facts.items()]


def reasons_view(reasons: Reasons, similar: bool = True) -> Blocks:
    """Without `similar`, nothing is said of the stored cases, nor of their lack."""
    expert = reasons.answer.expert
    yield from chain_view(reasons.answer)
    if not reasons.answer.known:
        yield Text("No fact is known yet" + ", so the answer is only what is usual" * expert.has_network + ".")
        return
    if not rests_on_cases(expert, reasons.answer.verdicts)[0]:
        return
    for grounds in reasons.per_target:
        if grounds.verdict.certain[0] or not grounds.verdict.is_answered:
            continue
        yield from _attributions(reasons, grounds)
        yield Heading("A rule that covers this case")
        yield _case_rule(expert, grounds, similar)
        yield Heading("The smallest change that alters the answer")
        yield _counterfactual(reasons, grounds)
    if not similar:
        return
    yield Heading("The most similar stored cases")
    if reasons.similar is None:
        yield Text("These need the cases, and this expert came without them.", inset=True)
    else:
        rows = [_similar_row(expert, case) for case in reasons.similar]
        yield Table(None, rows, inset=True) if rows else Text("None.", inset=True)


def _without_facts(expert: Model, target: Target) -> Verdicts:
    return expert.judge(expert.parse({}))[expert.targets.index(target)]


def _attributions(reasons: Reasons, grounds: TargetReasons) -> Blocks:
    expert, verdict, target = reasons.answer.expert, grounds.verdict, grounds.verdict.target
    start, sizes, sign = grounds.start, list(grounds.pushes.values()), 1
    claim, outcome = (
        f"{target.name} is {verdict_text(expert, verdict)}",
        "confidence" if target.labels else "the answer",
    )
    if (event := expert.rare_events.get(target.name)) and verdict.codes[0] == event.common:
        start, sizes, sign = 1 - start, [-size for size in sizes], -1  # what lowers the confidence raises the risk
        name = event.name_in(verdict, _without_facts(expert, target))  # the bars run from the one to the other
        claim, outcome = f"the risk of {name} is {chance(event.risks(verdict).item())}", "risk"
    known = _shortened(expert, reasons.answer.known)
    labels = _facts_meant(expert, {name: known[name] for name in grounds.pushes})
    if len(sizes) > MOST_BARS + 1:
        labels[MOST_BARS:], sizes[MOST_BARS:] = [f"{len(sizes) - MOST_BARS} other facts"], [sum(sizes[MOST_BARS:])]
    end = start + sum(sizes)
    total = chance(end) if target.labels and end > 0.999 else _size(end, target)
    yield Heading(f"Why {claim}")
    yield Bars(
        Bar("with no facts", _size(start, target), start),
        [Bar(label, _signed(size, target), size) for label, size in zip(labels, sizes, strict=True)],
        Bar(outcome, total, end),
    )
    for name, details in grounds.details.items():
        shown = [(excerpt(part), _signed(sign * size, target)) for part, size in list(details.items())[:MOST_DETAILS]]
        if counted := [f"{part} {size}" for part, size in shown if size != _size(0, target)]:
            yield Text((f"In {name}: ", "faint"), ", ".join(counted), inset=True)


def _shortened(expert: Model, facts: Mapping[str, Any]) -> dict[str, Any]:
    """A text or a list may be long. The ? of a list that is incomplete is left out."""
    cells = {each.name: facts[each.name] for each in expert.layout.compounds if each.name in facts}
    return {**facts, **{name: excerpt(known_items(cell)) for name, cell in cells.items()}}


def _size(number: float, target: Target) -> str:
    return amount(number, target) if target.is_number else percent(number)


def _signed(number: float, target: Target) -> str:
    size = _size(abs(number), target)
    return size if size == _size(0, target) else ("-" if number < 0 else "+") + size


def _case_rule(expert: Model, grounds: TargetReasons, cases: bool) -> Block:
    rule, verdict = grounds.rule, grounds.verdict
    if not rule.conditions:
        return Text(
            "None: no fact that a rule can name makes this answer much more likely than it is anyway.", inset=True
        )
    outcome = interval_text(expert, verdict) if verdict.target.is_number else verdict_text(expert, verdict)
    condition, conclusion = _conditions(expert, rule.conditions), f"{verdict.target.name} is {outcome}"
    support = _support(rule) + " Its support needs the stored cases." * (cases and rule.support is None)
    rows: list[Row] = [[("IF", "key"), condition], [("THEN", "key"), conclusion], ["", (support, "faint")]]
    return Table(None, rows, inset=True)


def _conditions(expert: Model, conditions: Iterable[Condition]) -> str:
    return " AND ".join(
        f"{each.attribute.name} {TESTS.get(each.test, each.test)} {meant(expert, each.attribute.name, each.value)}"
        for each in conditions
    )


def _support(rule: CaseRule) -> str:
    agreement = percent(rule.agreement)
    if rule.support is None:
        return f"The network agrees on {agreement} of synthetic cases."
    if not rule.support:
        return f"It covers no stored case. The network agrees on {agreement} of synthetic ones."
    return f"Support: {count(rule.support, 'stored case')}. Precision: {percent(rule.precision)}."


def _counterfactual(reasons: Reasons, grounds: TargetReasons) -> Block:
    if grounds.change is None:
        return Text("None was found within the learned ranges.", inset=True)
    expert, known, facts = reasons.answer.expert, grounds.change.before, grounds.change.facts
    were = [f"not {meant(expert, name, known[name])}" if name in known else "now unknown" for name in facts]
    moves = " and ".join(f"{move} ({was})" for move, was in zip(_facts_meant(expert, facts), were, strict=True))
    verdict = grounds.change.answer.verdicts[reasons.per_target.index(grounds)]
    return Table(None, [[("with", "key"), moves], [("it is", "key"), headline(expert, verdict)]], inset=True)


def _similar_row(expert: Model, case: SimilarCase) -> Row:
    others = listing(_facts_meant(expert, _shortened(expert, case.differences)), MOST_DIFFERENCES)
    remarks = [*facts_text(expert, case.notes, ": "), f"but with {others}" if others else "matches every known fact"]
    solved = ", ".join(value_text(expert, name, value) for name, value in case.targets.items())
    return (f"case {case.case}", "key"), solved, "; ".join(remarks)


def rules_data(expert: Model, rules: Rules) -> dict[str, Any]:
    return identity(expert) | {
        "rules": per_target({each.target: [rule.as_dict() for rule in each.rules] for each in rules.lists}),
        "agreement": per_target({each.target: each.agreement for each in rules.lists}),
        "rmse": per_target({each.target: each.rmse for each in rules.lists}),
        "tested": rules.tested,
        "imagined": rules.imagined,
    }


def rules_view(expert: Model, rules: Rules) -> Blocks:
    cases = count(rules.tested, "synthetic case" if rules.imagined else "held-out case")
    for found, target in zip(rules.lists, expert.targets, strict=True):
        if found is not rules.lists[0]:
            yield Gap()
        unit = expert.words(target.name).unit
        yield Text(
            (f"{count(len(found.rules), 'rule')} for {target.name}.", "strong"), " The first that holds decides."
        )
        if event := expert.rare_events.get(target.name):
            yield Text(f"The usual risk of {found.event} is {chance(event.usual)}.")
        yield Table(["", "IF", "THEN", "cases", "agree"], list(_rule_rows(expert, found)), align="rllrr")
        within = f", to within {amount(target.margin, target, unit)}," * target.is_number
        within += f", to within a factor of {RISK_FACTOR} or in being below the usual," * found.by_risk
        yield Text(f"They agree with the network{within} on ", (percent(found.agreement), "strong"), f" of {cases}.")
        if found.rmse is not None:
            yield Text(f"Their RMSE against it is {amount(found.rmse, target, unit)}.")
    if unnamed := _beyond_rules(expert):
        yield Text(f"The network also reads {listing(unnamed)}, which no extracted rule can name.")


def _beyond_rules(expert: Model) -> list[str]:
    """The columns, such as texts and codes, that the network reads only through features that no person could judge."""
    compound = [each for each in expert.features if isinstance(each, Feature) and each.origin == "cases"]
    readable = {each.source.name for each in compound if each.readable}
    return list(dict.fromkeys(each.source.name for each in compound if each.source.name not in readable))


def _rule_rows(expert: Model, rule_list: RuleList) -> Iterator[Row]:
    for number, rule in enumerate(rule_list.rules, 1):
        conditions = _conditions(expert, rule.conditions) or ("otherwise" if number > 1 else "always")
        share, agreement = _whole_percent(rule.share), _whole_percent(rule.agreement)
        verdict = _conclusion(expert, rule, rule_list.by_risk)
        yield (str(number), "faint"), conditions, (verdict, "good"), (share, "faint"), (agreement, "faint")


def _whole_percent(share: float | None) -> str:
    """A rule that decides a few cases must not seem to decide none."""
    if share is None:
        return "-"
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def _conclusion(expert: Model, rule: Rule, by_risk: bool) -> str:
    verdict, event = verdict_text(expert, rule.verdict), expert.rare_events.get(rule.verdict.target.name)
    if event is None or (rule.risk is None and not by_risk):
        return verdict
    risk = event.risks(rule.verdict).item() if rule.risk is None else rule.risk
    against = f"risk {chance(risk)}, {times_text(event, risk)} the usual"
    return against if by_risk else f"{verdict} ({against})"
