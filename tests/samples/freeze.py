"""Write the samples of the present format: python tests/samples/freeze.py

Once a format is released its samples stay as they are, so that later releases must go on reading them.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import nnes
from nnes.exchange.form import FORMAT

RELEASED = 1  # the last format that a release has written
HERE = Path(__file__).parent
CASES = {
    "ticket": [f"T{row}" for row in range(24)],
    "heat": [20 + 3 * row for row in range(24)],
    "noise": ["no", "yes", ""] * 8,
    "hours": [500 - 17.5 * row for row in range(24)],
    "fault": ["fine"] * 12 + ["seal"] * 12,
}
FACTS = [{"heat": 30, "noise": "yes"}, {"heat": 56, "noise": ""}, {"heat": 80, "noise": "no"}]
LOG_RECIPE = """
table: log.csv
formulas:
  power: volts * amps
rules:
  - {if: gas = yes, then: fault = shut_down, because: Gas can ignite.}
  - {if: power > 2300, then: fault = seal, chance: 0.5}
columns:
  gas: {values: [yes, no]}
  fault: {values: {seal: {also: [gland]}, shut_down: {advice: Stop the pump.}}}
"""
LOG_FACTS = {"date": "2024-07-01", "said": "a puddle under it", "signs": "drip; hot", "volts": "235 V", "amps": 10}
QUESTIONS = {
    "log": [LOG_FACTS | {"gas": "no"}, LOG_FACTS | {"gas": "yes"}, {"signs": "rattle"}],
    "starting": [{"fuel_leak": "yes"}],
    "series": [{}],
}


def made_up_log(rows: int = 150) -> pl.DataFrame:
    """A column of each kind, each of which tells something of the fault."""
    rng = np.random.default_rng(0)
    days = np.sort(rng.choice(730, rows, replace=False))
    leaks = rng.random(rows) < 0.5 - 0.45 * np.cos(2 * np.pi * days / 365)
    hints = leaks ^ (rng.random((2, rows)) < 0.15)
    fillers = ["again", "today", "since", "morning", "near", "inlet", "very", "slight", "pump", "casing"]
    return pl.DataFrame(
        {
            "date": np.datetime64("2022-01-01") + days,
            "said": [" ".join([*rng.choice(fillers, 4), "puddle" if hint else "grinding"]) for hint in hints[0]],
            "signs": [
                "; ".join(["drip" if hint else "rattle", *rng.choice(["hot", "slow", "smell"], rng.integers(3), False)])
                for hint in hints[1]
            ],
            "volts": [f"{volts} V" for volts in rng.integers(220, 240, rows)],
            "amps": rng.normal(9 + leaks).round(1),
            "fault": np.where(leaks, "seal", "bearing"),
        }
    )


def other_experts() -> dict[str, nnes.Expert]:
    """Between them they hold the parts that the plain sample lacks."""
    months = np.arange(60)
    series = {"month": (np.datetime64("2015-01") + months).astype(str), "level": 20 + months / 10 + 5 * np.sin(months)}
    with tempfile.TemporaryDirectory() as folder:
        made_up_log().write_csv(Path(folder, "log.csv"))
        Path(folder, "log.yaml").write_text(LOG_RECIPE)
        log = nnes.learn(Path(folder, "log.yaml"), effort="quick")
    return {"log": log, "starting": nnes.learn("starting"), "series": nnes.learn(series, effort="quick")}


def main() -> None:
    if FORMAT <= RELEASED:
        raise SystemExit(f"Format {FORMAT} is released, so its samples stay as they are.")
    expert = nnes.learn(CASES, target=["fault", "hours"], ignore="ticket", effort="quick")
    store, export = HERE / f"knowledge-{FORMAT}.db", HERE / f"export-{FORMAT}.yaml"
    store.unlink(missing_ok=True)
    kb = nnes.KnowledgeBase(store)
    kb.save("sample", expert)
    kb.export("sample", export, with_cases=True, force=True)
    answers = [[facts, expert.ask(facts).probabilities["fault"], expert.ask(facts).value["hours"]] for facts in FACTS]
    others = {name: kb.save(name, each) for name, each in other_experts().items()}
    known = [
        [name, facts, answer.probabilities or answer.value]
        for name, each in others.items()
        for facts in QUESTIONS[name]
        for answer in [each.ask(facts)]
    ]
    (HERE / f"others-{FORMAT}.json").write_text(json.dumps(known) + "\n")
    for sample in (store, export):
        sample.chmod(0o644)
        sample.with_suffix(".json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
