"""Settings as a page names them: by the labels of its controls, since its readers have no flags."""

from typing import Any

from nnes.messages import respelt

LABELS = {
    "append": "Every row is a new case",
    "class_weight": "Cost of missing each class",
    "decimal": "Decimal mark",
    "effort": "Effort",
    "encoding": "Encoding",
    "group": "Keep together by",
    "header": "Header row",
    "horizon": "Steps ahead",
    "key": "Match cases by",
    "known": "Known in advance",
    "missing_ok": "Count missing columns as unknown",
    "output": "Download as a workbook",
    "most": "Disagreements to list",
    "order_by": "Order in time by",
    "probabilities": "Add each class's probability",
    "recall": "Class to find",
    "separator": "Column separator",
    "sheet": "Sheet",
    "split": "Cases to test on",
    "target": "What to answer",
    "task": "Kind of answer",
    "types": "Read as",
    "with_cases": "Include the cases",
}
ANY_COLUMN = "COL"  # how a message writes a column that the user is to choose


def for_page(text: str) -> str:
    """A message or note, with its settings respelt."""
    return respelt(text, _as_control)


def _as_control(name: str, value: Any) -> str:
    if name == "ignore":
        return "the “Use” box unticked" + ("" if value is None else f" for {value}")
    label = LABELS.get(name) or name.replace("_", " ").capitalize()
    if value is None or value is True or value == ANY_COLUMN:
        return f"“{label}”"
    if name == "recall" and isinstance(value, str):  # it has a colon of its own
        return f"“{label}” set to {value} (the class, then the share of it to find)"
    if isinstance(value, dict):
        return ", ".join(f"“{label}: {each}” for {column}" for column, each in value.items())
    return f"“{label}: {value}”"
