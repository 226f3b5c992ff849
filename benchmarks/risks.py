"""Rare events, and the drift check's hits and false alarms. Run as `python -m benchmarks.risks [rare] [drift]`."""

import sys

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

import nnes
from benchmarks import field, tables
from nnes.model.drift import find_drift

RARE = {
    "card default": field.Cases("ISLR/Default", "default"),
    "caravan policy": field.Cases("ISLR/Caravan", "Purchase"),
    "bad loan": field.Cases("modeldata/lending_club", "Class"),
    "tumour relapse": field.Cases("survival/nwtco", "rel", ("seqno", "edrel", "in.subcohort")),
}
LEARNED_ROWS = 2000
SHUFFLES = 5
DRIFTING = ("iris", "glass", "credit-g", "soybean", "vehicle", "concrete", "attrition", "credit", "sacramento", "body")
BATCHES = (5, 30, 300)  # rows
TRIES = 100


def rare_events():
    rows = []
    for name, source in RARE.items():
        frame = pl.read_csv(source().to_csv(index=False).encode(), infer_schema_length=None)
        target, training, test = frame.columns[-1], frame[:LEARNED_ROWS], frame[LEARNED_ROWS:]
        expert = nnes.learn(training, effort="quick")
        score = expert.record.held_out[target]
        truth = test[target].cast(pl.String).to_numpy() == expert.classes[1]
        fresh = roc_auc_score(truth, expert.predict(test).probabilities[:, 1])
        shuffled = [training.with_columns(pl.col(target).shuffle(seed)) for seed in range(SHUFFLES)]
        fooled = sum(nnes.learn(each, effort="quick").record.held_out[target]["skilled"] for each in shuffled)
        rate = 100 * (1 - score["trivial"]["accuracy"])
        rows.append([name, rate, score["auc"], fresh, "yes" if score["skilled"] else "no", f"{fooled} of {SHUFFLES}"])
    header = ["event", "% of cases", "held-out AUC", "AUC on new rows", "skilled", "skilled with shuffled labels"]
    tables.show("Rare events", header, rows)


def drift_trials(expert, fresh, size, rng):
    """For one batch of fresh rows: any alarm as they are, and whether each change to one number is named."""
    batch = fresh[:, rng.choice(fresh.shape[1], min(size, fresh.shape[1]), replace=False)]
    outcomes = [bool(find_drift(expert, batch))]
    if numbers := [index for index, each in enumerate(expert.attributes) if each.is_number]:
        index = rng.choice(numbers)
        row, spread = batch[index], fresh[index][np.isfinite(fresh[index])].std()
        for changed in (row * 1.8 + 32, row + spread, row + spread / 2):
            shifts = find_drift(expert, np.vstack([batch[:index], changed, batch[index + 1 :]]))
            outcomes.append(expert.attributes[index].name in [shift.column for shift in shifts])
    return outcomes + [np.nan] * (4 - len(outcomes))


def drift():
    rng, outcomes = np.random.default_rng(0), {size: [] for size in BATCHES}
    for name in DRIFTING:
        frame = tables.load(name).sample(fraction=1, shuffle=True, seed=0)
        expert = nnes.learn(frame[: len(frame) // 2], effort="quick")
        fresh = expert.predict(frame[len(frame) // 2 :]).facts
        for size in BATCHES:
            outcomes[size] += [drift_trials(expert, fresh, size, rng) for _ in range(TRIES)]
    rows = [[size, *(100 * np.nanmean(np.array(each, float), axis=0)).tolist()] for size, each in outcomes.items()]
    header = ["rows, at most", "false alarms %", "°C to °F found %", "1 SD found %", "0.5 SD found %"]
    tables.show("Drift: half of each table learned, and one number changed in batches of the rest", header, rows)


if __name__ == "__main__":
    for trial in sys.argv[1:] or ("rare", "drift"):
        {"rare": rare_events, "drift": drift}[trial]()
