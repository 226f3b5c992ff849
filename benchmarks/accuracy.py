"""Accuracy, confidence and learning time beside the peers, on the same folds and one thread each.

python -m benchmarks.accuracy --sets field-class field-value --learners catboost lightgbm --cache .peer_cache
python -m benchmarks.accuracy --tables credit gems --learners nnes --seeds 1 --folds 2 --cache .peer_cache
"""

import argparse
import os
from functools import partial
from pathlib import Path

os.environ["POLARS_MAX_THREADS"] = "1"  # read once, when polars is imported

import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks import cache, figures, tables
from benchmarks.learners import OURS, PEERS

# Folds by row number would let a learner see the future of a series, or the other visits of the same patient.
SETS = {title: names for title, names in tables.SETS.items() if title not in ("series", "repeated")}
TOO_SLOW = {("weka-MultilayerPerceptron", name) for name in ("splice", "letter", "movement_libras")}
CLASSES_ONLY = {"weka-J48", "weka-JRip", "weka-PART"}


def results(name, args):
    """A row of figures for each learner and seed on one table: those asked for, and then the others in the cache."""
    frame = tables.load(name)
    folds = tables.folds(frame)[: args.folds]
    kept = cache.TableCache(args.cache, name, frame) if args.cache else None
    running = [*args.learners, args.keep_as]
    others = [learner for learner in cache.learners(args.cache) if learner not in running] if kept else []
    for learner in args.learners + others:
        if (learner, name) in TOO_SLOW or (learner in CLASSES_ONLY and tables.is_value(frame)):
            continue
        answer = partial(kept.read, learner) if learner in others else partial(_answer, learner, folds, kept, args)
        for seed in range(1 if learner in PEERS else args.seeds):
            runs = [answer(seed, fold) for fold in range(len(folds))]
            if all(runs):
                yield {"table": name, "learner": learner} | figures.measure(runs, [test for _, test in folds])


def _answer(learner, folds, kept, args, seed, fold):
    """A peer runs only if the cache lacks its answers. nnes always runs, since its code may have changed."""
    if learner in OURS:
        answered, keep_as = OURS[learner](*folds[fold], seed), args.keep_as
    elif kept and (answered := kept.read(learner, seed, fold)):
        return answered
    else:
        answered, keep_as = PEERS[learner](*folds[fold]), learner
    if kept and keep_as:
        kept.write(keep_as, seed, fold, answered)
    return answered


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--sets", nargs="+", choices=SETS, default=["class", "value", "large"])
    names = [name for names in SETS.values() for name in names]
    which.add_argument("--tables", nargs="+", choices=names, metavar="TABLE", help="these tables, in place of sets")
    parser.add_argument("--learners", nargs="+", choices=OURS | PEERS, default=["nnes", "nnes-quick", *PEERS])
    parser.add_argument("--seeds", type=int, default=3, help="for nnes; the peers run once")
    every_fold = range(1, tables.FOLDS + 1)
    parser.add_argument("--folds", type=int, choices=every_fold, default=tables.FOLDS, help="use only the first few")
    parser.add_argument("--cache", type=Path, help="keep the peers' answers in this folder, and report all it holds")
    parser.add_argument("--keep-as", metavar="NAME", help="keep nnes's answers in the cache too, under this name")
    args = parser.parse_args()
    if args.seeds < 1:
        parser.error("--seeds must be 1 or more")
    if args.keep_as in OURS | PEERS:
        parser.error("--keep-as needs a name that no learner has, such as nnes-before")
    if args.keep_as and not (args.cache and len(OURS.keys() & args.learners) == 1):
        parser.error("--keep-as needs --cache, and exactly one nnes learner in --learners")
    return args


def main():
    args = arguments()
    chosen = {"chosen tables": args.tables} if args.tables else {title: SETS[title] for title in args.sets}
    with threadpool_limits(1):
        for title, names in chosen.items():
            if rows := [row for name in names for row in results(name, args)]:
                figures.report(title, pl.DataFrame(rows, infer_schema_length=None))


if __name__ == "__main__":
    main()
