"""BP alone, the GA alone, and GA-BP."""

from nnes.errors import UsageError
from nnes.training.lesson import Lesson, Run, Splits, Trained
from nnes.training.published.settings import Published


def train_published(lesson: Lesson, splits: Splits, method: str, settings: Published, run: Run) -> Trained:
    raise UsageError("The published methods are not built yet.")
