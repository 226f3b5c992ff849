"""Two versions of an expert side by side: after teaching, and for `diff`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from nnes.cells import spell
from nnes.errors import listing
from nnes.evaluation.diff import Difference
from nnes.expert import Expert
from nnes.teaching.teach import Taught
from nnes.views.blocks import Blocks, Gap, Heading, Note, Table, Text
from nnes.views.formats import count, figure, identity, title
from nnes.views.scores import score_rows

MOST_FACTS = 6


def taught_data(old: Expert, taught: Taught) -> dict[str, Any]:
    heading = identity(taught.expert) | {"taught_from": old.version, "rows": taught.expert.record.rows}
    counts = {"added": taught.added, "changed": taught.changed, "unchanged": taught.unchanged}
    performance = {"before": asdict(taught.before), "after": asdict(taught.after)}
    return heading | counts | performance | {"drift": list(map(asdict, taught.drift)), "notes": taught.notes}


def taught_view(old: Expert, taught: Taught) -> Blocks:
    new, total = taught.expert, taught.added + taught.changed + taught.unchanged
    counts = f"{taught.added:,} added, {taught.changed:,} changed, {taught.unchanged:,} unchanged"
    if new is old:
        yield Text(f"Nothing new for {title(old)}: {counts}. It is right about {taught.after.right:,} of them.")
    else:
        yield Text("Learned ", (title(new), "result"), f" from {count(new.record.rows, 'case')}: {counts}.")
        right = ["taught cases right", *(f"{each.right:,} of {total:,}" for each in (taught.before, taught.after))]
        rows = [*score_rows(old.record.held_out, new.record.held_out), right]
        yield from (Gap(), Table(["", title(old), title(new)], rows, "lrr"))
    for miss in taught.after.wrong:
        place = f"{miss['place']}: " * (total > 1)
        yield Text(f"{place}It still answers {_value(miss['answer'])}, not {_value(miss['taught'])}.", inset=True)
    if taught.after.right < total:
        yield Note("A case can be outweighed by similar ones that disagree. Teach more like it, or correct those.")
    yield from map(Note, taught.notes)


def reworded_view(old: Expert, new: Expert, recipe: str) -> Blocks:
    if new is old:
        yield Text(f"{title(old)} has this wording already.")
    else:
        yield Text("Reworded ", (title(new), "result"), f". Its weights are those of {title(old)}.")
    yield Note(f"Only wording is taken from a recipe. For its table, types and settings: learn {recipe}")


def difference_data(old: Expert, new: Expert, difference: Difference) -> dict[str, Any]:
    return {"old": title(old), "new": title(new), **asdict(difference)}


def difference_view(old: Expert, new: Expert, difference: Difference) -> Blocks:
    yield Table(["", title(old), title(new)], _changes(old, new, difference))
    if difference.compared:
        verdict = f"disagree on {difference.disagreements:,} of" if difference.disagreements else "agree on all"
        yield Heading(f"They {verdict} {count(difference.compared, 'case')}.")
    if rows := [_disagreement(**each) for each in difference.examples]:
        yield Table([title(old), title(new), "solved as", "facts"], rows)
    if more := difference.disagreements - len(rows):
        yield Text(f"and {more:,} more: see them with ", (f"`most={difference.disagreements}`", "setting"))
    yield from map(Note, difference.notes)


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


def _disagreement(facts: Mapping[str, str], answers: Mapping[str, Mapping[str, Any]]) -> list[str]:
    sides = [", ".join(_value(each[side]) for each in answers.values()) for side in ("before", "after", "solved")]
    return [*sides, listing((f"{name}={value}" for name, value in facts.items()), MOST_FACTS)]


def _value(answer: Any) -> str:
    return figure(answer) if isinstance(answer, float) else spell(answer)
