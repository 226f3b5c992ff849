"""Write the samples of the present format: python tests/samples/freeze.py

Once a format is released its samples stay as they are, so that later releases must go on reading them.
"""

import json
from pathlib import Path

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
    for sample in (store, export):
        sample.chmod(0o644)
        sample.with_suffix(".json").write_text(json.dumps(answers) + "\n")


if __name__ == "__main__":
    main()
