"""The commands, by topic. A single command imports only its own module, which keeps `ask` quick to start."""

import importlib

from nnes.shell.command import Command

TOPICS = {
    "Learn": {"demo": "demo", "learn": "learning", "teach": "teaching", "recipe": "rules"},
    "Answer": {
        "ask": "asking",
        "predict": "predicting",
        "forecast": "forecasting",
        "consult": "consulting",
        "whatif": "consulting",
        "rules": "rules",
    },
    "Serve": {"serve": "serving"},
    "Evaluate": {"evaluate": "evaluating", "compare": "evaluating", "plot": "plotting", "report": "reporting"},
    "Manage": {
        **dict.fromkeys(["list", "show", "versions"], "browsing"),
        "diff": "diffing",
        **dict.fromkeys(["use", "rename", "remove", "backup", "check"], "managing"),
        **dict.fromkeys(["export", "import"], "exchanging"),
    },
}
MODULES = {name: module for topic in TOPICS.values() for name, module in topic.items()}


def load(name: str) -> Command:
    module = importlib.import_module(f"{__name__}.{MODULES[name]}")
    return next(each for each in vars(module).values() if isinstance(each, Command) and each.name == name)
