"""Learn an expert's next version from its merged cases."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from nnes.expert import Expert
from nnes.learning.acquire import acquire
from nnes.learning.cases import TypedCases, with_blanks, with_unknown_cells
from nnes.learning.expertise.joining import kept_from_network
from nnes.learning.expertise.stored import series_with_gaps
from nnes.learning.expertise.without_table import from_rules
from nnes.model.columns import Attribute
from nnes.progress import Progress
from nnes.recipes.recipe import Recipe
from nnes.teaching.imputation import imputed
from nnes.teaching.new_columns import FEWEST_KNOWN, waiting_columns, with_declared_learned, with_waiting_learned
from nnes.teaching.rule_classes import with_classes_left_to_rules


def learn_again(expert: Expert, cases: TypedCases, recipe: Recipe, progress: Progress) -> Expert:
    record = expert.record
    recipe = _with_taught_values(recipe, cases, all_classes=not expert.has_network)
    cases = _with_stored_blanks(expert, with_unknown_cells(cases))
    promotion = with_waiting_learned(cases, waiting_columns(record, cases))
    learnable, reasons = with_declared_learned(promotion.cases, record), {**record.ignored, **promotion.reasons}
    if not (expert.has_network or _can_start_network(learnable)):
        return _rules_with_cases(cases, recipe, reasons)
    filled = {column.name: np.flatnonzero(np.isnan(row)) for column, row in learnable if np.isnan(row).any()}
    learned = acquire(imputed(learnable), recipe, progress, filled=filled)
    guidance = {**learned.record.guidance, "aside": kept_from_network(record, learned)}
    started = ["It now has enough cases for a network, which answers where no certain rule does."]
    own = replace(
        learned.record,
        ignored={name: reasons.get(name, why) for name, why in learned.record.ignored.items()},  # the original reasons
        guidance={key: said for key, said in guidance.items() if said},
        corrections=record.corrections,
        notes=(*started * (not expert.has_network), *promotion.notes, *learned.record.notes),
    )
    return with_classes_left_to_rules(expert, replace(learned, record=own))


def _with_taught_values(recipe: Recipe, cases: TypedCases, all_classes: bool) -> Recipe:
    """Teaching may have added values to the declared facts, and classes to an expert that has only rules."""
    declared = {
        each.name: each for each in cases.columns if isinstance(each, Attribute) and each.name in recipe.declared
    }
    values = dict(recipe.values)
    for target in cases.targets if all_classes else ():
        new = (label for label in values.get(target.name, ()) if target.finder.find(label) is None)
        values[target.name] = (*target.labels, *new)
    return replace(recipe, declared={**recipe.declared, **declared}, values=values)


def _can_start_network(cases: TypedCases) -> bool:
    return len(cases) >= FEWEST_KNOWN and len(cases.facts) > 0 and bool(np.ptp(cases.truth, axis=1).all())


def _rules_with_cases(cases: TypedCases, recipe: Recipe, reasons: Mapping[str, str]) -> Expert:
    series = {**cases.aside, **{column.name: series_with_gaps(column, row) for column, row in cases}}
    table = replace(cases.header, frame=pl.DataFrame({name: series[name] for name in cases.header.names}))
    expert = from_rules(recipe, table, {name: reasons[name] for name in cases.aside})
    note = (
        f"The cases are stored, but only the rules answer so far. A network is learned once {FEWEST_KNOWN} cases "
        "have the same fact, and they differ in it and in their answers."
    )
    return replace(expert, record=replace(expert.record, notes=(*expert.record.notes, note)))


def _with_stored_blanks(expert: Expert, cases: TypedCases) -> TypedCases:
    """A rare blank reads as unknown, but its stored case keeps it, unless teaching has supplied the fact."""
    typed, filled = list(cases), expert.cases.filled() if expert.cases else {}
    for index, (column, row) in enumerate(cases):
        if isinstance(column, Attribute) and column.origin == "cases":
            unknown = np.flatnonzero(np.isnan(row[: expert.record.rows]))
            typed[index] = with_blanks(column, row, np.setdiff1d(unknown, filled.get(column.name, [])))
    return replace(cases, columns=tuple(column for column, _ in typed), cells=np.array([row for _, row in typed]))
