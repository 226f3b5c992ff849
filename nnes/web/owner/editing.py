"""Editing an expert's questions, advice and rules."""

from functools import partial

from fastapi import APIRouter, Response

from nnes.model.rules.written import RuleError
from nnes.recipes.recipe import FindingsError
from nnes.web.owner import tasks
from nnes.web.owner.context import Form, Owner, Problem, Visit, address_of, text
from nnes.web.owner.recipe_form import RecipeForm
from nnes.web.site import NamedExpert

MARKED = "Nothing was saved. Correct what is marked below."
OVERTAKEN = "Nothing was saved, because the expert has changed since you opened this page. Save again to keep yours."

router = APIRouter()


@router.get("/experts/{name}/edit")
def edit_page(expert: NamedExpert, visit: Owner) -> Response:
    return _page(RecipeForm.of(expert), visit)


@router.post("/experts/{name}/edit")
def edit(expert: NamedExpert, sent: Form, visit: Owner) -> Response:
    form = RecipeForm.of(expert).as_sent(sent)
    recipe = form.edited()
    if form.errors or text(sent, "version") != str(expert.version):
        return _page(form, visit, MARKED if form.errors else OVERTAKEN)
    task, back = partial(tasks.revise, expert.name, recipe), f"{address_of(expert.name)}/edit"
    return visit.start(f"Saving the changes to {expert.name}", task, back, partial(_page, form))


def _page(form: RecipeForm, visit: Visit, problem: Problem = "") -> Response:
    if isinstance(problem, FindingsError | RuleError):
        form.mark(problem.flaws)
        problem = f"Nothing was saved.\n{problem}"
    return visit.expert_page(form.expert, "edit", problem, form=form)
