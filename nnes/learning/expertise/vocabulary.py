"""All the names and values that a recipe's rules may use: those of the cases, and those that it declares."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nnes.cells import Labels, as_truth
from nnes.learning import roles
from nnes.learning.cases import Typed
from nnes.learning.expertise.spellings import knowing_spellings
from nnes.learning.screening import CONSTANT
from nnes.model.columns import BLANK, UNKNOWN, Attribute, Column
from nnes.model.facts import read_facts
from nnes.model.kinds.compound import Feature
from nnes.model.rules.binding import is_name
from nnes.model.rules.checks import check
from nnes.model.rules.written import LEAVES, Tree
from nnes.model.targets import Target
from nnes.recipes.names import derived_names, mentioned
from nnes.recipes.recipe import Finding, FindingsError, Recipe
from nnes.tables.columns import type_column
from nnes.tables.table import Table

AS_ASKED = "as asked"
TOO_FEW = "it is known in too few cases so far"
MOST_LABELS = 50  # of a set-aside column that rules read; more may be names, which an export would then list


@dataclass(frozen=True, eq=False)
class Vocabulary:
    recipe: Recipe
    learned: Sequence[Attribute]  # the features of the cases
    learned_targets: Sequence[Target]
    table: Table  # the cases, for the set-aside columns that rules read
    ignored: Mapping[str, str]
    earlier: Sequence[Column] = ()  # the columns before some cases were held out; their values count as declared

    @cached_property
    def features(self) -> list[Attribute]:
        """The learned features, with the declared values that rules name."""
        return [self._with_named_values(each) for each in self.learned]

    @cached_property
    def declared(self) -> list[Typed]:
        """The facts that only rules read, each with its cells in the cases."""
        taken = [each.name for each in (*self.learned, *self.learned_targets)]
        taken += [each.source.name for each in self.learned if isinstance(each, Feature)]
        derived = derived_names(self.recipe, [*taken, *self.table.names])
        names = dict.fromkeys([*self.recipe.declared, *self.ignored, *self.recipe.columns])
        listed = () if self.learned else set(self.recipe.columns).difference(self.ignored)
        wanted = {*self.recipe.declared, *mentioned(self.recipe, names), *listed}.difference(taken)
        found = (self._declared_fact(name) for name in names if name in wanted and derived.find(name) is None)
        return [each for each in found if each]

    @cached_property
    def classes(self) -> dict[str, list[str]]:
        """By target, the classes that no case has."""
        return {
            target.name: _new(target, [*self.recipe.values.get(target.name, ()), *self._named_values(target)])
            for target in self.learned_targets
            if target.labels
        }

    @cached_property
    def attributes(self) -> list[Attribute]:
        declared = [column for column, _ in self.declared if isinstance(column, Attribute)]
        return [knowing_spellings(each, self.recipe) for each in (*self.features, *declared)]

    @cached_property
    def targets(self) -> list[Target]:
        return [
            knowing_spellings(replace(each, labels=(*each.labels, *self.classes.get(each.name, ()))), self.recipe)
            for each in self.learned_targets
        ]

    def checked(self) -> list[Finding]:
        """The warnings, once there are known to be no errors."""
        written, findings = self.recipe.written, self._undeclared_values()
        if written and not findings:
            findings = self.recipe.findings(check(written, self.attributes, self.targets, self.ignored))
        if errors := [each for each in findings if each.is_error]:
            raise FindingsError(*errors)
        return findings

    def _declared_fact(self, name: str) -> Typed | None:
        column = self.recipe.declared.get(name)
        if name not in self.table.names:
            column = self._from_recipe(name) if column is None or self._declared_values(column) else column
            return column, np.full(self.table.rows, UNKNOWN)
        if column is None and (column := self._from_table(name)) is None:
            return None
        column = self._with_named_values(column, all_declared=True)
        (row,) = read_facts(self.table, [column])
        return column, np.where(row == BLANK, UNKNOWN, row)

    def _from_recipe(self, name: str) -> Attribute:
        order, was = self.recipe.orders.get(name, ()), self.recipe.declared.get(name)
        if was and was.ordered and not order and set(self.recipe.values.get(name, ())) <= set(was.labels):
            order = was.labels
        return Attribute(name, order or self.recipe.values.get(name, ()), ordered=bool(order), origin="declared")

    def _from_table(self, name: str) -> Attribute | None:
        """A column that was set aside, such as one that is `no` in every case. None for ids, names and the like."""
        if self.ignored.get(name) not in (CONSTANT, AS_ASKED, TOO_FEW):
            return None
        declared = self._from_recipe(name)
        if not self.table.column(name).count():
            return declared
        kind = "category" if declared.labels else self.recipe.types.get(name)
        column, _ = roles.as_typed(self.table, type_column(self.table, name, kind), self.recipe)
        assert isinstance(column, Attribute)
        labels = tuple(label for label in column.labels if label)
        if len(labels) > MOST_LABELS or (column.labels and not labels):
            return declared if declared.labels else None
        return replace(column, labels=labels, origin="declared")

    def _with_named_values(self, column: Attribute, all_declared: bool = False) -> Attribute:
        if not column.labels or isinstance(column, Feature):
            return column
        declared = self._declared_values(column) if all_declared else ()
        if not (new := _new(column, [*declared, *self._named_values(column)])):
            return column
        labels = [*(label for label in column.labels if label), *new]
        if column.ordered:
            order = Labels(self.recipe.orders.get(column.name) or self._earlier_values(column))
            if outside := [label for label in new if order.find(label) is None]:
                message = f"The order of {column.name} leaves out {outside[0]}. Add it."
                raise self.recipe.fault(("columns", column.name, "order"), message)
            labels.sort(key=lambda label: order.find(label) or 0)
        return replace(column, labels=(*labels, *[""] * ("" in column.labels)))

    def _declared_values(self, column: Column) -> list[str]:
        return [*self.recipe.orders.get(column.name, ()), *self.recipe.values.get(column.name, ())]

    def _earlier_values(self, column: Column) -> list[str]:
        return [label for each in self.earlier if each.name == column.name for label in each.labels if label]

    def _named_values(self, column: Column) -> list[str]:
        """The declared values that rules name. A column that is `no` in every case may also be `yes`."""
        if column.name not in self._mentioned_columns:
            return []
        values = [*self._declared_values(column), *self._earlier_values(column)]
        if len(column.labels) == 1 and as_truth(column.labels[0]) is not None:
            values.append("no" if as_truth(column.labels[0]) else "yes")
        ranked = self.recipe.orders.get(column.name, ())  # a rule with < or > covers values that it does not name
        return [*ranked, *mentioned(self.recipe, dict.fromkeys(values))]

    @cached_property
    def _mentioned_columns(self) -> Collection[str]:
        names = [*(each.name for each in (*self.learned, *self.learned_targets)), *self.table.names]
        return set(mentioned(self.recipe, dict.fromkeys(names)))

    def _undeclared_values(self) -> list[Finding]:
        """A declared fact with no values is a number, which `gas = yes` shows was not meant."""
        numbers = Labels(each.name for each in self.attributes if each.origin == "declared" and each.is_number)
        names = Labels([*(each.name for each in self.attributes), *self.recipe.written.formulas])
        compared = {
            numbers.labels[index]: value[1]
            for _, parsed in self.recipe.written.texts()
            for name, value in _equalities(parsed.tree)
            if (index := numbers.find(name)) is not None and _is_label(value) and names.find(value[1]) is None
        }
        fix = "List them, as in values: [yes, no]."
        return [
            self.recipe.finding(("columns", name), f"{name} is compared with '{value}', but has no values. {fix}")
            for name, value in compared.items()
        ]


def _new(column: Column, values: Iterable[str]) -> list[str]:
    """Those that the column lacks, each once."""
    new: list[str] = []
    for value in values if column.labels else ():
        if value and Labels([*column.labels, *new]).find(value) is None:
            new.append(value)
    return new


def _equalities(tree: Tree) -> Iterable[tuple[str, Tree]]:
    """Each name that is tested for equality, with what it is compared to."""
    match tree:
        case ("=" | "!=" | "in", ("word" | "name", str(name)), value, *_):
            yield name, value
        case (kind, *parts) if kind not in LEAVES:
            yield from (pair for part in parts for pair in _equalities(part))


def _is_label(tree: Tree) -> bool:
    return (tree[0] == "text" or is_name(tree)) and tree[1][:1].isalpha() and tree[1] != "blank"
