"""Which of a recipe's names are columns of the cases, and which its own rules introduce."""

from collections.abc import Iterable, Sequence

from nnes.cells import Labels
from nnes.errors import UsageError, choices
from nnes.model.columns import Attribute
from nnes.model.rules.binding import Scope
from nnes.model.rules.conclusions import concluded_facts
from nnes.recipes.recipe import FindingsError, Recipe


def mentioned(recipe: Recipe, among: Iterable[str]) -> list[str]:
    """The names or values that the recipe's rules, formulas and ask_ifs use, however they spell them."""
    labels = Labels(among)
    found = {labels.find(word) for word in (*recipe.written.words(), *recipe.ask_if)}
    return [label for index, label in enumerate(labels.labels) if index in found]


def derived_names(recipe: Recipe, columns: Iterable[str]) -> Labels:
    """The names of the formulas, and of the facts that rules conclude, which are none of these columns."""
    scope = Scope([Attribute(name) for name in columns], (), recipe.written.formulas)
    concluded = concluded_facts(scope, (rule.conclusion.tree for rule in recipe.written.rules))
    return Labels([*recipe.written.formulas, *(each.name for each in concluded)])


def with_matched_names(recipe: Recipe, names: Sequence[str], owner: str) -> Recipe:
    """The recipe with its columns spelt as in `names`. Any other column must be one that its rules use."""
    finder = Labels(names)
    recipe = recipe.renamed(lambda name: name if (index := finder.find(name)) is None else names[index])
    others = [name for name in recipe.columns if name not in names]
    features = [name for name in others if name.partition(": ")[0] in names]  # such as an item of a list
    used = {*mentioned(recipe, others), *recipe.written.formulas, *recipe.ignore, *features}
    unread = ", and no rule reads it" * bool(recipe.rules)
    findings = [
        recipe.finding(("columns", name), f"{owner} has no column '{name}'{unread}. {choices(name, names)}")
        for name in others
        if name not in used
    ]
    if findings and not recipe.lines:
        raise UsageError(findings[0].message)
    if findings:
        raise FindingsError(*findings)
    return recipe
