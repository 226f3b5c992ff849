"""An expert's plain data as rows of the schema's tables, and back.

A field with no column is kept in `records`: `attributes.unit` holds the `unit` of each attribute by position, and
`expert.rules` holds a whole part that has no table.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Column, Connection, Table, select

from nnes.arrays import Array
from nnes.exchange.plain import numbers, spelt, typed
from nnes.knowledge.schema import PARTS
from nnes.model.network import Shape

Row = dict[str, Any]
Cells = dict[str, list[tuple[Any, ...]]]  # by table, just as the database holds them, without their keys

ARRAY_PARTS = ("background", "probes")


def to_cells(data: Mapping[str, Any]) -> Cells:
    rows = _rows(dict(data))
    rows["records"] += _without_columns(rows)
    return {
        name: [tuple(_cell(column, row[column.name]) for column in columns) for row in rows[name]]
        for name, table in PARTS.items()
        for columns in [_content(table)]
    }


def from_cells(cells: Cells, about: str) -> dict[str, Any]:
    rows = {name: _decoded(PARTS[name], cells[name]) for name in PARTS}
    record, parts = _record(rows), {}
    for name in [name for name in record if "." in name]:
        (table, field), value = name.split(".", 1), record.pop(name)
        if table == "expert":
            parts[field] = value
        else:
            for position, own in value.items():
                rows[table][int(position)][field] = own
    (network,) = rows["networks"]
    del network["members"]
    weights = list(chain.from_iterable(neuron["weights"] for neuron in rows["neurons"]))
    return parts | {
        "about": about,
        "attributes": _with_labels(rows["attributes"], rows["categories"], "attribute"),
        "targets": _with_labels(rows["targets"], rows["classes"], "target"),
        "wording": {row.pop("name"): row for row in rows["wording"]},
        "record": record,
        "ramps": rows["ramps"],
        "flags": rows["flags"],
        "weights": {"dtype": network.pop("dtype"), "shape": [len(weights)], "values": weights},
        "network": network,
        **{part: {row["name"]: _array(row) for row in rows["arrays"] if row["part"] == part} for part in ARRAY_PARTS},
    }


def checksum(cells: Cells, *more: str) -> str:
    digest = hashlib.sha256(json.dumps(more).encode())
    for name in PARTS:
        digest.update(json.dumps(cells[name], default=lambda blob: hashlib.sha256(blob).hexdigest()).encode())
    return digest.hexdigest()


def insert_cells(connection: Connection, name: str, version: int, cells: Cells) -> None:
    for table in PARTS.values():
        keys = table.columns.keys()
        rows = [dict(zip(keys, (name, version, at, *row), strict=True)) for at, row in enumerate(cells[table.name])]
        if rows:
            connection.execute(table.insert(), rows)


def select_cells(connection: Connection, name: str, version: int) -> Cells:
    def rows(table: Table) -> Iterable[Any]:
        query = select(*_content(table)).filter_by(expert=name, version=version).order_by(table.c.position)
        return connection.execute(query).all()

    return {table.name: list(map(tuple, rows(table))) for table in PARTS.values()}


def _content(table: Table) -> list[Column[Any]]:
    return [column for column in table.columns if not column.primary_key]


def _cell(column: Column[Any], value: Any) -> Any:
    if column.info["json"]:
        return json.dumps(value, default=spelt, ensure_ascii=False, separators=(",", ":"))
    return value + 0.0 if isinstance(value, float) else value  # SQLite would drop the sign of -0.0 after the checksum


def _decoded(table: Table, cells: Iterable[tuple[Any, ...]]) -> list[Row]:
    columns = [(str(column.name), column.info["json"]) for column in _content(table)]
    return [
        {name: json.loads(cell) if is_json else cell for (name, is_json), cell in zip(columns, row, strict=True)}
        for row in cells
    ]


def _rows(data: dict[str, Any]) -> dict[str, list[Row]]:
    """Each part is taken out of `data` as it is placed, and those that remain go to `records`."""
    del data["about"]  # which is in the version's own row
    record, weights, network = dict(data.pop("record")), data.pop("weights"), data.pop("network")
    settings, scores, curves = (record.pop(key) for key in ("settings", "held_out", "curves"))
    attributes, targets = ([dict(each) for each in data.pop(key)] for key in ("attributes", "targets"))
    rows = {
        "attributes": attributes,
        "categories": _pop_labels(attributes, "attribute"),
        "targets": targets,
        "classes": _pop_labels(targets, "target"),
        "wording": [{"name": name, **words} for name, words in data.pop("wording").items()],
        "ramps": data.pop("ramps"),
        "flags": data.pop("flags"),
        "networks": [{**network, "members": 1, "dtype": weights.dtype.name}],  # users' queries may name `members`
        "neurons": _neurons(typed(Shape, network), weights),
        "settings": [{"name": name, "value": value} for name, value in settings.items()],
        "scores": [{"target": on, "measure": key, "value": scores[on][key]} for on in scores for key in scores[on]],
        "curves": [{"name": name, "dtype": each.dtype.name, "points": numbers(each)} for name, each in curves.items()],
        "arrays": [_array_row(part, name, array) for part in ARRAY_PARTS for name, array in data.pop(part).items()],
    }
    record |= {f"expert.{name}": part for name, part in data.items()}
    return rows | {"records": [{"name": name, "value": value} for name, value in record.items()]}


def _without_columns(rows: Mapping[str, list[Row]]) -> list[Row]:
    """The fields that their tables have no column for, as rows of `records`."""
    found: dict[str, dict[int, Any]] = defaultdict(dict)
    for name, table in PARTS.items():
        columns = {column.name for column in _content(table)}
        for position, row in enumerate(rows[name]):
            for field in sorted(row.keys() - columns):
                found[f"{name}.{field}"][position] = row[field]
    return [{"name": name, "value": value} for name, value in found.items()]


def _record(rows: Mapping[str, list[Row]]) -> dict[str, Any]:
    scores: dict[str, Row] = defaultdict(dict)
    for row in rows["scores"]:
        scores[row["target"]][row["measure"]] = row["value"]
    return {row["name"]: row["value"] for row in rows["records"]} | {
        "settings": {row["name"]: row["value"] for row in rows["settings"]},
        "held_out": dict(scores),
        "curves": {row["name"]: np.array(row["points"], row["dtype"]) for row in rows["curves"]},
    }


def _pop_labels(columns: Iterable[Row], owner: str) -> list[Row]:
    return [{owner: column["name"], "label": label} for column in columns for label in column.pop("labels")]


def _with_labels(columns: Iterable[Row], labels: Iterable[Row], owner: str) -> list[Row]:
    by_column = defaultdict(list)
    for row in labels:
        by_column[row[owner]].append(row["label"])
    return [column | {"labels": by_column[column["name"]]} for column in columns]


def _neurons(shape: Shape, weights: Array) -> list[Row]:
    """In the order of the weights, so that they join up again."""
    return [
        {"member": 0, "layer": layer, "neuron": neuron, "weights": numbers(own)}
        for layer, (neurons,) in enumerate(shape.split(weights[None]))
        for neuron, own in enumerate(neurons)
    ]


def _array_row(part: str, name: str, array: Array) -> Row:
    little = array.astype(array.dtype.newbyteorder("<"))
    return {"part": part, "name": name, "dtype": array.dtype.name, "shape": array.shape, "bytes": little.tobytes()}


def _array(row: Row) -> Array:
    dtype = np.dtype(row["dtype"])
    return np.frombuffer(row["bytes"], dtype.newbyteorder("<")).astype(dtype).reshape(row["shape"])
