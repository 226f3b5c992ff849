"""Many cases from a program. Each gets the answer that `ask` gives, but is read as leniently as a table's row."""

from collections.abc import Mapping, Sequence
from typing import Any

from nnes.errors import FactError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.model.together import Case, inferences
from nnes.views.formats import identity


def predictions(expert: Expert, cases: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A key that is no attribute is passed over, unless an attribute is missing: then it may be a misspelling."""
    names = {name: _attribute(expert, name) for name in dict.fromkeys(name for case in cases for name in case)}
    strays = [name for name in names if not names[name] and name not in expert.record.columns]
    if strays and any(each.name not in names.values() for each in expert.attributes):
        expert.ask({strays[0]: None})  # raises, with the nearest name
    read = [_read(expert, {name: fact for name, fact in case.items() if names[name]}) for case in cases]
    answers = [answer.as_dict() for answer in inferences(expert, [case for case, _ in read])]
    for answer, (_, faults) in zip(answers, read, strict=True):
        answer["notes"] = faults + answer["notes"]
    return answers


def forecasts(expert: Forecaster, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A forecaster reads the rows together, since each is answered from the readings before it."""
    if not rows:
        return []
    found = expert.predict(rows)
    answers = zip(found.values.tolist(), found.intervals.tolist(), found.notes.tolist(), strict=True)
    return [
        identity(expert) | {"value": value, "interval": interval, "notes": [note] * bool(note)}
        for value, interval, note in answers
    ]


def _attribute(expert: Expert, name: str) -> str | None:
    try:
        return expert.attribute(name).name
    except FactError:
        return None


def _read(expert: Expert, facts: Mapping[str, Any]) -> tuple[Case, list[str]]:
    """The case without the facts that cannot be used, and a note on each of those."""
    try:
        return Case(expert.parse(facts), expert.layout.cells(facts)), []
    except FactError:
        faults = {name: fault for name, fact in facts.items() if (fault := fault_in(expert, name, fact))}
        usable = {name: facts[name] for name in facts if name not in faults}
        notes = [f"{fault} It counts as unknown." for fault in faults.values()]
        return Case(expert.parse(usable), expert.layout.cells(usable)), notes


def fault_in(expert: Expert, attribute: str, fact: Any) -> str:
    """Why the expert refuses a fact, or "" if it does not."""
    try:
        expert.parse({attribute: fact})
    except FactError as error:
        return str(error)
    return ""
