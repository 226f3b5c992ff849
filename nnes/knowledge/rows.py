"""An expert's plain data as rows of the schema's tables, and back."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Column, Connection, Table, select

from nnes.arrays import Array
from nnes.exchange.plain import DTYPES, numbers, require, typed
from nnes.knowledge.schema import PARTS
from nnes.model.network import Shape

Row = dict[str, Any]
Cells = dict[str, list[tuple[Any, ...]]]  # by table, just as the database holds them, without their keys

ARRAY_PARTS = ("background", "probes")


def to_cells(data: Mapping[str, Any]) -> Cells:
    return {
        name: [tuple(_cell(column, row[column.name]) for column in columns) for row in rows]
        for name, rows in _rows(data).items()
        for columns in [_content(PARTS[name])]
    }


def from_cells(cells: Cells, about: str) -> dict[str, Any]:
    rows = {name: _decoded(PARTS[name], cells[name]) for name in PARTS}
    (network,) = rows["networks"]
    members, dtype = network.pop("members"), network.pop("dtype")
    weights = list(chain.from_iterable(neuron["weights"] for neuron in rows["neurons"]))
    return {
        "about": about,
        "attributes": _with_labels(rows["attributes"], rows["categories"], "attribute"),
        "targets": _with_labels(rows["targets"], rows["classes"], "target"),
        "wording": {row.pop("name"): row for row in rows["wording"]},
        "record": _record(rows),
        "ramps": rows["ramps"],
        "flags": rows["flags"],
        "network": network,
        "weights": {"dtype": dtype, "shape": [members, len(weights) // max(members, 1)], "values": weights},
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
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return value + 0.0 if isinstance(value, float) else value  # SQLite would drop the sign of -0.0 after the checksum


def _decoded(table: Table, cells: Iterable[tuple[Any, ...]]) -> list[Row]:
    columns = [(column.name, column.info["json"]) for column in _content(table)]
    return [
        {name: json.loads(cell) if is_json else cell for (name, is_json), cell in zip(columns, row, strict=True)}
        for row in cells
    ]


def _rows(data: Mapping[str, Any]) -> dict[str, Iterable[Row]]:
    record, weights = dict(data["record"]), data["weights"]
    settings, scores, curves = (record.pop(key) for key in ("settings", "held_out", "curves"))
    return {
        "attributes": data["attributes"],
        "categories": _labels(data["attributes"], "attribute"),
        "targets": data["targets"],
        "classes": _labels(data["targets"], "target"),
        "wording": [{"name": name, **words} for name, words in data["wording"].items()],
        "ramps": data["ramps"],
        "flags": data["flags"],
        "networks": [{**data["network"], "members": len(weights), "dtype": weights.dtype.name}],
        "neurons": _neurons(typed(Shape, data["network"]), weights),
        "settings": [{"name": name, "value": value} for name, value in settings.items()],
        "scores": [{"target": on, "measure": key, "value": scores[on][key]} for on in scores for key in scores[on]],
        "curves": [{"name": name, "dtype": each.dtype.name, "points": numbers(each)} for name, each in curves.items()],
        "records": [{"name": name, "value": value} for name, value in record.items()],
        "arrays": [_array_row(part, name, array) for part in ARRAY_PARTS for name, array in data[part].items()],
    }


def _record(rows: Mapping[str, list[Row]]) -> dict[str, Any]:
    scores: dict[str, Row] = defaultdict(dict)
    for row in rows["scores"]:
        scores[row["target"]][row["measure"]] = row["value"]
    return {row["name"]: row["value"] for row in rows["records"]} | {
        "settings": {row["name"]: row["value"] for row in rows["settings"]},
        "held_out": scores,
        "curves": {row["name"]: np.array(row["points"], _dtype(row)) for row in rows["curves"]},
    }


def _labels(columns: Iterable[Row], owner: str) -> list[Row]:
    return [{owner: column["name"], "label": label} for column in columns for label in column["labels"]]


def _with_labels(columns: Iterable[Row], labels: Iterable[Row], owner: str) -> list[Row]:
    by_column = defaultdict(list)
    for row in labels:
        by_column[row[owner]].append(row["label"])
    return [column | {"labels": by_column[column["name"]]} for column in columns]


def _neurons(shape: Shape, weights: Array) -> Iterator[Row]:
    """In genome order, so that their weights join up again."""
    layers = shape.split(np.ascontiguousarray(weights))
    for member in range(len(weights)):
        for layer, neurons in enumerate(layers):
            for neuron, own in enumerate(neurons[member]):
                yield {"member": member, "layer": layer, "neuron": neuron, "weights": numbers(own)}


def _array_row(part: str, name: str, array: Array) -> Row:
    little = array.astype(array.dtype.newbyteorder("<"))
    return {"part": part, "name": name, "dtype": array.dtype.name, "shape": array.shape, "bytes": little.tobytes()}


def _array(row: Row) -> Array:
    dtype = _dtype(row)
    return np.frombuffer(row["bytes"], dtype.newbyteorder("<")).astype(dtype).reshape(row["shape"])


def _dtype(row: Row) -> np.dtype[Any]:
    require(row["dtype"] in DTYPES, f"{row['name']} has an unknown dtype")
    return np.dtype(row["dtype"])
