"""The tables. Each row of an expert's knowledge is keyed by the expert's name, its version and a position."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from nnes.exchange.plain import fields_of
from nnes.model.columns import Attribute, Target
from nnes.model.inputs import Flag, Ramp
from nnes.model.network import Shape
from nnes.model.wording import Wording

FORMAT = 1
SQL_TYPES = {str: Text, int: BigInteger, float: Double, bool: Boolean, bytes: LargeBinary}
JSON = object  # any other type is kept as JSON text

metadata = MetaData()


def _columns(kinds: dict[str, Any]) -> list[Column[Any]]:
    return [
        Column(name, SQL_TYPES.get(kind, Text), nullable=False, info={"json": kind not in SQL_TYPES})
        for name, kind in kinds.items()
    ]


def _within(parent: Table, *keys: str) -> list[Any]:
    """A primary key that extends the parent's. Renaming or removing the parent carries over."""
    inherited = [Column(column.name, column.type, primary_key=True) for column in parent.primary_key]
    link = ForeignKeyConstraint(inherited, list(parent.primary_key), onupdate="CASCADE", ondelete="CASCADE")
    return [*inherited, *(Column(key, Integer, primary_key=True) for key in keys), link]


def _part(name: str, /, **kinds: Any) -> Table:
    return Table(name, metadata, *_within(versions, "position"), *_columns(kinds))


def _without_labels(column: type) -> dict[str, Any]:
    return {name: kind for name, kind in fields_of(column).items() if name != "labels"}


stamp = Table("nnes", metadata, *_columns({"format": int}))
experts = Table(
    "experts", metadata, Column("expert", Text, primary_key=True), *_columns({"current": int, "latest": int})
)
versions = Table(
    "versions",
    metadata,
    *_within(experts, "version"),
    *_columns({"created": str, "about": str, "checksum": str, "cases_checksum": str}),
)

PARTS = {
    table.name: table
    for table in (
        _part("attributes", **_without_labels(Attribute)),
        _part("categories", attribute=str, label=str),
        _part("targets", **_without_labels(Target)),
        _part("classes", target=str, label=str),
        _part("wording", name=str, **fields_of(Wording)),
        _part("ramps", **fields_of(Ramp)),
        _part("flags", **fields_of(Flag)),
        _part("networks", **fields_of(Shape), members=int, dtype=str),
        _part("neurons", member=int, layer=int, neuron=int, weights=JSON),
        _part("settings", name=str, value=JSON),
        _part("scores", target=str, measure=str, value=JSON),
        _part("curves", name=str, dtype=str, points=JSON),
        _part("records", name=str, value=JSON),
        _part("arrays", part=str, name=str, dtype=str, shape=JSON, bytes=bytes),
    )
}

cases = Table("cases", metadata, *_within(experts, "first"), *_columns({"lines": str}))
case_sets = Table(
    "case_sets",
    metadata,
    *_within(versions),
    *_columns({"heading": JSON, "runs": JSON}),
)

# A row for each weight would slow every answer, so neurons are stored and this view spreads them out.
_WEIGHTS = "CREATE VIEW weights AS SELECT expert, version, member, layer, neuron, "
WEIGHTS_VIEW = {
    "sqlite": _WEIGHTS + "w.key AS source, w.value AS weight FROM neurons, json_each(neurons.weights) AS w",
    "postgresql": _WEIGHTS + "w.n - 1 AS source, w.value::float8 AS weight "
    "FROM neurons, json_array_elements_text(neurons.weights::json) WITH ORDINALITY AS w(value, n)",
}


def create(connection: Connection) -> None:
    metadata.create_all(connection, checkfirst=False)
    connection.exec_driver_sql(WEIGHTS_VIEW[connection.dialect.name])
    connection.execute(stamp.insert(), {"format": FORMAT})
