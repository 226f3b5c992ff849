"""nnes turns a table of solved cases into an expert that you can question, and that says why."""

import importlib
from typing import TYPE_CHECKING, Any

from nnes.errors import Error

if TYPE_CHECKING:
    from nnes.evaluation.compare import compare
    from nnes.evaluation.diff import diff
    from nnes.evaluation.evaluate import evaluate
    from nnes.expert import Answer, Expert
    from nnes.knowledge.store import KnowledgeBase
    from nnes.learning.learn import learn
    from nnes.model.answers import Answers
    from nnes.teaching.teach import teach
    from nnes.training.published.functions import maximise, minimise

__all__ = [
    "Answer",
    "Answers",
    "Error",
    "Expert",
    "KnowledgeBase",
    "compare",
    "diff",
    "evaluate",
    "learn",
    "maximise",
    "minimise",
    "teach",
]

# Each name is imported on first use, so that answering never loads what only learning needs.
_HOMES = {
    "Answer": "expert",
    "Answers": "model.answers",
    "Expert": "expert",
    "KnowledgeBase": "knowledge.store",
    "compare": "evaluation.compare",
    "diff": "evaluation.diff",
    "evaluate": "evaluation.evaluate",
    "learn": "learning.learn",
    "maximise": "training.published.functions",
    "minimise": "training.published.functions",
    "teach": "teaching.teach",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nnes' has no attribute '{name}'")
    return getattr(importlib.import_module(f"nnes.{_HOMES[name]}"), name)
