"""nnes against its peers, through each interface: python -m benchmarks.speed [--only PART] [--small]

A lead is the peer's time over nnes's. Both sides may use every core; to allow fewer, run this under `taskset`.
"""

import argparse
import json
import pickle
import sys
import warnings
from functools import cache, partial
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_info

import nnes
from benchmarks import weka
from benchmarks.rivals import Runtime, fitted_pipeline, pipeline_answers
from benchmarks.tables import load, show
from benchmarks.timing import HERE, NNES, THREADS, at_least, at_most, process, race, race_processes, timed, workbench
from benchmarks.workloads import queries, synthetic, with_gaps

TABLES = ["iris", "wine", "segment", "car", "credit-g"]  # three of numbers, one of categories, and one of both
OTHER_NUMERIC = ["vehicle", "diabetes", "phoneme", "wisconsin"]  # a check that the leads hold beyond those
FILE_TABLES = ["wine", "credit-g"]
RIVAL_SCRIPT = [sys.executable, "-P", HERE / "rival_scripts.py"]
PASSES = 100  # over the whole table: the paper's batch of queries


@cache
def expert_for(name, preset=None):
    return nnes.learn(load(name), name=name, preset=preset)


@cache
def pipeline_for(name, preset=None):
    """The default MLP; or, against a preset, one with that network's layers."""
    alike = preset and {"hidden_layer_sizes": expert_for(name, preset).network.shape.hidden, "activation": "logistic"}
    return fitted_pipeline(load(name), **alike or {})


def answers(expert, frame):
    answered = expert.predict(frame)
    return answered.values, answered.probabilities


def answer(expert, facts):
    answered = expert.ask(facts)
    return answered.value, answered.confidence


def predict(names, preset, over_onnx, over_sklearn, small):
    rows = []
    for name, length in product(names, [15_000] if small else [15_000, 1_000_000]):
        expert, pipeline, table = expert_for(name, preset), pipeline_for(name, preset), queries(load(name), length)
        for library, frame in {"polars": table, "pandas": table.to_pandas()}.items():
            ways = partial(answers, expert), Runtime(expert).tuned(frame), partial(pipeline_answers, pipeline)
            np.testing.assert_allclose(*(way(frame.head(1000))[1] for way in ways[:2]), atol=1e-5)
            ours, onnx, sklearn = race(*(partial(way, frame) for way in ways))
            leads = at_least(onnx / ours, over_onnx), at_least(sklearn / ours, over_sklearn)
            times = 1e3 * ours, 1e3 * onnx, 1e3 * sklearn
            rows.append([name, expert.network.shape, f"{length:,}", library, *times, *leads])
    header = ["Table", "Network", "Rows", "Frame", "nnes ms", "ONNX ms", "sklearn ms", "Over ONNX", "Over sklearn"]
    show(f"`expert.predict`, {preset or 'default'} network", header, rows)


def query_batches(small):
    rows, rivals = [], ["J48", "JRip", "PART"]
    for name in ["iris", "wine"]:
        table = load(name)
        batch = table[np.tile(np.arange(len(table)), PASSES), :-1]
        (ours,) = race(partial(answers, expert_for(name, "paper"), batch))
        for rival in rivals:
            theirs = min(weka.trial(rival, table, table, PASSES).answer_seconds for _ in range(1 if small else 5))
            times = 1e9 * ours / len(batch), 1e9 * theirs / len(batch)
            rows.append([name, f"{len(batch):,}", rival, *times, at_least(theirs / ours, 1)])
    show("The paper's query batches", ["Table", "Queries", "Weka", "nnes ns a row", "Weka ns a row", "Lead"], rows)


def ask(small):
    rows = []
    for name in TABLES:
        expert, pipeline, case = expert_for(name), pipeline_for(name), load(name)[:1, :-1]
        facts = case.row(0, named=True)
        ready = [partial(pipeline_answers, pipeline, frame) for frame in (case, case.to_pandas())]
        ours, onnx, *either = race(partial(answer, expert, facts), partial(Runtime(expert).ask, facts), *ready)
        sklearn = min(either)
        rows.append(
            [name, 1e6 * ours, 1e6 * onnx, 1e6 * sklearn, at_least(onnx / ours, 0.5), at_least(sklearn / ours, 25)]
        )
    show("`expert.ask`, all facts", ["Table", "nnes µs", "ONNX µs", "sklearn µs", "Over ONNX", "Over sklearn"], rows)


