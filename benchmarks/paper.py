"""Repeat the published experiments: `python -m benchmarks.paper [a] [b] [cases] [pygad]`."""

import os
import sys
import time
import timeit

import numpy as np
import polars as pl

import nnes
from benchmarks import weka
from benchmarks.tables import folds, load, show

METHODS = {"bp": "BP", "ga": "GA", "gabp": "GA-BP"}
GOALS = (0.04, 0.02, 0.01)
SEEDS = range(3)
QUERIES = {"iris": (100, 5), "wine": (100, 10), "car": (10, 10)}  # passes over the whole table, and runs
RIVALS = ("IBk", "J48", "JRip", "PART")


def right(answers, frame):
    return np.asarray(answers, str) == frame[:, -1].cast(pl.String).to_numpy()


def claim_a():
    """At the same error goal, GA-BP takes fewer BP steps than BP, and less time than either BP or the GA."""
    runs = pl.DataFrame(
        {"goal": goal, "split": split, "method": name} | _iris_run(*frames, method=method, error_goal=goal, seed=seed)
        for goal in GOALS
        for split, frames in enumerate(folds(load("iris")), 1)
        for seed in SEEDS
        for method, name in METHODS.items()
    )
    header = ["error goal", "method", "at goal", "GA evaluations", "BP epochs", "ms", "held-out %"]
    rows = [
        _work_row(goal, method, own) for (goal, method), own in runs.group_by("goal", "method", maintain_order=True)
    ]
    show(f"Claim A: means of {len(SEEDS)} seeds on each of the five Iris splits", header, rows)
    header = ["error goal", "split", "BP's epochs", "BP's time", "the GA's time"]
    rows = [_shares_row(goal, "all", runs.filter(goal=goal)) for goal in GOALS]
    rows += [_shares_row(GOALS[1], split, runs.filter(goal=GOALS[1], split=split)) for split in range(1, 6)]
    show("Claim A: GA-BP's share of", header, [["the paper", "one", "fewer", "69%", "78%"], *rows])


def _iris_run(training, test, **settings):
    expert = nnes.learn(training, preset="paper", **settings)
    return {**expert.record.work, "accuracy": right(expert.predict(test).values, test).mean()}


def _work_row(goal, method, runs):
    counts = (f"{runs[key].mean():,.0f}" for key in ("ga_evaluations", "bp_epochs"))
    milliseconds, accuracy = 1000 * runs["training_seconds"].mean(), 100 * runs["accuracy"].mean()
    reached = f"{runs['reached_goal'].sum()} of {len(runs)}"
    return [str(goal), method, reached, *counts, f"{milliseconds:.0f}", f"{accuracy:.1f}"]


def _shares_row(goal, split, runs):
    def share(key, rival):
        return f"{runs.filter(method='GA-BP')[key].sum() / runs.filter(method=rival)[key].sum():.0%}"

    return [
        str(goal),
        split,
        share("bp_epochs", "BP"),
        share("training_seconds", "BP"),
        share("training_seconds", "GA"),
    ]


def claim_b():
    """The network and IBk are the most accurate; the network answers much faster than IBk, and slower than the rest."""
    rows = []
    for name, (passes, runs) in QUERIES.items():
        table = load(name)
        for reasoner in ("network", *RIVALS):
            trials = [_query_run(reasoner, table, run, passes) for run in range(runs)]
            seconds, overall, held_out = np.mean(trials, axis=0)
            queries = passes * len(table)
            figures = f"{(1 - overall) * queries:,.0f}", f"{100 * overall:.1f}", f"{100 * held_out:.1f}"
            rows.append([name, reasoner, f"{queries:,}", 1000 * float(seconds), *figures])
    header = ["table", "reasoner", "queries", "ms", "wrong", "accuracy %", "held-out %"]
    show("Claim B: means of the runs", header, rows)


