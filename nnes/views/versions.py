"""Two versions of an expert side by side: after teaching, and for `diff`."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from nnes.cells import spell
from nnes.errors import listing
from nnes.evaluation.diff import Difference
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.recipes.writing import phrase
from nnes.teaching.objections import Objection
from nnes.teaching.revising import Revision
from nnes.teaching.teach import Taught
from nnes.views.blocks import Blocks, Bullets, Gap, Heading, Note, Table, Text
from nnes.views.formats import count, figure, identity, title
from nnes.views.scores import score_rows

MOST_FACTS = 6


def taught_data(old: Expert, taught: Taught) -> dict[str, Any]:
    heading = identity(taught.expert) | {"taught_from": old.version, "rows": taught.expert.record.rows}
    counts = {"added": taught.added, "changed": taught.changed, "unchanged": taught.unchanged}
    performance = {"before": asdict(taught.before), "after": asdict(taught.after)}
    return (
        heading
        | counts
        | performance
        | {
            "drift": list(map(asdict, taught.drift)),
            "objections": list(map(asdict, taught.objections)),
            "notes": taught.notes,
        }
    )


def taught_view(old: Expert, taught: Taught) -> Blocks:
    new, total, is_forecaster = taught.expert, taught.after.cases, isinstance(old, Forecaster)
    counts = f"{taught.added:,} added, {taught.changed:,} changed, {taught.unchanged:,} unchanged"
    if new is old:
        known = f" It is right about {taught.after.right:,} of them." * bool(total)
        yield Text(f"Nothing new for {title(old)}: {counts}.{known}")
    else:
        yield Text("Learned ", (title(new), "result"), f" from {count(new.record.rows, 'case')}: {counts}.")
        label = "readings inside the interval" if is_forecaster else "taught cases right"
        right = [label, *(f"{each.right:,} of {total:,}" for each in (taught.before, taught.after))]
        rows = [*score_rows(old.record.held_out, new.record.held_out), *[right] * bool(total)]
        yield from (Gap(), Table(["", title(old), title(new)], rows, "lrr"))
    for miss in taught.after.wrong:
        place = f"{miss['place']}: " * (total > 1)
        verb = "It would have forecast" if is_forecaster else "It still answers"
        yield Text(f"{place}{verb} {_value(miss['answer'])}, not {_value(miss['taught'])}.", inset=True)
    for objection in taught.objections:
        yield from _objection_view(objection, several=total > 1)
    if taught.after.right < total and not (taught.objections or is_forecaster):
        yield Note("A case can be outweighed by similar ones that disagree. Teach more like it, or correct those.")
    yield from map(Note, taught.notes)


def _objection_view(objection: Objection, several: bool) -> Blocks:
    place = f"{objection.place}: " * several
    if objection.overruled_by:
        rules = listing(f"rule {number}" for number in objection.overruled_by)
        yield Text(f"{place}{objection.taught} is forbidden by {rules}, which is certain. Change that in the recipe.")
    elif objection.cases:
        votes = listing(f"{number:,} {label}" for label, number in objection.votes.items())
        yield Heading(f"{place}The stored cases with the same facts say: {votes}.")
        rows = [(str(each["case"]), each["answer"], _facts(each["notes"])) for each in objection.cases]
        yield Table(["case", objection.target, ""], rows, "rll", inset=True)
    if objection.rule:
        yield Heading(f"{place}To force {objection.taught}, add this rule to the expert's recipe, and teach that:")
        yield Text(f"- if: {phrase(objection.rule['if'])}", inset=True)
        yield Text(f"  then: {phrase(objection.rule['then'])}", inset=True)


def revision_data(revision: Revision) -> dict[str, Any]:
    changed = {"reworded": revision.new is not revision.old, "retrained": bool(revision.retrained)}
    return identity(revision.new) | changed | {"rules": revision.changes, "notes": revision.notes}


def revision_view(revision: Revision) -> Blocks:
    old, new = revision.old, revision.new
    if new is old:
        yield Text(f"{title(old)} has this wording already{', and these rules' * bool(old.written.rules)}.")
    elif revision.retrained:
        yield Text("Learned ", (title(new), "result"), f" again, since {revision.retrained}.")
    else:
        verb = "Revised " if any(revision.changes.values()) else "Reworded "
        yield Text(verb, (title(new), "result"), ".", f" Its weights are those of {title(old)}." * old.has_network)
    yield from _statements_view(revision.changes)
    if revision.reworded and any(revision.changes.values()):
        yield Text(f"Reworded: {listing(revision.reworded)}.")
    rows = list(score_rows(old.record.held_out, new.record.held_out))
    if any(was != now for _, was, now in rows):
        yield from (Gap(), Table(["", title(old), title(new)], rows, "lrr"))
    yield from map(Note, revision.notes)


def _statements_view(changes: Mapping[str, Sequence[str]]) -> Blocks:
    for change, statements in changes.items():
        if statements:
            yield from (Heading(change.capitalize()), Bullets(statements))


def difference_data(old: Expert, new: Expert, difference: Difference) -> dict[str, Any]:
    return {"old": title(old), "new": title(new), **asdict(difference)}


def difference_view(old: Expert, new: Expert, difference: Difference) -> Blocks:
    yield Table(["", title(old), title(new)], _changes(old, new, difference))
    yield from _statements_view(difference.rules)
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
    return [*sides, _facts(facts)]


def _facts(facts: Mapping[str, str]) -> str:
    return listing((f"{name}={value}" for name, value in facts.items()), MOST_FACTS)


def _value(answer: Any) -> str:
    if answer is None:
        return "nothing"
    return figure(answer) if isinstance(answer, float) else spell(answer)
