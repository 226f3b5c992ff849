"""`nnes.learn_and_store`, and the expert of `demo`."""

import os
import tempfile
from pathlib import Path
from typing import Any

from nnes.cells import spell
from nnes.expert import Expert
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.learning.starter import write_starter
from nnes.progress import Progress, silent
from nnes.recipes.files import shipped
from nnes.training.workers import workers


def learn_and_store(
    kb: KnowledgeBase,
    table: Any,
    name: str | None = None,
    write_recipe: PathLike | None = None,
    force: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> Expert:
    """Learn as `nnes.learn` does, and store the expert. A bad name or place is refused before the training."""
    with workers(options.pop("jobs", None), options.pop("scheduler", None)) as executor:
        cases, recipe = gather(table, name=name, **options)
        kb.check_saving(recipe.name)
        if write_recipe:
            source = str(table) if isinstance(table, str | os.PathLike) else "-"  # a frame, like a pipe, has no file
            write_starter(cases, recipe, source, write_recipe, force)
        expert = acquire(cases, recipe, progress, executor)
    progress("Storing", 1)
    return kb.save(recipe.name, expert)


def learn_demo(name: str, progress: Progress = silent) -> tuple[Expert, dict[str, str]]:
    """A shipped expert, learned without its first case, and that case."""
    table, recipe = gather(shipped()[name])
    case = {column: spell(cell) for column, cell in table.frame.row(0, named=True).items()}
    expert = acquire(table.take(range(1, table.rows)), recipe, progress)
    with tempfile.TemporaryDirectory() as folder:
        return KnowledgeBase(Path(folder) / "demo.db").save(name, expert), case
