"""`diff`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from nnes.cells import spell
from nnes.errors import UsageError, listing
from nnes.evaluation.diff import Difference, diff
from nnes.expert import Expert
from nnes.options import number
from nnes.shell.command import Argument, Call, command
from nnes.shell.formats import count, figure, title
from nnes.shell.scores import score_rows
from nnes.shell.screen import Screen

MOST_FACTS = 6


def whole_number(text: str) -> int:
    return number(0, whole=True).parse(text)


@command(
    "diff",
    Argument("name", metavar="OLD", completes="expert", help="A version; alone, NAME means the one before it and it"),
    Argument("other", metavar="NEW", nargs="?", completes="expert", help="Another (default: the current version)"),
    Argument("--table", completes="path", help="Compare their answers to this table, not to their own cases"),
    Argument("--most", type=whole_number, default=20, metavar="N", help="Disagreements to list (default: 20)"),
    examples=["diff iris", "diff iris@1 iris@2", "diff iris@1 --table datasets/iris.csv"],
)
def diff_(call: Call) -> None:
    """Compare two versions: settings, scores, and the cases on which they disagree.

    Two values disagree when one lies outside the other's interval.
    """
    screen, (old, new) = call.screen, _both(call)
    with screen.progress() as progress:
        difference = diff(old, new, call.args.table, call.args.most, progress)

    def show() -> None:
        screen.table(["", title(old), title(new)], _changes(old, new, difference))
        _show_disagreements(screen, difference, title(old), title(new))
        screen.note(*difference.notes)

    screen.result({"old": title(old), "new": title(new), **asdict(difference)}, show)


def _both(call: Call) -> tuple[Expert, Expert]:
    """The two that were named; else the one named and the current; else the current and the one before it."""
    kb, first = call.kb, call.expert()
    other = kb.load(call.args.other or first.name)
    if call.args.other or other.version != first.version:
        return first, other
    numbers = [each.version for each in kb.versions(first.name)]
    if numbers[0] == first.version:
        raise UsageError(f"{title(first)} has no earlier version. Name another expert or version to compare it with.")
    return kb.load(f"{first.name}@{numbers[numbers.index(first.version or 0) - 1]}"), first


def _changes(old: Expert, new: Expert, difference: Difference) -> list[Sequence[str]]:
    came_and_went = difference.cases and any(difference.cases.values())
    moved = " ({added:,} in, {removed:,} out)".format(**difference.cases or {}) if came_and_went else ""
    rows: list[Sequence[str]] = [("cases", f"{old.record.rows:,}", f"{new.record.rows:,}{moved}")]
    rows += score_rows(old.record.held_out, new.record.held_out)
    rows += [(key, *_contrast(*pair)) for key, pair in (difference.structure | difference.settings).items()]
    return rows + [("reworded", "", listing(difference.reworded))] * bool(difference.reworded)


def _contrast(was: Any, now: Any) -> tuple[str, str]:
    """Of two lists of names, only what each has that the other lacks."""
    if isinstance(was, list) and isinstance(now, list) and all(isinstance(each, str) for each in was + now):
        gone, come = sorted(set(was) - set(now)), sorted(set(now) - set(was))
        return f"had {listing(gone)}" * bool(gone), f"adds {listing(come)}" * bool(come)
    return spell(was) or "-", spell(now) or "-"


def _show_disagreements(screen: Screen, difference: Difference, old: str, new: str) -> None:
    if not difference.compared:
        return
    screen.say()
    verdict = f"disagree on {difference.disagreements:,} of" if difference.disagreements else "agree on all"
    screen.say((f"They {verdict} {count(difference.compared, 'case')}.", "bold"))
    if examples := difference.examples:
        rows = [
            [*(_answers(each["answers"], side) for side in ("before", "after", "solved")), _facts(each["facts"])]
            for each in examples
        ]
        screen.table([old, new, "solved as", "facts"], rows)
    if more := difference.disagreements - len(examples):
        screen.say(f"and {more:,} more: see them with --most {difference.disagreements}")


def _answers(by_target: Mapping[str, Mapping[str, Any]], side: str) -> str:
    said = [answers[side] for answers in by_target.values()]
    return ", ".join(figure(each) if isinstance(each, float) else spell(each) for each in said)


def _facts(facts: Mapping[str, str]) -> str:
    return listing((f"{name}={value}" for name, value in facts.items()), MOST_FACTS)
