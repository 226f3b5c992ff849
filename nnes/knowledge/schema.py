"""The tables. Each row of an expert's knowledge is keyed by the expert's name, its version and a position.

They are the same in formats 1 and 2, and a field that has no column here is kept in `records` (see `rows.py`). So a
server's grants and users' own views outlast the migration, and a writer needs no right to alter tables.
"""

from typing import Any

import sqlalchemy as sql
from sqlalchemy import Column, Connection, ForeignKeyConstraint, Integer, MetaData, Table, Text

from nnes.exchange.form import FORMAT


class ServerText(sql.TypeDecorator[str]):
    """PostgreSQL's text cannot hold NUL, so it is escaped with U+FDD0, which Unicode keeps for programs' own use."""

    impl, cache_ok = Text, True

    def process_bind_param(self, value: str | None, dialect: sql.Dialect) -> str | None:
        return value and value.replace("\ufdd0", "\ufdd01").replace("\0", "\ufdd00")

    def process_result_value(self, value: str | None, dialect: sql.Dialect) -> str | None:
        return value and value.replace("\ufdd00", "\0").replace("\ufdd01", "\ufdd0")


TEXT = Text().with_variant(ServerText(), "postgresql")
SQL_TYPES: dict[type, Any] = {
    str: TEXT,
    int: sql.BigInteger,
    float: sql.Double,
    bool: sql.Boolean,
    bytes: sql.LargeBinary,
}
JSON = object  # any other type is kept as JSON text

metadata = MetaData()


def _columns(**kinds: Any) -> list[Column[Any]]:
    return [
        Column(name, SQL_TYPES.get(kind, TEXT), nullable=False, info={"json": kind not in SQL_TYPES})
        for name, kind in kinds.items()
    ]


def _within(parent: Table, *keys: str) -> list[Any]:
    """A primary key that extends the parent's. Renaming or removing the parent carries over."""
    inherited = [Column(column.name, column.type, primary_key=True) for column in parent.primary_key]
    link = ForeignKeyConstraint(inherited, list(parent.primary_key), onupdate="CASCADE", ondelete="CASCADE")
    return [*inherited, *(Column(key, Integer, primary_key=True) for key in keys), link]


def _part(name: str, /, **kinds: Any) -> Table:
    return Table(name, metadata, *_within(versions, "position"), *_columns(**kinds))


stamp = Table("nnes", metadata, *_columns(format=int))
experts = Table("experts", metadata, Column("expert", Text, primary_key=True), *_columns(current=int, latest=int))
_HEADING = _columns(created=str, about=str, checksum=str, cases_checksum=str)
versions = Table("versions", metadata, *_within(experts, "version"), *_HEADING)

_COLUMN = {"name": str, "low": float, "high": float, "decimal": str}
_SHAPE = {"inputs": int, "hidden": JSON, "outputs": int, "activation": str, "output_activation": str, "shortcut": bool}
PARTS = {
    table.name: table
    for table in (
        _part("attributes", **_COLUMN, blank=bool, typical=float, ordered=bool),
        _part("categories", attribute=str, label=str),
        _part("targets", **_COLUMN, centre=float, scale=float, margin=float, sharpness=float, stakes=JSON),
        _part("classes", target=str, label=str),
        _part("wording", name=str, question=str, unit=str, cost=float, meanings=JSON, advice=JSON),
        _part("ramps", attribute=int, origin=float, gain=float, low=float, high=float),
        _part("flags", attribute=int, code=float),
        _part("networks", **_SHAPE, members=int, dtype=str),
        _part("neurons", member=int, layer=int, neuron=int, weights=JSON),
        _part("settings", name=str, value=JSON),
        _part("scores", target=str, measure=str, value=JSON),
        _part("curves", name=str, dtype=str, points=JSON),
        _part("records", name=str, value=JSON),
        _part("arrays", part=str, name=str, dtype=str, shape=JSON, bytes=bytes),
    )
}

cases = Table("cases", metadata, *_within(experts, "first"), *_columns(lines=str))
case_sets = Table("case_sets", metadata, *_within(versions), *_columns(heading=JSON, runs=JSON))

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


def migrate(connection: Connection) -> None:
    """Rows of format 1 are valid as they are. The new number keeps an older nnes from misreading later ones."""
    connection.execute(stamp.update().where(stamp.c.format < FORMAT).values(format=FORMAT))
