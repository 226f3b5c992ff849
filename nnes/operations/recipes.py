"""Write a stored expert's recipe."""

import os
from dataclasses import replace

from nnes.expert import Expert
from nnes.explaining.rule_lists import Rules
from nnes.recipes.adopting import adopted
from nnes.recipes.from_expert import recipe_of
from nnes.recipes.suggested import suggested_rules
from nnes.recipes.writing import write_recipe


def write_expert_recipe(
    expert: Expert, path: str | os.PathLike[str], force: bool = False, extracted: Rules | None = None
) -> None:
    """Write all that the expert was told. Any `extracted` rules follow its own, in the same syntax."""
    recipe = recipe_of(expert)
    if extracted:
        recipe = replace(recipe, rules=(*expert.written.rules, *adopted(expert, extracted)))
    write_recipe(recipe, {}, path, force, suggested=list(suggested_rules(expert)))
