"""ROC, precision-recall and calibration charts, from the bins that are stored with the held-out scores."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from nnes.cells import excerpt
from nnes.expert import Expert
from nnes.metrics.ranking import RiskBins, stored_bins
from nnes.operations.charts import Graph, Series

ENDS = np.array([0.0, 100.0])  # the axes are in per cent


def roc_charts(expert: Expert) -> Iterator[Graph]:
    for target, score, by_class in _binned(expert):
        series = [
            Series(
                f"{excerpt(label)} (AUC {score['classes'][label]['auc']:.3f})",
                np.append(0, 100 * bins.false_positive_rate),
                np.append(0, 100 * bins.recall),
            )
            for label, bins in by_class.items()
        ]
        guide = Series("guessing", ENDS, ENDS, "guide")
        yield Graph(_title("ROC", target, score), "% false alarms", "% found (recall)", [*series, guide])


def precision_recall_charts(expert: Expert) -> Iterator[Graph]:
    for target, score, by_class in _binned(expert):
        series = [Series(excerpt(label), 100 * bins.recall, 100 * bins.precision) for label, bins in by_class.items()]
        if len(by_class) == 1:  # otherwise each class would need a line of its own
            (bins,) = by_class.values()
            series.append(Series("guessing", ENDS, np.full(2, 100 * bins.base_rate), "guide"))
        yield Graph(_title("Precision-recall", target, score), "% found (recall)", "% right (precision)", series)


def calibration_charts(expert: Expert) -> Iterator[Graph]:
    for target, score, by_class in _binned(expert):
        points = {label: 100 * np.array(bins.calibration()) for label, bins in by_class.items()}
        series = [Series(excerpt(label), given, observed) for label, (given, observed) in points.items()]
        ends = np.array([0, max(each.max() for each in points.values())])
        guide = Series("calibrated", ends, ends, "guide")
        yield Graph(_title("Calibration", target, score), "% probability given", "% that were so", [*series, guide])


def missing_curve_notes(expert: Expert) -> Iterator[str]:
    for target, score in expert.record.held_out.items():
        if "classes" in score and not score.get("risk_bins"):
            why = "too few cases were held out" if "risk_bins" in score else "learn this expert again to get them"
            yield f"{target} has no ROC, precision-recall or calibration curves: {why}."


def _binned(expert: Expert) -> Iterator[tuple[str, Mapping[str, Any], dict[str, RiskBins]]]:
    for target, score in expert.record.held_out.items():
        if by_class := stored_bins(score):
            yield target, score, by_class


def _title(kind: str, target: str, score: Mapping[str, Any]) -> str:
    drawn, classes = len(score["risk_bins"]), len(score["classes"])
    return f"{kind} of {target}, held out" + f", for {drawn} of {classes} classes" * (drawn < classes > 2)
