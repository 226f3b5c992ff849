"""An expert in full, as data for --json and on the screen."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nnes.errors import listing
from nnes.exchange.plain import numbers
from nnes.exchange.plain import plain as as_data
from nnes.expert import Expert
from nnes.model.columns import Column, Target, plain
from nnes.shell.formats import percent
from nnes.shell.reports import describe_network, summary
from nnes.shell.scores import show_scores
from nnes.shell.screen import Screen


def portrait(expert: Expert) -> dict[str, Any]:
    columns = (*expert.attributes, *expert.targets)
    return summary(expert) | {
        "about": expert.about,
        "origin": expert.record.origin,
        "has_cases": expert.cases is not None,
        "importance": expert.importance(),
        "values": {each.name: each.labels for each in expert.attributes if each.labels},
        "ranges": {each.name: [each.low, each.high] for each in columns if each.is_number},
        "blank": [each.name for each in expert.attributes if each.blank],
        "wording": as_data(expert.wording),
    }


def show_portrait(screen: Screen, expert: Expert) -> None:
    importance = expert.importance()
    if expert.about:
        screen.say(expert.about)
    ranked = sorted(expert.attributes, key=lambda each: -importance[each.name])
    rows = [
        (each.name, percent(importance[each.name]), _values(expert, each), expert.words(each.name).question)
        for each in ranked
    ]
    _table(screen, ["attribute", "importance", "values", "question"], rows, align="lr")
    for target in expert.targets:
        _show_target(screen, expert, target)
    screen.say()
    screen.table(None, [((heading, "bold"), text) for heading, text in _making(expert).items() if text])
    show_scores(screen, expert.record.held_out)


def _table(screen: Screen, header: Sequence[str], rows: Sequence[Sequence[str]], align: str = "") -> None:
    """A table without the columns in which there is nothing to say."""
    kept = [index for index in range(len(header)) if any(row[index] for row in rows)]
    screen.say()
    aligned = "".join(align.ljust(len(header))[index] for index in kept)
    screen.table([header[index] for index in kept], [[row[index] for index in kept] for row in rows], aligned)


def _values(expert: Expert, column: Column) -> str:
    if column.labels:
        return listing(column.labels)
    span = f"{plain(column.low)} to {plain(column.high)} {expert.words(column.name).unit}".strip()
    return span + ", or (blank)" * getattr(column, "blank", False)


def _show_target(screen: Screen, expert: Expert, target: Target) -> None:
    if target.is_number:
        return _table(screen, ["target", "values"], [(target.name, _values(expert, target))])
    words, scores = expert.words(target.name), expert.record.held_out.get(target.name, {}).get("classes", {})
    rows = [
        (label, percent(scores.get(label, {}).get("recall")), words.meanings.get(label, "")) for label in target.labels
    ]
    return _table(screen, [target.name, "recall", "meaning"], rows, align="lr")


def _making(expert: Expert) -> dict[str, str]:
    record = expert.record
    return {
        "Set aside": listing(f"{name} ({reason})" for name, reason in record.ignored.items()),
        "Network": describe_network(expert),
        "Settings": ", ".join(f"{key}={value}" for key, value in record.given.items()) or "the defaults",
        "Cases": "kept in the knowledge base" if expert.cases else "not here, so it cannot be taught",
    }


def neurons(expert: Expert) -> dict[str, Any]:
    """What feeds the network, and its weights by member, layer and neuron. A neuron's threshold comes last."""
    network = expert.network
    weights = [
        [[numbers(neuron) for neuron in layer[member]] for layer in network.layers]
        for member in range(len(network.weights))
    ]
    hidden = [f"hidden layer {number}" for number in range(1, len(network.shape.hidden) + 1)]
    layers = [*hidden, "output layer", *["shortcut"] * network.shape.shortcut]
    return {"inputs": list(_inputs(expert)), "layers": layers, "weights": weights}


def _inputs(expert: Expert) -> Iterator[str]:
    attributes, encoding = expert.attributes, expert.encoding
    for ramp in encoding.ramps:
        yield f"({attributes[ramp.attribute].name} - {plain(ramp.origin)}) * {plain(ramp.gain)}"
    for flag in encoding.flags:
        yield f"{attributes[flag.attribute].name}={attributes[flag.attribute].spell(flag.code)}"


def show_neurons(screen: Screen, data: Mapping[str, Any]) -> None:
    _table(screen, ["input", "reads"], [(str(index), text) for index, text in enumerate(data["inputs"])], align="r")
    for member, layers in enumerate(data["weights"]):
        for name, layer in zip(data["layers"], layers, strict=True):
            screen.say()
            screen.say((f"Member {member}, {name}: each neuron's weights, then its threshold", "bold"))
            for index, weights in enumerate(layer):
                screen.say(f"{index:4}: " + " ".join(f"{weight:9.5f}" for weight in weights))
