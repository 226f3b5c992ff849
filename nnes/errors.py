"""The errors that nnes raises. Each message says what is wrong, where, and how to fix it."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType

MOST_LISTED = 20


class Error(Exception):
    """The base of every error that nnes raises on purpose."""


class UsageError(Error, ValueError):
    """A command, keyword or setting is misspelt or impossible."""


class TableError(Error, ValueError):
    """A table cannot be read, written or learned from."""


class RecipeError(Error, ValueError):
    """A recipe cannot be understood."""


class FactError(Error, ValueError):
    """A fact names no attribute of the expert, or no value of its attribute."""


class TrainingError(Error):
    """Training gave no usable network."""


class KnowledgeError(Error):
    """A knowledge base or an export is missing, damaged or of the wrong kind."""


class MissingExtraError(Error, ImportError):
    """A feature needs an optional extra that is not installed."""


def listing(words: Iterable[object], most: int = MOST_LISTED) -> str:
    """Words for a message, cut short where there are many."""
    spelt = [str(word) or "(blank)" for word in words]
    more = len(spelt) - most
    return ", ".join(spelt[:most]) + (f" and {more} more" if more > 0 else "")


def choices(given: str, legal: Iterable[str], most: int = MOST_LISTED) -> str:
    """The end of a refusal: the nearest legal word, then all of them."""
    legal = list(legal)
    by_fold = {word.casefold(): word for word in legal}
    nearest = difflib.get_close_matches(given.casefold(), by_fold, n=1, cutoff=0.5)
    guess = f"Did you mean '{by_fold[nearest[0]]}'? " if nearest else ""
    return f"{guess}Choose from: {listing(legal, most)}."


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra. In the nnes folder, run: pip install \".[{extra}]\""
        ) from error
