"""Teach a recipe: its wording, rules, formulas, classes and spellings. The network is retrained only if it must be."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from nnes.cells import Labels
from nnes.errors import RecipeError
from nnes.expert import Expert
from nnes.forecaster import Forecaster
from nnes.forecasting.choice import wording_for
from nnes.learning.cases import TypedCases
from nnes.learning.expertise.effects import check_effects
from nnes.learning.expertise.guidance import recoded
from nnes.learning.expertise.joining import as_trained, joined, with_needed_background
from nnes.learning.expertise.review import as_notes, review
from nnes.learning.expertise.scoring import rescored
from nnes.learning.expertise.spellings import knowing_spellings
from nnes.learning.expertise.stored import known_facts, solved_dataset
from nnes.learning.expertise.vocabulary import Vocabulary
from nnes.learning.expertise.without_table import declared_vocabulary, from_rules
from nnes.model.columns import Attribute, Column
from nnes.progress import Progress, silent
from nnes.recipes.from_expert import for_teaching
from nnes.recipes.recipe import Finding, Recipe
from nnes.recipes.statements import changed_statements, reworded_columns
from nnes.tables.table import Table
from nnes.teaching.batch import stored_cases
from nnes.teaching.corrections import with_corrections
from nnes.teaching.recipe_merge import merged_recipe, untaken_notes
from nnes.teaching.relearning import learn_again


@dataclass(frozen=True)
class Revision:
    old: Expert
    new: Expert  # the old object, if the recipe changes nothing
    retrained: str  # why, or empty where the weights are kept
    changes: dict[str, list[str]]  # the rules and other statements that were `added` and `removed`
    reworded: list[str]  # columns
    notes: list[str]


def revise(expert: Expert, given: Recipe, progress: Progress = silent) -> Revision:
    if isinstance(expert, Forecaster):
        return _reworded(expert, given)
    plan = RevisionPlan(expert, given)
    findings, reason = plan.checked(), plan.reason_to_retrain
    if not expert.has_network:
        new = _relearned(expert, plan.recipe, progress) if expert.record.rows else from_rules(plan.recipe, plan.table)
    elif reason:
        expert.require_cases(f"Learning again, since {reason},")
        new = _relearned(expert, plan.recipe, progress)
    else:
        new = _with_same_weights(plan, findings)
    changes = changed_statements(expert, new)
    reworded = reworded_columns(expert, new)
    notes = [*(new.record.notes if reason or not expert.has_network else as_notes(findings, expert.name))]
    if not (reason or reworded or any(changes.values()) or _outline(new) != _outline(expert)):
        new = expert
    return Revision(expert, new, reason, changes, reworded, [*notes, *untaken_notes(expert, given)])


def _reworded(expert: Forecaster, given: Recipe) -> Revision:
    if given.written or given.raises or given.lowers or given.also:
        raise RecipeError(f"{expert.name} is a forecaster, so a recipe can change only its wording.")
    recipe = merged_recipe(expert, given)
    new = replace(expert, wording=wording_for(expert.series, expert.attributes, recipe.wording), about=recipe.about)
    reworded = reworded_columns(expert, new)
    changed = reworded or new.about != expert.about
    notes = list(untaken_notes(expert, given))
    return Revision(expert, new if changed else expert, "", changed_statements(expert, new), reworded, notes)


def _outline(expert: Expert) -> object:
    return (
        expert.about,
        expert.written.rules,
        [(each.name, each.labels) for each in (*expert.features, *expert.targets)],
    )


class RevisionPlan:
    """What teaching a recipe would do. Nothing here trains."""

    def __init__(self, expert: Expert, given: Recipe) -> None:
        self.expert, self.recipe = expert, merged_recipe(expert, given)
        self.table = expert.cases.table() if expert.cases else Table(pl.DataFrame(), given.origin or "the recipe")
        self.learned = [each for each in expert.features if each.origin == "cases"]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        expert = self.expert
        if not expert.has_network:
            return declared_vocabulary(self.recipe, self.table, expert.record.ignored)
        targets = as_trained(expert).targets
        return Vocabulary(self.recipe, self.learned, targets, self.table, expert.record.ignored)

    def checked(self) -> list[Finding]:
        """The warnings, once there are known to be no errors."""
        findings = self.vocabulary.checked()
        if self._changes("raises", "lowers") and self.expert.has_network:
            formulas = map(Attribute, self.recipe.written.formulas)
            check_effects(self.recipe, [*self.learned, *formulas], self.vocabulary.learned_targets)
        if self._reason_in_recipe or not self.expert.has_network:
            return findings
        return [*findings, *review(self.joined, self.vocabulary)]

    @cached_property
    def joined(self) -> Expert:
        worded = replace(as_trained(self.expert), wording=self.recipe.wording, about=self.recipe.about)
        return joined(worded, self.vocabulary)

    @cached_property
    def reason_to_retrain(self) -> str:
        expert = self.expert
        if self._reason_in_recipe or not (expert.has_network and expert.cases) or expert.cases.beliefs():
            return self._reason_in_recipe
        return "its held-out scores must be measured with the new rules" * self._rules_differ_on_cases()

    @cached_property
    def _reason_in_recipe(self) -> str:
        expert, vocabulary = self.expert, self.vocabulary
        if not expert.has_network:
            return ""
        now = {each.name: each for each in vocabulary.attributes}
        sizes = expert.background.bins.sizes
        fixed = [each for each, size in zip(expert.features, sizes, strict=True) if size or each.origin == "cases"]
        reasons = {
            "some values were merged": any(
                _merges(each, self.recipe) for each in (*expert.attributes, *expert.targets)
            ),
            "the formulas changed": self._changes("formulas") and bool(expert.cases or expert.rulebook.computed),
            "raises or lowers changed": self._changes("raises", "lowers"),
            "a rule names a value that no case has": any(
                now.get(each.name, each).labels != each.labels for each in fixed
            ),
        }
        return next((reason for reason, holds in reasons.items() if holds), "")

    def _changes(self, *keys: str) -> bool:
        own = for_teaching(self.expert)
        return any(_meaning(getattr(own, key)) != _meaning(getattr(self.recipe, key)) for key in keys)

    def _rules_differ_on_cases(self) -> bool:
        if self.expert.written.rules == self.joined.written.rules:
            return False
        before, after = (each.judge(known_facts(each)) for each in (self.expert, self.joined))
        return not all(
            np.allclose(
                was.beliefs[: min(len(was.beliefs), len(now.beliefs))], now.beliefs[: len(was.beliefs)], atol=0.01
            )
            for was, now in zip(before, after, strict=True)
        )


def _meaning(by_name: dict[str, object]) -> dict[str, object]:
    """A formula's spacing does not matter."""
    return {name: getattr(said, "tree", said) for name, said in by_name.items()}


