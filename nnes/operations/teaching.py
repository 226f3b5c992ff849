"""`nnes.teach_and_store` and `nnes.reword_and_store`: a stored expert's next version."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nnes.expert import Answer, Expert
from nnes.knowledge.store import ConflictError, KnowledgeBase, PathLike
from nnes.progress import Progress, silent
from nnes.recipes.files import read_recipe
from nnes.recipes.recipe import Recipe
from nnes.teaching.revising import Revision, revise
from nnes.teaching.teach import Taught, teach


class Teaching(NamedTuple):
    old: Expert  # the version that was taught
    taught: Taught  # its expert is the stored one, or `old` where nothing was new
    conflicts: list[str]  # a note for each version that someone else stored meanwhile


def teach_and_store(
    kb: KnowledgeBase,
    reference: str,
    cases: Any,
    key: str | None = None,
    append: bool = False,
    progress: Progress = silent,
    **reading: Any,
) -> Teaching:
    """Teach, and store. If someone else stores a version meanwhile, theirs is taught, so nothing is lost."""
    old, conflicts = kb.load(reference), list[str]()
    if isinstance(cases, str | os.PathLike):
        cases = old.read(cases, **reading)  # once, since a pipe cannot be read again
    kb.check_saving(old.name)
    while True:
        taught = teach(old, cases, key, progress, append)
        try:
            return Teaching(old, replace(taught, expert=_store(kb, reference, old, taught.expert)), conflicts)
        except ConflictError:
            old = kb.load(old.name)
            conflicts.append(f"{old.name}@{old.version} was stored meanwhile, so that version is being taught.")


def teach_recipe_and_store(
    kb: KnowledgeBase, reference: str, recipe: Recipe | PathLike, progress: Progress = silent
) -> Revision:
    """Take a recipe's wording, rules, formulas, classes and spellings, and store the result if anything changed."""
    old, given = kb.load(reference), recipe if isinstance(recipe, Recipe) else read_recipe(recipe)
    kb.check_saving(old.name)
    revision = revise(old, given, progress)
    return replace(revision, new=_store(kb, reference, old, revision.new))


def reword_and_store(kb: KnowledgeBase, reference: str, recipe: Recipe | PathLike) -> tuple[Expert, Expert]:
    """The same, giving just the versions before and after. They are one where the recipe changes nothing."""
    revision = teach_recipe_and_store(kb, reference, recipe)
    return revision.old, revision.new


def corrected_case(answer: Answer, corrections: Mapping[str, str]) -> dict[str, Any]:
    """A consultation as a case to teach. A target that was not corrected keeps the expert's answer."""
    given = {each.target.name: each.values.item() for each in answer.verdicts if each.is_answered}
    return {**answer.known, **given, **corrections}


def _store(kb: KnowledgeBase, reference: str, old: Expert, new: Expert) -> Expert:
    """Whoever names a version means to branch from it, so it need not be the current one."""
    return old if new is old else kb.save(old.name, new, replacing=None if "@" in reference else old.version)
