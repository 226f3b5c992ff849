"""Weka's own classifiers, timed inside one warm JVM. Needs Debian's `weka` and `default-jdk-headless`."""

import functools
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

JAR = Path("/usr/share/java/weka.jar")
CLASSIFIERS = {
    "J48": "weka.classifiers.trees.J48",
    "IBk": "weka.classifiers.lazy.IBk",
    "JRip": "weka.classifiers.rules.JRip",
    "PART": "weka.classifiers.rules.PART",
    "MultilayerPerceptron": "weka.classifiers.functions.MultilayerPerceptron",
}


@dataclass(frozen=True)
class Trial:
    fit_seconds: float
    answer_seconds: float  # for all the passes together
    predictions: np.ndarray  # (test rows,): labels as text, or values
    labels: list[str]  # none for a value
    probabilities: np.ndarray | None  # (test rows, labels)


def trial(name, training, test, passes=0, task=None):
    """Fit a classifier on one frame and answer another, both with the target last; then time `passes` more passes.

    A numeric target is a value, unless `task` is "class".
    """
    both = pl.concat([training, test], how="vertical_relaxed")
    if task == "class":
        both = both.cast({both.columns[-1]: pl.String})
    header, coded, labels = _as_arff(both)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "training.arff"), Path(folder, "test.arff")]
        for path, rows in zip(paths, [coded[: len(training)], coded[len(training) :]], strict=True):
            path.write_text(header + rows.write_csv(include_header=False, null_value="?"))
        fitting, answering, answers = _request(CLASSIFIERS[name], *paths, passes)
    answers = np.array(answers)
    if not labels:
        return Trial(fitting, answering, answers[:, 0], [], None)
    return Trial(fitting, answering, np.array(labels, object)[answers.argmax(axis=1)], labels, answers)


def _as_arff(frame):
    """The header, the cells and the target's labels. Names and labels become numbers, so that none needs quoting."""
    lines, columns = ["@relation cases"], []
    for index, column in enumerate(frame):
        labels = [] if column.dtype.is_numeric() else column.cast(pl.String).drop_nulls().unique().sort().to_list()
        kind = "{" + ",".join(map(str, range(len(labels)))) + "}" if labels else "numeric"
        lines.append(f"@attribute a{index} {kind}")
        columns.append(column.cast(pl.String).cast(pl.Enum(labels)).to_physical() if labels else column)
    return "\n".join([*lines, "@data\n"]), pl.DataFrame(columns), labels


def _request(*fields):
    server = _server()
    print(*fields, sep="\t", file=server.stdin, flush=True)
    if reply := server.stdout.readline():
        return json.loads(reply)
    _server.cache_clear()
    raise RuntimeError(f"Weka stopped while running {fields[0]}; its own message is above.")


@functools.cache
def _server():
    """It ends when this process does, and so closes its input."""
    if not JAR.exists():
        raise SystemExit("This benchmark needs Weka. Install it with: apt-get install weka default-jdk-headless")
    source = Path(__file__).with_name("WekaServer.java")
    command = ["java", "-Djava.awt.headless=true", "-cp", JAR, source]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
