"""Parsing a long table's numbers early changes nothing that is learned. The table is made up."""

import numpy as np
import polars as pl

import nnes
from nnes.learning import long_tables
from nnes.learning.sources import gather


def test_only_plain_numbers_are_parsed_early_and_the_expert_is_the_same(tmp_path, monkeypatch):
    rng, path = np.random.default_rng(0), tmp_path / "log.csv"
    heat = rng.normal(50, 10, 300).round(2)
    columns = {
        "serial": [str(10**17 + row) for row in range(300)],
        "heat": [f"{each:.2f}" for each in heat],
        "stops": [str(each) if each else None for each in rng.integers(0, 9, 300)],
        "depot": [f"{each:03}" for each in rng.integers(1, 5, 300)],
        "cost": [f"{each:,}" for each in rng.integers(1000, 9000, 300)],  # heat's points show what its commas mean
        "firmware": rng.choice(["1.1", "1.10"], 300),
        "wear": [f"{each:.1f}" for each in heat + rng.normal(size=300)],
    }
    pl.DataFrame(columns).write_csv(path)
    options = {"method": "linear", "types": {"firmware": "category"}}
    usual = nnes.learn(path, **options)

    monkeypatch.setattr(long_tables, "FEWEST_ROWS", 100)
    table, _ = gather(path, **options)
    assert [each.name for each in table.frame if each.dtype == pl.Float64] == ["heat", "stops"]
    early = nnes.learn(path, **options)
    assert early.attributes == usual.attributes
    assert (early.record.notes, early.record.held_out) == (usual.record.notes, usual.record.held_out)
    assert early.cases.table().frame.equals(usual.cases.table().frame)
