"""How good some answers were, as plain data, beside the trivial guess and a linear model."""

from typing import Any

import numpy as np

from nnes.arrays import Array
from nnes.metrics.ranking import RiskBins, auc, curve_classes
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target

Score = dict[str, Any]

HEADLINES = ("accuracy", "auc", "log_loss", "rmse", "mae", "r2")
SMALLEST_PROBABILITY = 1e-15
CALIBRATION_BINS = 10
SKILL_RATIO = 20  # a likelihood ratio that luck reaches at most once in that many tries


def score(verdicts: Verdicts, truth: Array) -> Score:
    """`truth` (cases,) holds values, or indices of labels."""
    measures = _value_score(verdicts, truth) if verdicts.target.is_number else _class_score(verdicts, truth.astype(int))
    unanswered = {} if verdicts.answered.all() else {"unanswered": int(np.count_nonzero(~verdicts.answered))}
    return {"task": verdicts.target.task, "cases": len(truth), **measures, **unanswered}


def score_beside(verdicts: Verdicts, truth: Array, trivial: Verdicts, linear: Verdicts | None) -> Score:
    """The score, with the headline figures of two baselines on the same cases."""
    own = score(verdicts, truth)
    beside = own | {"trivial": headlines(trivial_score(trivial, truth))}
    beside["linear"] = linear and headlines(score(linear, truth))
    if verdicts.target.is_number:
        return beside | {"skilled": _errs_less(verdicts, trivial, truth)}
    return beside | {"skilled": _beats_base_rates(verdicts, truth), "risk_bins": _risk_bins(verdicts, truth, own)}


def trivial_score(guesses: Verdicts, truth: Array) -> Score:
    """The score of always answering the mean, or the commonest class, whatever the class weights would choose."""
    if guesses.target.is_number:
        return score(guesses, truth)
    unweighted = score(Verdicts(Target(guesses.target.name, guesses.target.labels), guesses.beliefs), truth)
    # It ranks no case above another. Pooled folds would seem to, since their shares differ a little.
    return unweighted | {"auc": None if unweighted["auc"] is None else 0.5}


def with_r2_against(full: Score, variance: float | None) -> Score:
    """A value's score and its baselines', with R² as the share of this variance. None leaves them as they are."""
    if variance is None or "rmse" not in full:
        return full
    baselines = {key: with_r2_against(full[key], variance) for key in ("trivial", "linear") if full.get(key)}
    return full | baselines | {"r2": 1 - full["rmse"] ** 2 / variance}


def headlines(full: Score, *also: str) -> Score:
    return {key: full[key] for key in (*also, *HEADLINES) if key in full}


def trivial_beliefs(target: Target, truth: Array) -> Array:
    """(target.width, 1): the classes' shares of some training cases, or their mean value."""
    if target.is_number:
        return np.array([[(truth.mean() - target.centre) / target.scale]])
    counts = np.bincount(truth.astype(int), minlength=target.width) + 0.5
    return (counts / counts.sum())[:, None]


def calibration_error(confidences: Array, right: Array) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over equal bins of confidence."""
    bands = np.minimum(confidences * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(abs(np.bincount(bands, confidences - right)).sum() / len(right))


def _class_score(verdicts: Verdicts, truth: Array) -> Score:
    assert verdicts.confidences is not None
    labels, answered = verdicts.target.labels, verdicts.answered  # a case that rules leave unanswered is a miss
    right, pairs = (verdicts.codes == truth) & answered, (truth * len(labels) + verdicts.codes)[answered]
    confusion = np.bincount(pairs, minlength=len(labels) ** 2).reshape(len(labels), -1)
    aucs = {label: auc(verdicts.beliefs[code], truth == code) for code, label in enumerate(labels)}
    defined = [each for each in aucs.values() if each is not None]
    totals = confusion.diagonal(), confusion.sum(axis=0), np.bincount(truth, minlength=len(labels))
    counts = zip(labels, *(each.tolist() for each in totals), strict=True)
    return {
        "accuracy": float(right.mean()),
        "auc": float(np.mean(defined)) if defined else None,  # each class against the rest, weighted equally
        "log_loss": float(_losses(verdicts, truth).mean()),
        "calibration_error": calibration_error(np.where(answered, verdicts.confidences, 0), right),
        "classes": {
            label: {
                "cases": cases,
                "precision": hits / predicted if predicted else None,
                "recall": hits / cases if cases else None,
                "auc": aucs[label],
            }
            for label, hits, predicted, cases in counts
        },
        "confusion": confusion.tolist(),  # a row for each true class
    }


def _value_score(verdicts: Verdicts, truth: Array) -> Score:
    assert verdicts.intervals is not None
    squared, (low, high) = _losses(verdicts, truth).mean(), verdicts.intervals.T
    return {
        "rmse": float(np.sqrt(squared)),
        "mae": float(abs(verdicts.guesses - truth).mean()),
        "r2": float(1 - squared / truth.var()) if truth.var() else None,
        "coverage": float(np.mean((low <= truth) & (truth <= high))),
    }


def _losses(verdicts: Verdicts, truth: Array) -> Array:
    """(cases,): squared error, or log loss."""
    if verdicts.target.is_number:
        return (verdicts.guesses - truth) ** 2
    given = np.take_along_axis(verdicts.beliefs, truth.astype(int)[None], axis=0)[0]
    return -np.log(np.maximum(given, SMALLEST_PROBABILITY, dtype=float))


def _risk_bins(verdicts: Verdicts, truth: Array, own: Score) -> dict[str, Any]:
    codes = {label: verdicts.target.labels.index(label) for label in curve_classes(own["classes"])}
    return {label: RiskBins.of(verdicts.beliefs[code], truth == code).as_dict() for label, code in codes.items()}


def _errs_less(verdicts: Verdicts, trivial: Verdicts, truth: Array) -> bool:
    """Whether the values are nearer than the trivial guess's, by a one-sided paired z-test at 5%."""
    gains = abs(trivial.values - truth) - abs(verdicts.guesses - truth)
    return bool(gains.mean() > 1.645 * gains.std() / np.sqrt(len(gains)))


def _beats_base_rates(verdicts: Verdicts, truth: Array) -> bool:
    """Whether the probabilities fit the true classes better than any fixed shares do, by a likelihood-ratio test.

    Counting right answers would not do: a good expert on a rare event may never make it the likeliest class.
    """
    codes, cases = truth.astype(int), len(truth)
    base_losses = -np.log(np.bincount(codes)[codes] / cases)
    # Capped, so that one case of a class that a fold never saw cannot outweigh all the rest.
    losses = np.minimum(_losses(verdicts, truth), np.log(2 * cases))
    return bool((base_losses - losses).sum() > np.log(SKILL_RATIO))