def _with_same_weights(plan: RevisionPlan, findings: list[Finding]) -> Expert:
    old, new = plan.expert, plan.joined
    if new.written == old.written:
        return new
    if new.cases:
        new = with_needed_background(new, solved_dataset(new))
        new = rescored(new, beliefs) if (beliefs := plan.joined.require_cases("Scoring").beliefs()) else new
    else:
        note = "Its held-out scores were measured before these rules, and it has no cases to measure them again."
        findings.append(Finding((), note, is_error=False))
    return replace(new, record=replace(new.record, notes=tuple(as_notes(findings, old.name))))


def _relearned(expert: Expert, recipe: Recipe, progress: Progress) -> Expert:
    cases = _with_values_merged(stored_cases(expert), recipe)
    return with_corrections(learn_again(expert, cases, recipe, progress), cases, expert.record.corrections)


def _merges(column: Column, recipe: Recipe) -> bool:
    return _merged(column, recipe).labels != column.labels


def _merged(column: Column, recipe: Recipe) -> Column:
    """The column with each label that is another spelling replaced by its value."""
    also = recipe.also.get(column.name, {})
    if not also or not column.labels:
        return column
    spellings, labels = Labels(also), Labels(column.labels)

    def meant(label: str) -> str:
        value = label if (index := spellings.find(label)) is None else also[spellings.labels[index]]
        return value if (code := labels.find(value)) is None else column.labels[code]

    return knowing_spellings(replace(column, labels=tuple(dict.fromkeys(map(meant, column.labels)))), recipe)


def _with_values_merged(cases: TypedCases, recipe: Recipe) -> TypedCases:
    columns = tuple(_merged(column, recipe) for column in cases.columns)
    cells = [row if was is now else recoded(was, row, now) for (was, row), now in zip(cases, columns, strict=True)]
    return replace(cases, columns=columns, cells=np.array(cells))
