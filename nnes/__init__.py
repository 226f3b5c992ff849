"""nnes turns a table of solved cases into an expert that you can question, and that says why."""

import importlib
from typing import TYPE_CHECKING, Any

from nnes import forks  # noqa: F401  (it notes this process, in order to know a forked one)
from nnes.display import Displayed
from nnes.errors import Error

if TYPE_CHECKING:
    from nnes.evaluation.compare import compare
    from nnes.evaluation.diff import diff
    from nnes.evaluation.evaluate import evaluate
    from nnes.expert import Answer, Expert
    from nnes.forecaster import Forecaster
    from nnes.knowledge.store import KnowledgeBase
    from nnes.model.answers import Answers
    from nnes.operations.browsing import show
    from nnes.operations.checking import check_expert, check_recipe
    from nnes.operations.comparing import compare_and_write
    from nnes.operations.diffing import diff_versions
    from nnes.operations.forecasting import forecast
    from nnes.operations.learning import learn, learn_and_store
    from nnes.operations.plotting import plot
    from nnes.operations.predicting import predict_to_file
    from nnes.operations.recipes import write_expert_recipe
    from nnes.operations.teaching import reword_and_store, teach_and_store
    from nnes.teaching.teach import teach
    from nnes.training.published.functions import maximise, minimise
    from nnes.views.html.report_file import write_report

__all__ = [
    "Answer",
    "Answers",
    "Error",
    "Expert",
    "Forecaster",
    "KnowledgeBase",
    "check_expert",
    "check_recipe",
    "compare",
    "compare_and_write",
    "diff",
    "diff_versions",
    "evaluate",
    "forecast",
    "learn",
    "learn_and_store",
    "maximise",
    "minimise",
    "plot",
    "predict_to_file",
    "reword_and_store",
    "show",
    "teach",
    "teach_and_store",
    "write_expert_recipe",
    "write_report",
]

# Each name is imported on first use, so that answering never loads what only learning needs.
_HOMES = {
    "Answer": "expert",
    "Answers": "model.answers",
    "Expert": "expert",
    "Forecaster": "forecaster",
    "KnowledgeBase": "knowledge.store",
    "check_expert": "operations.checking",
    "check_recipe": "operations.checking",
    "compare": "evaluation.compare",
    "compare_and_write": "operations.comparing",
    "diff": "evaluation.diff",
    "diff_versions": "operations.diffing",
    "evaluate": "evaluation.evaluate",
    "forecast": "operations.forecasting",
    "learn": "operations.learning",
    "learn_and_store": "operations.learning",
    "maximise": "training.published.functions",
    "minimise": "training.published.functions",
    "plot": "operations.plotting",
    "predict_to_file": "operations.predicting",
    "reword_and_store": "operations.teaching",
    "show": "operations.browsing",
    "teach": "teaching.teach",
    "teach_and_store": "operations.teaching",
    "write_expert_recipe": "operations.recipes",
    "write_report": "views.html.report_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nnes' has no attribute '{name}'")
    return getattr(importlib.import_module(f"nnes.{_HOMES[name]}"), name)


def _notebook_html(thing: object) -> str:
    from nnes.views.html.notebook import notebook_html

    return notebook_html(thing)


Displayed.renderer = _notebook_html
