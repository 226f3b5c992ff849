"""The benchmark tables, their folds, and the way that results are printed."""

from pathlib import Path

import numpy as np
import polars as pl

DATASETS = Path(__file__).parent.parent / "datasets"

CLASS = [
    *("breast-cancer", "car", "credit-g", "diabetes", "glass", "ionosphere", "iris"),
    *("segment", "soybean", "splice", "tic-tac-toe", "vehicle", "vote", "wine"),
]
VALUE = ["airfoil", "auto-mpg", "concrete", "insurance"]
LARGE = ["letter"]


def load(name):
    """A table with its target last."""
    return pl.read_csv(DATASETS / f"{name}.csv", infer_schema_length=None)


def folds(frame):
    """Five (training, test) pairs of frames, by row number mod 5."""
    fold = np.arange(len(frame)) % 5
    return [(frame.filter(fold != each), frame.filter(fold == each)) for each in range(5)]


def show(title, header, rows):
    """Print a Markdown table. Floats get two decimals."""
    print(f"\n### {title}\n")
    for row in [header, ["---", *["---:"] * (len(header) - 1)], *rows]:
        print("| " + " | ".join(f"{cell:,.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