@cache
def stored(name):
    """Store both sides' models, and return the path of the pipeline."""
    nnes.KnowledgeBase().save(name, expert_for(name))
    (path := Path(f"{name}.pickle")).write_bytes(pickle.dumps(pipeline_for(name)))
    return path


def ask_command(small):
    rows = []
    for name in FILE_TABLES:
        facts = load(name)[:, :-1].row(0, named=True)
        ours, theirs = race_processes(
            [NNES, "ask", name, *(f"{attribute}={value}" for attribute, value in facts.items())],
            [*RIVAL_SCRIPT, "ask", stored(name), json.dumps(facts)],
            rounds=1 if small else 5,
        )
        rows.append([name, ours.seconds, theirs.seconds, at_least(theirs.seconds / ours.seconds, 2)])
    show("`nnes ask`, the whole process", ["Table", "nnes s", "Script s", "Lead"], rows)


def predict_command(small):
    length, rows = 10_000 if small else 1_000_000, []
    for name in FILE_TABLES:
        table, command = queries(load(name), length), [NNES, "predict", name, "in.csv", "-o", "out.csv", "--force"]
        table.write_csv("in.csv")
        script = [*RIVAL_SCRIPT, "predict", stored(name), "in.csv", "out.csv"]
        ours, theirs = race_processes(command, script, rounds=1 if small else 2)
        with Path("in.csv").open("ab") as file:
            for _ in range(9):
                table.write_csv(file, include_header=False)
        longer = process(*command)
        with_gaps(table, 0.1).write_csv("in.csv")
        slowing = at_most(process(*command).seconds / ours.seconds, 15)
        memory = at_most(ours.megabytes, 500), at_most(longer.megabytes, 500)
        rows.append([name, ours.seconds, theirs.seconds, at_least(theirs.seconds / ours.seconds, 4), *memory, slowing])
    header = ["Table", "nnes s", "Script s", "Lead", "MB", "MB at ten times the rows", "Slowing with 10% unknown"]
    show(f"`nnes predict`, file to file, {length:,} rows", header, rows)


def learn_command(small):
    length, test = 1000 if small else 100_000, synthetic(20_000, 50, seed=1)

    def error(values):
        return 100 * float(np.mean(values != test[:, -1].to_numpy()))

    def learned(rows):
        synthetic(rows, 50).write_csv("cases.csv")
        return process(NNES, "learn", "cases.csv")

    ours, rows = learned(length), []
    our_error = error(nnes.KnowledgeBase().load("cases").predict(test).values)
    for label, settings in {"default": {}, "early stopping": {"early_stopping": True}}.items():
        seconds, pipeline = timed(fitted_pipeline, synthetic(length, 50), **settings)
        their_error = round(error(pipeline.predict(test[:, :-1])), 3)
        rows.append(
            [
                label,
                ours.seconds,
                seconds,
                at_least(seconds / ours.seconds, 2),
                at_most(round(our_error, 3), their_error),
            ]
        )
    header = ["scikit-learn's MLP", "nnes s, whole process", "MLP s, fit alone", "Lead", "Error % (the MLP's)"]
    show(f"`nnes learn`, {length:,} rows by 50 columns", header, rows)
    costs = zip(["Seconds", "MB"], ours, learned(10 * length), strict=True)
    rows = [[cost, short, long, at_most(long / short, 10)] for cost, short, long in costs]
    show("`nnes learn`, ten times the rows", ["Cost", f"{length:,} rows", f"{10 * length:,} rows", "Growth"], rows)


PARTS = {
    "predict-paper": partial(predict, TABLES, "paper", 2, 5),
    "predict-default": partial(predict, TABLES, None, 1.5, 1),
    "predict-others": partial(predict, OTHER_NUMERIC, None, 1.5, 1),
    "weka": query_batches,
    "ask": ask,
    "ask-command": ask_command,
    "predict-command": predict_command,
    "learn-command": learn_command,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="Run one part; repeatable")
    parser.add_argument("--small", action="store_true", help="Small sizes, for a quick try")
    given = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"{THREADS} threads a side. A lead is the peer's time over nnes's; targets are in brackets.")
    kernels = {each["architecture"] for each in threadpool_info() if each.get("architecture")}
    print(f"BLAS kernel: {', '.join(kernels) or 'unknown'}. A forced older one slows nnes, and not ONNX Runtime.")
    with workbench():
        for part in given.only or PARTS:
            PARTS[part](given.small)


if __name__ == "__main__":
    main()