def _query_run(reasoner, table, run, passes):
    """Learn from one of the five splits. Gives the seconds for all the passes, the accuracy, and that held out."""
    training, _ = folds(table)[run % 5]
    if reasoner == "network":
        expert, queries = nnes.learn(training, preset="paper", seed=run), pl.concat([table] * passes, rechunk=True)
        answers = expert.predict(queries).values[: len(table)]  # which also warms it, as the JVM is warmed
        seconds = timeit.timeit(lambda: expert.predict(queries).values, number=1)
    else:
        trial = weka.trial(reasoner, training, table, passes, task="class")
        answers, seconds = trial.predictions, trial.answer_seconds
    hits = right(answers, table)
    return seconds, hits.mean(), hits[run % 5 :: 5].mean()


def cases():
    """The lecture's and the thesis's worked cases."""
    robot, floods = (
        nnes.learn("robot", preset="paper", method="bp", batch=1, rate_rule="fixed", learning_rate=0.5),
        load("flood"),
    )
    patterns = load("robot")
    hits = np.all([right(ways, patterns[[name]]) for name, ways in robot.predict(patterns).values.items()], axis=0)
    found = sum(nnes.maximise(lambda x: x * x, 0, 31, bits=5, population=4, seed=seed).x == 31 for seed in range(200))
    rows = [
        ["Robot, case-by-case BP: patterns right", f"{hits.sum()} of 16"],
        ["x² on [0, 31]: seeds that find 31", f"{found} of 200"],
    ]
    for name, settings in {"thesis preset": {"preset": "thesis"}, "straight line": {"method": "linear"}}.items():
        fitted = nnes.evaluate(nnes.learn(floods, task="value", **settings), floods).score["rmse"]
        left_out = nnes.evaluate(floods, task="value", folds="loo", jobs=os.cpu_count(), **settings).score["rmse"]
        rows.append([f"Floods, {name}: RMSE fitted, and leave-one-out", f"{fitted:.0f} cm, {left_out:.0f} cm"])
    show("Worked cases", ["case", "result"], rows)


def pygad():
    """A GA run of 30 individuals and 100 generations on Iris, with a 4-8-3 network."""
    iris = load("iris")
    settings = {"preset": "paper", "method": "ga", "generations": 100, "error_goal": 0}
    ours = min(nnes.learn(iris, **settings).record.work["training_seconds"] for _ in range(5))
    theirs = min(_pygad_seconds(iris) for _ in range(2))
    row = [f"{1000 * ours:,.1f}", f"{1000 * theirs:,.0f}", f"{theirs / ours:.0f}"]
    show("A 30 x 100 GA run on Iris", ["nnes, ms", "PyGAD's gann, ms", "times as fast"], [row])


def _pygad_seconds(iris):
    """As PyGAD's own manual trains a network."""
    from pygad import GA, gann, nn

    inputs, classes = iris[:, :-1].to_numpy(), iris[:, -1].rank("dense").to_numpy() - 1
    inputs = (inputs - inputs.min(axis=0)) / np.ptp(inputs, axis=0)
    nets = gann.GANN(30, 4, 3, [8], output_activation="softmax", hidden_activations="sigmoid")

    def fitness(search, weights, index):
        return np.mean(np.array(nn.predict(nets.population_networks[index], inputs)) == classes)

    def renew(search):
        nets.update_population_trained_weights(gann.population_as_matrices(nets.population_networks, search.population))

    first = gann.population_as_vectors(nets.population_networks)
    search = GA(100, 10, fitness, initial_population=first, on_generation=renew, suppress_warnings=True, random_seed=0)
    started = time.perf_counter()
    search.run()
    return time.perf_counter() - started


EXPERIMENTS = {"a": claim_a, "b": claim_b, "cases": cases, "pygad": pygad}

if __name__ == "__main__":
    for experiment in sys.argv[1:] or EXPERIMENTS:
        EXPERIMENTS[experiment]()
