"""How two experts, or two versions of one, differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nnes.arrays import Array, fingerprints
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.metrics.scores import HEADLINES
from nnes.model.outputs import Verdicts
from nnes.progress import Progress, silent
from nnes.recipes.statements import changed_statements, reworded_columns
from nnes.tables.table import Table
from nnes.teaching.copies import unpaired

Pairs = dict[str, tuple[Any, Any]]  # before and after, by name


@dataclass(frozen=True)
class Difference:
    settings: Pairs  # those that differ
    structure: Pairs
    reworded: list[str]  # columns
    held_out: dict[str, Pairs]  # by target
    cases: dict[str, int] | None  # how many were added and removed; a corrected one is both
    compared: int
    disagreements: int
    examples: list[dict[str, Any]]  # the first disagreements
    notes: list[str]
    rules: dict[str, list[str]]  # the rules, formulas and other statements that were `removed` and `added`


def diff(old: Expert, new: Expert, table: Any = None, most: int = 20, progress: Progress = silent) -> Difference:
    """Compare their answers to a table, or else to the cases of both."""
    progress("Reading the cases", 0)
    stored = [each.cases.table() for each in (new, old) if each.cases]
    sources, cases = _distinct_cases(stored, new, old)
    tables = sources if table is None else [new.read(table)]
    progress("Comparing the answers", 0.5)
    found = [_Comparison(old, new, each) for each in tables if each.rows and _shared_targets(old, new)]
    examples = [example for each in found for example in each.examples(most)]
    notes = [] if found else ["No answers were compared. That needs a shared target, and cases or `table=`."]
    return Difference(
        _changes(old.record.settings, new.record.settings),
        _changes(_structure(old), _structure(new)),
        reworded_columns(old, new),
        _scores(old, new),
        cases,
        sum(each.table.rows for each in found),
        sum(len(each.rows) for each in found),
        examples[:most],
        notes,
        changed_statements(old, new),
    )


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> Pairs:
    return {key: (before.get(key), after.get(key)) for key in {**before, **after} if before.get(key) != after.get(key)}


def _structure(expert: Expert) -> dict[str, Any]:
    columns = (*expert.attributes, *expert.targets)
    return {
        "about": expert.about,
        "network": str(expert.network.shape) if expert.has_network else None,
        "attributes": sorted(each.name for each in expert.attributes),
        "targets": sorted(each.name for each in expert.targets),
        **{f"values of {each.name}": sorted(each.labels) for each in columns if each.labels},
    }


def _scores(old: Expert, new: Expert) -> dict[str, Pairs]:
    before, after = old.record.held_out, new.record.held_out
    return {
        target: {key: (was.get(key), now.get(key)) for key in HEADLINES if key in was or key in now}
        for target in {**before, **after}
        for was, now in [(before.get(target, {}), after.get(target, {}))]
    }


def _distinct_cases(stored: Sequence[Table], *experts: Expert) -> tuple[list[Table], dict[str, int] | None]:
    """The newer expert's cases, then the older one's whose facts it lacks; and the counts added and removed."""
    if any(isinstance(each, Forecaster) for each in experts):
        return _distinct_readings(stored)
    if len(stored) < 2:
        return list(stored), None
    facts = sorted(set.intersection(*({each.name for each in expert.attributes} for expert in experts)))
    facts = [name for name in facts if all(name in table.names for table in stored)]
    if not facts:
        return list(stored), None
    now, was = (_hashes(table, facts + _shared_targets(*experts)) for table in stored)
    facts_now, facts_were = (_hashes(table, facts) for table in stored)
    only_older = np.flatnonzero(~np.isin(facts_were, facts_now))
    counts = {"added": int(unpaired(now, was).sum()), "removed": int(unpaired(was, now).sum())}
    return [stored[0], stored[1].take(only_older)], counts


def _distinct_readings(stored: Sequence[Table]) -> tuple[list[Table], dict[str, int] | None]:
    """Likewise for histories. Only the newer is answered, whole, since each row needs those before it."""
    if len(stored) < 2 or stored[0].frame.schema != stored[1].frame.schema:
        return list(stored[:1]), None
    now, was = (_hashes(table, table.names) for table in stored)
    return [stored[0]], {"added": int(unpaired(now, was).sum()), "removed": int(unpaired(was, now).sum())}


def _hashes(table: Table, names: Sequence[str]) -> Array:
    return fingerprints(map(table.column, names))


def _shared_targets(old: Expert, new: Expert) -> list[str]:
    tasks = {target.name: target.task for target in old.targets}
    return [target.name for target in new.targets if tasks.get(target.name) == target.task]


class _Comparison:
    """Two experts' answers to one table."""

    def __init__(self, old: Expert, new: Expert, table: Table) -> None:
        self.table, self.expert = table, new
        self.answers = [expert.predict(table, missing_ok=True) for expert in (old, new)]
        before, after = ({each.target.name: each for each in answers.verdicts} for answers in self.answers)
        self.pairs = {name: (before[name], after[name]) for name in _shared_targets(old, new)}
        self.rows = np.flatnonzero(np.any([_disagree(*pair) for pair in self.pairs.values()], axis=0))

    def examples(self, most: int) -> Iterator[dict[str, Any]]:
        frame = self.table.frame[self.rows[:most]]
        for row, case in zip(self.rows.tolist(), frame.iter_rows(named=True), strict=False):
            answers = {
                name: {"before": was.values.item(row), "after": now.values.item(row), "solved": case.get(name)}
                for name, (was, now) in self.pairs.items()
            }
            facts = zip(self.expert.features, self.answers[1].facts[:, row].tolist(), strict=True)
            spelt = {each.name: each.spell(fact) for each, fact in facts if fact == fact}
            spelt |= self.answers[1].cells.written(row)
            yield {
                "facts": {each.name: spelt[each.name] for each in self.expert.attributes if each.name in spelt},
                "answers": answers,
            }


def _disagree(before: Verdicts, after: Verdicts) -> Array:
    """(cases,): another class, or a value outside the other's interval."""
    if before.target.is_number:
        return _outside(before.values, after) | _outside(after.values, before)
    return before.values != after.values


def _outside(values: Array, verdicts: Verdicts) -> Array:
    assert verdicts.intervals is not None
    low, high = verdicts.intervals.T
    return (values < low) | (values > high)
