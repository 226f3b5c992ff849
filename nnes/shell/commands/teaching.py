"""`teach`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from nnes.expert import Expert
from nnes.knowledge.store import ConflictError
from nnes.recipes.files import SUFFIXES, read_recipe
from nnes.shell.command import EXPERT, Argument, Call, command, flags, pairs
from nnes.shell.formats import count, figure, title
from nnes.shell.scores import score_rows
from nnes.shell.screen import Screen
from nnes.tables.reading import Reading
from nnes.teaching.teach import Taught, reword, teach


@command(
    "teach",
    EXPERT,
    Argument(
        "cases",
        metavar="attr=value|TABLE|RECIPE",
        nargs="+",
        completes="case",
        help="One case with its answer, a table of cases, or a recipe whose wording to take",
    ),
    Argument("--key", metavar="COL", help="A column that tells cases apart, so that a known one is updated"),
    Argument("--append", action="store_true", help="Every row is a new case, even if an equal one is stored"),
    *flags(Reading),
    examples=[
        "teach iris sepal_length=6.3 sepal_width=2.8 petal_length=5.1 petal_width=1.5 species=Iris-versicolor",
        "teach pumps march.xlsx --key ticket",
        "teach pumps april.csv --append",
        "teach pumps pumps.yaml",
    ],
)
def teach_(call: Call) -> None:
    """Add or correct cases, and learn a new version.

    Another answer to the facts of just one stored case corrects it. A table that was taught before doubles nothing.
    Classes and values may be new. A recipe changes only the questions, meanings and advice, with no training.
    """
    expert, (first, *rest) = call.expert(), call.args.cases
    if rest or ("=" in first and not Path(first).is_file()):
        cases: Any = [pairs(call.args.cases, expert.record.columns)]
    elif Path(first).suffix.lower() in SUFFIXES:
        return _reword(call, expert, first)
    else:
        cases = expert.read(first, **call.given(Reading))
    return teach_and_report(call, expert, cases, call.args.key, call.args.append)


def teach_and_report(call: Call, expert: Expert, cases: Any, key: str | None = None, append: bool = False) -> None:
    """Teach, store and report. If someone else stores a version meanwhile, theirs is taught, so nothing is lost."""
    screen, kb = call.screen, call.kb
    kb.check_saving(expert.name)
    while True:
        try:
            with screen.progress() as progress:
                taught = teach(expert, cases, key, progress, append)
                learned = taught.expert if taught.expert is expert else _save(call, expert, taught.expert)
            break
        except ConflictError:
            expert = kb.load(expert.name)
            screen.note(f"{title(expert)} was stored meanwhile, so that version is being taught.")
    screen.result(_as_data(expert, learned, taught), lambda: _show(screen, expert, learned, taught))


def _as_data(old: Expert, new: Expert, taught: Taught) -> dict[str, Any]:
    heading = {"expert": new.name, "version": new.version, "taught_from": old.version, "rows": new.record.rows}
    counts = {"added": taught.added, "changed": taught.changed, "unchanged": taught.unchanged}
    return heading | counts | {"before": asdict(taught.before), "after": asdict(taught.after), "notes": taught.notes}


def _save(call: Call, old: Expert, new: Expert) -> Expert:
    """Whoever names a version means to branch from it."""
    named = "@" in getattr(call.args, "name", "")
    return call.kb.save(old.name, new, replacing=None if named else old.version)


def _reword(call: Call, expert: Expert, path: str) -> None:
    worded = reword(expert, read_recipe(path))
    changed = (worded.wording, worded.about) != (expert.wording, expert.about)
    saved = _save(call, expert, worded) if changed else expert

    def show() -> None:
        if changed:
            call.screen.say("Reworded ", (title(saved), "bold green"), f". Its weights are those of {title(expert)}.")
        else:
            call.screen.say(f"{title(expert)} has this wording already.")
        call.screen.note(f"Only wording is taken from a recipe. For its table, types and settings: learn {path}")

    call.screen.result({"expert": saved.name, "version": saved.version, "reworded": changed}, show)


def _show(screen: Screen, old: Expert, new: Expert, taught: Taught) -> None:
    counts = f"{taught.added:,} added, {taught.changed:,} changed, {taught.unchanged:,} unchanged"
    total = taught.added + taught.changed + taught.unchanged
    if new is old:
        screen.say(f"Nothing new for {title(old)}: {counts}. It is right about {taught.after.right:,} of them.")
    else:
        screen.say("Learned ", (title(new), "bold green"), f" from {count(new.record.rows, 'case')}: {counts}.")
        screen.say()
        right = ["taught cases right", *(f"{each.right:,} of {total:,}" for each in (taught.before, taught.after))]
        screen.table(
            ["", title(old), title(new)], [*score_rows(old.record.held_out, new.record.held_out), right], "lrr"
        )
    for miss in taught.after.wrong:
        said, meant = (figure(each) if isinstance(each, float) else each for each in (miss["answer"], miss["taught"]))
        screen.say(f"  {miss['place']}: " if total > 1 else "  ", f"It still answers {said}, not {meant}.")
    if taught.after.right < total:
        screen.note("A case can be outweighed by similar ones that disagree. Teach more like it, or correct those.")
    screen.note(*taught.notes)
