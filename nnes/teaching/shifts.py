"""Drift in the cases that are taught."""

import numpy as np

from nnes.expert import Expert
from nnes.learning.cases import TypedCases
from nnes.model.drift import Shift, drift_notes, find_drift


def taught_drift(expert: Expert, stored: TypedCases, taught: TypedCases) -> list[Shift]:
    """Only the new cases count. A log that is taught again in whole would otherwise hide its latest month."""
    if not expert.has_network:
        return []
    new = ~np.isin(taught.fingerprints(), stored.fingerprints())
    return find_drift(expert, taught.recoded([*expert.features, *expert.targets])[:, new])


def taught_drift_notes(expert: Expert, shifts: list[Shift]) -> list[str]:
    undo = f", and go back with: use {expert.name}@{expert.version}" if expert.version else "."
    return drift_notes(shifts, f"The new cases were learned as they are. If that is a mistake, correct them{undo}")
