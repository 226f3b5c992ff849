"""What is stored, in brief. No weights are read, so a thousand experts are listed at once."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, select

from nnes.knowledge.schema import PARTS, experts, versions

HEADLINES = ("task", "accuracy", "rmse")


@dataclass(frozen=True)
class Listing:
    expert: str
    version: int
    current: bool
    created: str  # ISO 8601, in UTC
    about: str
    rows: int
    origin: str
    has_cases: bool
    held_out: dict[str, dict[str, Any]]  # the task and the headline score, by target


def listings(connection: Connection, name: str | None = None) -> list[Listing]:
    """Every version of one expert, or the current version of each."""

    def rows(table: Table, *conditions: ColumnElement[bool]) -> list[Any]:
        wanted = table.c.expert == name if name else table.c.version == experts.c.current
        query = select(table, experts.c.current).join(experts, experts.c.expert == table.c.expert)
        return list(connection.execute(query.where(wanted, *conditions).order_by(*table.primary_key)))

    records: dict[Any, dict[str, Any]] = defaultdict(dict)
    scores: dict[Any, dict[str, Any]] = defaultdict(lambda: defaultdict(dict))
    for row in rows(PARTS["records"], PARTS["records"].c.name.in_(["rows", "origin"])):
        records[row.expert, row.version][row.name] = json.loads(row.value)
    for row in rows(PARTS["scores"], PARTS["scores"].c.measure.in_(HEADLINES)):
        scores[row.expert, row.version][row.target][row.measure] = json.loads(row.value)
    return [
        Listing(
            *key,
            current=row.version == row.current,
            created=row.created,
            about=row.about,
            rows=records[key].get("rows", 0),
            origin=records[key].get("origin", ""),
            has_cases=bool(row.cases_checksum),
            held_out=dict(scores[key]),
        )
        for row in sorted(rows(versions))
        for key in [(row.expert, row.version)]
    ]
