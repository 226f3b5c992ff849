"""Static checks: what can be seen to be wrong with rules before any case is tried."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice

from nnes.errors import choices
from nnes.model.columns import Attribute
from nnes.model.kinds.compound import column_of
from nnes.model.rules.conclusions import Bound, Class, Conclusion
from nnes.model.rules.logic import Concluded
from nnes.model.rules.rulebook import Rulebook
from nnes.model.rules.satisfiability import Solver
from nnes.model.rules.terms import Number
from nnes.model.rules.written import Flaw, RuleError, Written
from nnes.model.targets import Target

MOST_CONFLICTS = 20


def check(
    written: Written,
    attributes: Sequence[Attribute],
    targets: Sequence[Target],
    ignored: Mapping[str, str] | None = None,
) -> list[Flaw]:
    """The errors; or, where there are none, the warnings."""
    try:
        book = Rulebook(written, attributes, targets, ignored)
    except RuleError as error:
        return list(error.flaws)
    solver = Solver(book)
    conflicts = islice(_conflicts(book, solver), MOST_CONFLICTS)
    return list(dict.fromkeys([*_unread(book), *_impossible(book, solver), *conflicts]))


def _unread(book: Rulebook) -> Iterator[Flaw]:
    read = set().union(*book.reads.values())
    for name in (fact.name for fact in book.concluded if fact.name not in read):
        others = choices(name, [each.name for each in book.targets] + [each for each in book.values if each != name])
        place = ("rules", book.concluding(name)[0].number - 1, "then")
        yield Flaw("unread", place, f"Nothing reads {name}, so it changes no answer. It may be a typo. {others}")


def _impossible(book: Rulebook, solver: Solver) -> Iterator[Flaw]:
    for rule in book.rules:
        if solver.never_holds(rule.condition):
            yield Flaw("never", ("rules", rule.number - 1, "if"), f"It can never fire: no case has {rule.condition}.")
    for index, test in book.ask_if.items():
        if solver.never_holds(test):
            place = ("columns", column_of(book.attributes[index]).name, "ask_if")
            yield Flaw("never", place, f"The question is never asked: no case has {test}.")


def _conflicts(book: Rulebook, solver: Solver) -> Iterator[Flaw]:
    for rules in [*map(book.about, book.targets), *(book.concluding(fact.name) for fact in book.concluded)]:
        for first, second in combinations([rule for rule in rules if rule.is_certain], 2):
            opposed = can_contradict(first.conclusion, second.conclusion)
            if opposed and solver.can_hold_together(first.condition, second.condition):
                rival = "itself" if first.number == second.number else f"rule {first.number}"
                message = (
                    f"It can conflict with {rival}: a case may get both {second.conclusion} and {first.conclusion}, "
                    "and then it has no answer. Narrow one of the conditions"
                )
                chance = ", or give one a chance" * isinstance(first.conclusion, Class)
                yield Flaw("conflict", ("rules", second.number - 1, "if"), f"{message}{chance}.")


def can_contradict(first: Conclusion, second: Conclusion) -> bool:
    """For two certain conclusions about the same target or fact."""
    match first, second:
        case Class(), Class():
            if first.excluded and second.excluded:
                return first.target.width == 2 and first.code != second.code
            return (first.code == second.code) == (first.excluded != second.excluded)
        case Bound(), Bound():
            return _can_cross(first, second) or _can_cross(second, first)
    return isinstance(first, Concluded) and first != second


def _can_cross(lower: Bound, upper: Bound) -> bool:
    if not (lower.is_lower and upper.is_upper):
        return False
    if lower.limit == upper.limit:
        return lower.test == ">" or upper.test == "<"
    if isinstance(lower.limit, Number) and isinstance(upper.limit, Number):
        return lower.limit.value > upper.limit.value
    return True
