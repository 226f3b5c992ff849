"""Reasons and rules on the screen."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nnes.errors import listing
from nnes.explaining.neighbours import SimilarCase
from nnes.explaining.reasons import CaseRule, Reasons, TargetReasons
from nnes.explaining.rule_lists import RuleList, Rules
from nnes.model.columns import Target, plain
from nnes.model.conditions import Condition
from nnes.model.model import Model
from nnes.shell.answers import headline, interval_text, verdict_text
from nnes.shell.formats import amount, chance, count, percent
from nnes.shell.screen import Part, Screen

MOST_BARS = 8
BAR = 20  # columns, for and against together
MOST_DIFFERENCES = 3
TESTS = {"=": "is", "!=": "is not"}


def value_text(expert: Model, column: str, value: Any) -> str:
    """A label, a blank, or a number with its unit."""
    return (value or "(blank)") if isinstance(value, str) else f"{plain(value, 10)} {expert.words(column).unit}".strip()


def facts_text(expert: Model, facts: Mapping[str, Any], link: str = " = ") -> list[str]:
    return [f"{name}{link}{value_text(expert, name, value)}" for name, value in facts.items()]


def conditions_text(expert: Model, conditions: Iterable[Condition]) -> str:
    return " AND ".join(
        f"{name} {TESTS.get(each.test, each.test)} {value_text(expert, name, each.value)}"
        for each in conditions
        for name in [each.attribute.name]
    )


def work_out(screen: Screen, reasons: Reasons) -> dict[str, Any]:
    """The reasons as data. With many stored cases, that takes a while."""
    with screen.progress() as progress:
        progress("Working out the reasons", None)
        return reasons.as_dict()


def show_reasons(screen: Screen, reasons: Reasons) -> None:
    if not reasons.answer.known:
        screen.say("No fact is known yet, so the answer is only what is usual.")
        return
    work_out(screen, reasons)
    for grounds in reasons.grounds:
        _heading(screen, f"Why {grounds.verdict.target.name} is {verdict_text(reasons.answer.expert, grounds.verdict)}")
        _show_pushes(screen, reasons, grounds)
        _show_case_rule(screen, reasons.answer.expert, grounds)
        _show_change(screen, reasons, grounds)
    _show_similar(screen, reasons.answer.expert, reasons.similar)


def _heading(screen: Screen, text: str) -> None:
    screen.say()
    screen.say((text, "bold"))


def _show_pushes(screen: Screen, reasons: Reasons, grounds: TargetReasons) -> None:
    expert, target, pushes = reasons.answer.expert, grounds.verdict.target, list(grounds.pushes.values())
    labels = facts_text(expert, {name: reasons.answer.known[name] for name in grounds.pushes})
    if len(pushes) > MOST_BARS + 1:
        labels[MOST_BARS:], pushes[MOST_BARS:] = [f"{len(pushes) - MOST_BARS} other facts"], [sum(pushes[MOST_BARS:])]
    rows: list[Sequence[Part]] = [[("  with no facts", "dim"), (_size(grounds.start, target), "dim"), ""]]
    for label, push, bar in zip(labels, pushes, _bars(pushes), strict=True):
        rows.append([f"  {label}", _signed(push, target), bar])
    end = grounds.start + sum(pushes)
    total = chance(end) if target.labels and end > 0.999 else _size(end, target)
    rows.append([("  the answer" if target.is_number else "  confidence", "bold"), (total, "bold"), ""])
    screen.table(None, rows, align="lrl")


def _size(number: float, target: Target) -> str:
    return amount(number, target) if target.is_number else percent(number)


def _signed(push: float, target: Target) -> str:
    size = _size(abs(push), target)
    return size if size == _size(0, target) else ("-" if push < 0 else "+") + size


def _bars(pushes: Sequence[float]) -> list[Part]:
    """Bars from one axis: to the right for, and to the left against."""
    against, span = max(0, -min(pushes)), max(0, max(pushes)) + max(0, -min(pushes)) or 1
    axis, lengths = round(BAR * against / span), [round(BAR * abs(push) / span) for push in pushes]
    return [
        (("█" * length + "│").rjust(axis + 1), "red") if push < 0 else (" " * axis + "│" + "█" * length, "green")
        for push, length in zip(pushes, lengths, strict=True)
    ]


def _show_case_rule(screen: Screen, expert: Model, grounds: TargetReasons) -> None:
    rule, verdict = grounds.rule, grounds.verdict
    _heading(screen, "A rule that covers this case")
    if not rule.conditions:
        screen.say("  None: no known fact makes this answer much more likely than it is anyway.")
        return
    outcome = interval_text(expert, verdict) if verdict.target.is_number else verdict.values[0]
    rows = [("  IF", conditions_text(expert, rule.conditions)), ("  THEN", f"{verdict.target.name} is {outcome}")]
    screen.table(None, [*(((word, "cyan"), text) for word, text in rows), ("", (_record(rule), "dim"))])


def _record(rule: CaseRule) -> str:
    if rule.support is None:
        return f"The network agrees on {percent(rule.agreement)} of imagined cases. Its support needs the stored cases."
    if not rule.support:
        return f"It covers no stored case. The network agrees on {percent(rule.agreement)} of imagined ones."
    return f"Support: {count(rule.support, 'stored case')}. Precision: {percent(rule.precision)}."


def _show_change(screen: Screen, reasons: Reasons, grounds: TargetReasons) -> None:
    _heading(screen, "The smallest change that alters the answer")
    if grounds.change is None:
        screen.say("  None was found within the learned ranges.")
        return
    expert, known, facts = reasons.answer.expert, reasons.answer.known, grounds.change.facts
    were = [f"not {value_text(expert, name, known[name])}" if name in known else "now unknown" for name in facts]
    moves = " and ".join(f"{move} ({was})" for move, was in zip(facts_text(expert, facts), were, strict=True))
    verdict = grounds.change.answer.verdicts[reasons.grounds.index(grounds)]
    screen.table(None, [(("  with", "cyan"), moves), (("  it is", "cyan"), headline(expert, verdict))])


def _show_similar(screen: Screen, expert: Model, similar: Sequence[SimilarCase] | None) -> None:
    _heading(screen, "The most similar stored cases")
    if not similar:
        screen.say("  These need the cases, and this expert came without them." if similar is None else "  None.")
        return
    screen.table(None, [_similar_row(expert, case) for case in similar])


def _similar_row(expert: Model, case: SimilarCase) -> Sequence[Part]:
    others = listing(facts_text(expert, case.differences), MOST_DIFFERENCES)
    remarks = [
        *facts_text(expert, case.notes, ": "),
        f"but with {others}" if others else "matches every known fact",
    ]
    solved = ", ".join(value_text(expert, name, value) for name, value in case.targets.items())
    return (f"  case {case.case}", "cyan"), solved, "; ".join(remarks)


def show_rules(screen: Screen, expert: Model, rules: Rules) -> None:
    for rule_list, target in zip(rules.lists, expert.targets, strict=True):
        screen.say(
            (f"{count(len(rule_list.rules), 'rule')} for {target.name}.", "bold"), " The first that holds decides."
        )
        screen.table(["", "IF", "THEN", "cases", "agree"], _rule_rows(expert, rule_list), align="rllrr")
        cases = count(rules.tested, "imagined case" if rules.imagined else "held-out case")
        within = f", to within {amount(target.margin, target, expert.words(target.name).unit)}," * target.is_number
        screen.say(f"They agree with the network{within} on ", (percent(rule_list.agreement), "bold"), f" of {cases}.")
        if rule_list.rmse is not None:
            screen.say(f"Their RMSE against it is {amount(rule_list.rmse, target, expert.words(target.name).unit)}.")
        if rule_list is not rules.lists[-1]:
            screen.say()


def _rule_rows(expert: Model, rule_list: RuleList) -> Iterable[Sequence[Part]]:
    for number, rule in enumerate(rule_list.rules, 1):
        conditions = conditions_text(expert, rule.conditions) or ("otherwise" if number > 1 else "always")
        figures = ((f"{each:.0%}" if each is not None else "-", "dim") for each in (rule.share, rule.agreement))
        yield (str(number), "dim"), conditions, (verdict_text(expert, rule.verdict), "green"), *figures
