"""Learners' answers kept on disk, one JSON file for each fold, so that slow peers need to run only once."""

import hashlib
import json
from dataclasses import asdict

import numpy as np

from benchmarks.learners import Answered

ARRAYS = ("values", "probabilities", "intervals")


def learners(folder):
    """The names under which a cache folder holds answers."""
    return sorted(path.name for path in folder.glob("*") if path.is_dir())


class TableCache:
    """The answers for one table. File names hold a digest of its cells, so a changed table finds no old answers."""

    def __init__(self, folder, name, frame):
        self.folder = folder
        self.table = f"{name}-{hashlib.sha256(frame.write_csv().encode()).hexdigest()[:8]}"

    def read(self, learner, seed, fold):
        """The kept answers, or None."""
        path = self._path(learner, seed, fold)
        if not path.exists():
            return None
        fields = json.loads(path.read_text())
        return Answered(**fields | {name: np.array(fields[name]) for name in ARRAYS if fields[name] is not None})

    def write(self, learner, seed, fold, answered):
        path = self._path(learner, seed, fold)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")  # another run may be reading the folder
        draft.write_text(json.dumps(asdict(answered), default=lambda array: array.tolist()))
        draft.replace(path)

    def _path(self, learner, seed, fold):
        return self.folder / learner / f"{self.table}-seed{seed}-fold{fold}.json"
