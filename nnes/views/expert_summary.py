"""An expert: in brief once it is learned, and in full for `show`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from nnes.errors import listing
from nnes.expert import Expert
from nnes.explaining.evolved import evolved_conditions
from nnes.model.columns import Column, plain
from nnes.model.conjunctions import as_text
from nnes.model.kinds.compound import Compound
from nnes.model.targets import Target
from nnes.operations.browsing import ExpertSummary
from nnes.views.blocks import Blocks, Gap, Heading, Note, Table, Text
from nnes.views.evolved import evolved_view
from nnes.views.forecasts import series_data, series_properties
from nnes.views.formats import count, identity, local_time, per_target, percent, set_aside, title
from nnes.views.scores import classes_table, scores_view
from nnes.views.validation import validation_view
from nnes.views.written import written_view

KINDS = {"number": "Numbers", "category": "Categories", "text": "Text", "list": "Lists", "date": "Dates"}


def learned_data(expert: Expert) -> dict[str, Any]:
    record, network, names = expert.record, expert.network, [target.name for target in expert.targets]
    size = {"shape": str(network.shape), "members": 1, "weights": network.weights.size}
    return identity(expert) | {
        "task": per_target({target.name: target.task for target in expert.targets}),
        "target": names if len(names) > 1 else names[0],
        "rows": record.rows,
        "attributes": {attribute.name: attribute.kind for attribute in expert.attributes},
        "unused": _unused(expert),
        "ignored": record.ignored,
        "classes": expert.classes,
        "network": size if expert.has_network else None,
        "rules": [rule.as_dict() for rule in expert.rulebook.rules] if expert.written else [],
        "formulas": {name: formula.text for name, formula in expert.written.formulas.items()},
        "conditions": [each.as_dict() for each in evolved_conditions(expert)],
        "validation": record.validation,
        "held_out": per_target(record.held_out),
        "settings": record.settings,
        "work": record.work,
        "notes": record.notes,
        **series_data(expert),
    }


def learned_view(expert: Expert) -> Blocks:
    record = expert.record
    took = f" in {record.work['seconds']:.1f} s" if expert.has_network else ""
    yield Text("Learned ", (title(expert), "result"), f" from {_source(expert)}{took}.")
    targets = [
        f"{each.name}, {'a value' if each.is_number else 'one of ' + listing(each.labels, most=8)}"
        for each in expert.targets
    ]
    yield _properties(
        ("Target", "; ".join(targets)),
        *series_properties(expert),
        *(
            (heading, listing((each.name for each in expert.attributes if each.kind == kind), most=12))
            for kind, heading in KINDS.items()
        ),
        ("Set aside", set_aside(record.ignored)),
        ("Not needed", listing(_unused(expert), most=12)),
        ("Formulas", listing(expert.written.formulas, most=12)),
        ("Rules", f"{len(expert.written.rules):,} written" if expert.written.rules else ""),
        ("Network", _network(expert)),
    )
    for target in (each for each in expert.targets if each.name in record.held_out):
        yield from scores_view({target.name: record.held_out[target.name]})
        if target.class_weights:  # they trade precision for recall, so show the trade
            yield from (Gap(), classes_table(record.held_out[target.name]))
    yield from (*evolved_view(expert), *validation_view(expert))
    yield from map(Note, record.notes)


def summary_data(summary: ExpertSummary, weights: bool = False) -> dict[str, Any]:
    expert = summary.expert
    data = learned_data(expert) | {
        "about": expert.about,
        "origin": expert.record.origin,
        "has_cases": expert.cases is not None,
        "importance": summary.importance,
        "values": {each.name: each.labels for each in expert.attributes if each.labels},
        "ranges": {
            each.name: [each.low, each.high] for each in (*expert.attributes, *expert.targets) if each.is_number
        },
        "blank": [each.name for each in expert.attributes if each.blank],
        "wording": {name: asdict(words) for name, words in expert.wording.items()},
        "created": summary.created,
        "current": summary.current,
    }
    if weights:
        layers = _layers(expert)
        data |= {"inputs": list(_inputs(expert)), "layers": list(layers), "weights": [list(layers.values())]}
    return data


def summary_view(summary: ExpertSummary, weights: bool = False) -> Blocks:
    expert, record = summary.expert, summary.expert.record
    yield Text((title(expert), "result"), f", stored {local_time(summary.created)}, learned from {_source(expert)}.")
    if expert.about:
        yield Text(expert.about)
    rows = [
        (
            name,
            percent(share) * expert.has_network,
            _values(expert, expert.attribute(name)),
            expert.words(name).question,
        )
        for name, share in summary.importance.items()
    ]
    yield from (Gap(), _without_empty_columns(["attribute", "importance", "values", "question"], rows, "lrll"))
    for target in expert.targets:
        yield from (Gap(), _target(expert, target))
    yield Gap()
    yield _properties(
        *series_properties(expert),
        ("Set aside", set_aside(record.ignored)),
        ("Network", _network(expert)),
        ("Settings", ", ".join(f"{key}={value}" for key, value in record.given.items()) or "the defaults"),
        (
            "Cases",
            "kept in the knowledge base" if expert.cases else "not here, so it cannot be taught" * expert.has_network,
        ),
    )
    yield from (
        *scores_view(record.held_out),
        *written_view(expert),
        *evolved_view(expert),
        *validation_view(expert),
    )
    if weights:
        yield from _weights_view(expert)
    yield from map(Note, record.notes)


def _source(expert: Expert) -> str:
    if not expert.has_network:
        return count(len(expert.written.rules), "written rule")
    return f"{count(expert.record.rows, 'case')} of {expert.record.origin}"


def _unused(expert: Expert) -> list[str]:
    return [each.name for each in expert.attributes if not expert.needed[expert.layout.rows(each)].any()]


def _network(expert: Expert) -> str:
    if not expert.has_network:
        return "none yet: it grows from the cases that are taught"
    shape = expert.network.shape
    return f"{shape}{' with a linear shortcut' * shape.shortcut}, {count(shape.size, 'weight')}"


def _properties(*rows: tuple[str, str]) -> Table:
    return Table(None, [[(name, "strong"), text] for name, text in rows if text])


def _without_empty_columns(header: Sequence[str], rows: Sequence[Sequence[str]], align: str) -> Table:
    kept = [index for index in range(len(header)) if any(row[index] for row in rows)]
    titles, sides, *cells = ([line[index] for index in kept] for line in (header, align, *rows))
    return Table(titles, cells, "".join(sides))


def _values(expert: Expert, column: Column) -> str:
    if isinstance(column, Compound):
        return column.summary
    if column.labels:
        return listing(column.labels)
    if column.low == column.high == 0:  # a declared fact has no learned range
        return f"a number, in {unit}" if (unit := expert.words(column.name).unit) else "a number"
    span = f"{plain(column.low)} to {plain(column.high)} {expert.words(column.name).unit}".strip()
    return span + ", or (blank)" * getattr(column, "blank", False)


def _target(expert: Expert, target: Target) -> Table:
    if target.is_number:
        return Table(["target", "values"], [(target.name, _values(expert, target))])
    meanings, scores = (
        expert.words(target.name).meanings,
        expert.record.held_out.get(target.name, {}).get("classes", {}),
    )
    rows = [
        (
            label,
            *(percent(scores.get(label, {}).get(key)) * bool(scores) for key in ("precision", "recall")),
            meanings.get(label, ""),
        )
        for label in target.labels
    ]
    return _without_empty_columns([target.name, "precision", "recall", "meaning"], rows, "lrrl")


def _inputs(expert: Expert) -> Iterator[str]:
    attributes, encoding = expert.features, expert.encoding
    for ramp in encoding.ramps:
        yield f"({attributes[ramp.attribute].name} - {plain(ramp.origin)}) * {plain(ramp.gain)}"
    for flag in encoding.flags:
        yield f"{attributes[flag.attribute].name}={attributes[flag.attribute].spell(flag.code)}"
    yield from map(as_text, encoding.conjunctions)


def _layers(expert: Expert) -> dict[str, list[list[float]]]:
    """Each layer's weights by neuron, with its threshold last, and with the digits that bring them back exactly."""
    network, digits = expert.network, 9 if expert.network.weights.dtype == "float32" else 17
    hidden = [f"hidden layer {number}" for number in range(1, len(network.shape.hidden) + 1)]
    return {
        name: [[float(f"{weight:.{digits}g}") for weight in neuron] for neuron in layer[0].tolist()]
        for name, layer in zip([*hidden, "output layer", "shortcut"], network.layers, strict=False)
    }


def _weights_view(expert: Expert) -> Blocks:
    inputs = [(str(index), text) for index, text in enumerate(_inputs(expert))]
    yield from (Gap(), _without_empty_columns(["input", "reads"], inputs, "rl"))
    for name, layer in _layers(expert).items():
        yield Heading(f"{name.capitalize()}: each neuron's weights, then its threshold")
        for index, weights in enumerate(layer):
            yield Text(f"{index:4}: " + " ".join(f"{weight:9.5f}" for weight in weights))
