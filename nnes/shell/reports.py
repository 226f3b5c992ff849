"""What an expert is made of, as data for --json and as a short report."""

from collections.abc import Mapping
from typing import Any

from nnes.errors import listing
from nnes.expert import Expert
from nnes.shell.formats import count
from nnes.shell.scores import show_scores
from nnes.shell.screen import Screen


def per_target(by_name: Mapping[str, Any]) -> Any:
    """One target's field as it is; several keyed by target."""
    return dict(by_name) if len(by_name) != 1 else next(iter(by_name.values()))


def summary(expert: Expert) -> dict[str, Any]:
    record, network, names = expert.record, expert.network, [target.name for target in expert.targets]
    return {
        "expert": expert.name,
        "version": expert.version,
        "task": per_target({target.name: target.task for target in expert.targets}),
        "target": names if len(names) > 1 else names[0],
        "rows": record.rows,
        "attributes": {attribute.name: attribute.kind for attribute in expert.attributes},
        "unused": unused(expert),
        "ignored": record.ignored,
        "classes": expert.classes,
        "network": {"shape": str(network.shape), "members": len(network.weights), "weights": network.weights.size},
        "held_out": per_target(record.held_out),
        "settings": record.settings,
        "work": record.work,
        "notes": record.notes,
    }


def unused(expert: Expert) -> list[str]:
    return [attribute.name for attribute, used in zip(expert.attributes, expert.encoding.used, strict=True) if not used]


def show_summary(screen: Screen, expert: Expert) -> None:
    targets = [
        f"{each.name}, {'a value' if each.is_number else 'one of ' + listing(each.labels, most=8)}"
        for each in expert.targets
    ]
    numbers, categories = (
        [each.name for each in expert.attributes if each.is_number == kind] for kind in (True, False)
    )
    rows = {
        "Target": "; ".join(targets),
        "Numbers": listing(numbers, most=12),
        "Categories": listing(categories, most=12),
        "Set aside": listing(f"{name} ({reason})" for name, reason in expert.record.ignored.items()),
        "Not needed": listing(unused(expert), most=12),
        "Network": describe_network(expert),
    }
    screen.table(None, [((heading, "bold"), text) for heading, text in rows.items() if text])
    show_scores(screen, expert.record.held_out)


def describe_network(expert: Expert) -> str:
    shape, weights = expert.network.shape, expert.network.weights
    committee = f", a committee of {len(weights)}" * (len(weights) > 1)
    return f"{shape}{' with a linear shortcut' * shape.shortcut}{committee}, {count(weights.size, 'weight')}"
