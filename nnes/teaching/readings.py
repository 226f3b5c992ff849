"""Teaching a forecaster: its cases are readings, which their times tell apart."""

from typing import Any

import numpy as np

from nnes.cells import Labels
from nnes.errors import UsageError
from nnes.forecaster import Forecaster
from nnes.forecasting.new_readings import NewReadings


def check_key(expert: Forecaster, key: str | None) -> None:
    if key and Labels(expert.series.keys).find(key) is None:
        raise UsageError(
            f"A forecaster tells readings apart by {' and '.join(expert.series.keys)}, so leave out `key=`."
        )


def hits(expert: Forecaster, new: NewReadings, most: int) -> tuple[int, int, list[dict[str, Any]]]:
    """How many new readings there are, how many are inside this version's intervals, and the first others."""
    answers, truth, rows = new.forecasts(expert)
    inside = (answers.intervals[:, 0] <= truth) & (truth <= answers.intervals[:, 1])
    missed = [
        {
            "place": new.table.place(rows[case]),
            "target": expert.series.target,
            "taught": truth.item(case),
            "answer": answers.values.item(case),
        }
        for case in np.flatnonzero(~inside)[:most].tolist()
    ]
    return len(inside), int(inside.sum()), missed
