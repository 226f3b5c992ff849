"""What the workers do. Each task runs the shell's operation, and gives its view."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnes.errors import RecipeError
from nnes.knowledge.store import KnowledgeBase
from nnes.operations import forecasting
from nnes.operations.charts import Graph
from nnes.operations.diffing import diff_versions
from nnes.operations.inspecting import Inspection, inspect_table
from nnes.operations.learning import learn_and_store
from nnes.operations.predicting import predict_to_file
from nnes.operations.reporting import report
from nnes.operations.teaching import teach_and_store, teach_recipe_and_store
from nnes.progress import Progress
from nnes.recipes.files import read_recipe
from nnes.recipes.recipe import Recipe
from nnes.views.blocks import Block, Note, Text
from nnes.views.expert_summary import learned_view
from nnes.views.exports import export_view, with_cases
from nnes.views.forecasts import forecast_view
from nnes.views.formats import count, title
from nnes.views.html.elements import joined
from nnes.views.html.expert_page import quality, sections
from nnes.views.html.report_file import write_report
from nnes.views.versions import difference_view, revision_view, taught_view
from nnes.web.owner.files import Held
from nnes.web.owner.jobs import Outcome

Options = Mapping[str, Any]


def inspect(source: Any, options: Options, kb: KnowledgeBase, progress: Progress) -> Inspection:
    return inspect_table(source, **options)


def learn(source: Any, options: Options, kb: KnowledgeBase, progress: Progress) -> Outcome:
    expert = learn_and_store(kb, source, progress=progress, **options)
    return Outcome(f"{expert.name} is ready", expert.name, list(learned_view(expert)), lead=joined(quality(expert)))


def learn_recipe(file: Path, table: Path | None, name: str | None, kb: KnowledgeBase, progress: Progress) -> Outcome:
    """Whatever file or database the recipe names, only the uploaded table is read."""
    recipe = read_recipe(file)
    if recipe.table and not table:
        raise RecipeError(f"{file.name} names a table. Drop that table in too.")
    reading = {key: value for key, value in recipe.reading.items() if key != "query"}
    return learn(replace(recipe, table=table, reading=reading), {"name": name}, kb, progress)


def revise(name: str, recipe: Recipe, kb: KnowledgeBase, progress: Progress) -> Outcome:
    revision = teach_recipe_and_store(kb, name, recipe, progress)
    heading = "Nothing was changed" if revision.new is revision.old else "Your changes are saved"
    return Outcome(heading, name, list(revision_view(revision)))


def describe(reference: str, kb: KnowledgeBase, progress: Progress) -> str:
    return sections(report(kb, reference, private=True))


def write_page(reference: str, output: Held, kb: KnowledgeBase, progress: Progress) -> None:
    write_report(kb, reference, output.path)


def teach(name: str, cases: Any, options: Options, kb: KnowledgeBase, progress: Progress) -> Outcome:
    old, taught, conflicts = teach_and_store(kb, name, cases, progress=progress, **options)
    heading = f"Nothing was new to {name}" if taught.expert is old else f"{name} has been taught"
    return Outcome(heading, name, [*taught_view(old, taught), *map(Note, conflicts)])


def answer(name: str, table: Path, output: Held, options: Options, kb: KnowledgeBase, progress: Progress) -> Outcome:
    done = predict_to_file(kb, name, table, output.path, progress=progress, **options)
    noted = f", of which {done.noted:,} with a note" * bool(done.noted)
    summary = Text(f"{title(done.expert)} answered {count(done.rows, 'row')} of {table.name}{noted}.")
    return Outcome("The answers are ready", name, [summary, *map(Note, done.notes)], output.address)


def forecast(
    reference: str, table: Path | None, output: Held | None, reading: Options, kb: KnowledgeBase, progress: Progress
) -> Outcome:
    """On a page, the charts go before the figures."""
    outlook = forecasting.forecast(kb, reference, table, output.path if output else None, **reading)
    blocks = sorted(forecast_view(outlook), key=lambda block: not isinstance(block, Graph))
    return Outcome("The forecast is ready", outlook.expert.name, blocks, output.address if output else "")


def compare(old: str, new: str, most: int, kb: KnowledgeBase, progress: Progress) -> list[Block]:
    return list(difference_view(*diff_versions(kb, old, new, most=most)))


def export(reference: str, output: Held, cases: bool, kb: KnowledgeBase, progress: Progress) -> Outcome:
    progress("Exporting", 0)
    held = kb.export(reference, output.path, with_cases=cases)
    return Outcome("The export is ready", held.expert, list(export_view(held, output.name)), output.address)


def import_(file: Path, name: str | None, kb: KnowledgeBase, progress: Progress) -> Outcome:
    progress("Checking the file", 0)
    expert = kb.import_file(file, name)
    blocks: list[Block] = [Text(f"Imported {title(expert)}, {with_cases(expert.record.rows if expert.cases else 0)}.")]
    if expert.version != 1:
        blocks.append(Note(f"There was already an expert {expert.name}. Its other versions are kept."))
    return Outcome(f"{expert.name} is ready", expert.name, blocks)
