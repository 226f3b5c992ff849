"""The rules and formulas that a recipe wrote, and how they stand on a case."""

from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING

from nnes.errors import listing
from nnes.model.columns import plain
from nnes.model.inference import Inference
from nnes.model.kinds.compound import column_of
from nnes.model.model import Model
from nnes.views.blocks import Blocks, Heading, Row, Table, Text
from nnes.views.formats import count

if TYPE_CHECKING:
    from nnes.model.rules.conclusions import Rule

MOST_OPEN = 3  # rules shown beside an answer


def written_view(expert: Model) -> Blocks:
    """Nothing, for an expert whose recipe has no rule, formula or ask_if."""
    if not expert.written:
        return
    book = expert.rulebook
    if book.formulas:
        yield Heading("Formulas")
        yield Table(None, [[(name, "key"), f"= {term}"] for name, term in book.formulas.items()], inset=True)
    if book.rules:
        yield from (Heading("Written rules"), rules_table(book.rules))
    if tests := {column_of(book.attributes[index]).name: test for index, test in book.ask_if.items()}:
        rows: list[Row] = [[(name, "key"), f"if {test}"] for name, test in tests.items()]
        yield from (Heading("Questions that are not always asked"), Table(None, rows, inset=True))


def rules_table(rules: Iterable["Rule"]) -> Table:
    return Table(None, [row for alike in _by_number(rules) for row in _rule_rows(alike)], inset=True)


def fired_view(answer: Inference, shown: Container["Rule"] = ()) -> Blocks:
    """In brief, the rules that bear on the answer, but for those that are `shown` already."""
    fired = answer.trace.about_targets if answer.trace else []
    for rules in _by_number(rule for rule in fired if rule not in shown):
        yield Text((f"Rule {rules[0].number}: ", "key"), _sentence(rules), inset=True)


def open_view(answer: Inference, shown: Container["Rule"] = ()) -> Blocks:
    """Likewise, the open rules that could overturn it."""
    if answer.trace is None:
        return
    threats = _by_number(rule for rule in answer.trace.threats if rule not in shown)
    for rules in threats[:MOST_OPEN]:
        needs = listing([answer.trace.book.attributes[index].name for index in answer.trace.needs(rules[0])], 4)
        waiting = f"needs {needs}" if needs else "cannot be worked out"
        if answer.trace.fired(rules):
            yield Text((f"Rule {rules[0].number} has fired, but its bound {waiting}.", "warning"), inset=True)
        else:
            yield Text((f"Rule {rules[0].number} is open, and {waiting}: ", "warning"), _sentence(rules), inset=True)
    if len(threats) > MOST_OPEN:
        yield Text((f"Also open: {count(len(threats) - MOST_OPEN, 'more rule')}.", "warning"), inset=True)


def chain_view(answer: Inference) -> Blocks:
    """Each rule that fired on the way to the answer, and the values of the formulas."""
    if answer.trace is None:
        return
    if answer.trace.chain:
        yield from (Heading("The rules that fired"), rules_table(answer.trace.chain))
    terms = answer.trace.book.formulas
    values = {name: value for name, value in answer.trace.formulas.items() if value is not None}
    if values:
        rows: list[Row] = [[(name, "key"), f"= {terms[name]} = {plain(value, 4)}"] for name, value in values.items()]
        yield from (Heading("Formulas"), Table(None, rows, inset=True))


def _by_number(rules: Iterable["Rule"]) -> list[list["Rule"]]:
    """A rule that was written with several conclusions is shown as one."""
    groups: dict[int, list[Rule]] = {}
    for rule in rules:
        groups.setdefault(rule.number, []).append(rule)
    return list(groups.values())


def _then(rules: list["Rule"]) -> str:
    chance = "" if rules[0].is_certain else f", with a chance of {plain(100 * rules[0].chance)}%"
    return " and ".join(str(rule.conclusion) for rule in rules) + chance


def _sentence(rules: list["Rule"]) -> str:
    return f"if {rules[0].condition} then {_then(rules)}. {rules[0].because}".rstrip()


def _rule_rows(rules: list["Rule"]) -> Iterator[Row]:
    yield (f"Rule {rules[0].number}", "faint"), ("IF", "key"), str(rules[0].condition)
    yield "", ("THEN", "key"), _then(rules)
    if rules[0].because:
        yield "", ("because", "key"), rules[0].because
