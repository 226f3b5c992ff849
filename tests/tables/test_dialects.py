"""A random table, written in a random dialect, reads back the same."""

import csv
import io
import random

import polars as pl
import pytest

from nnes.tables import text
from nnes.tables.read import read_table
from nnes.tables.write import write_table

NAMES = ["temp", "body mass", "温度", "độ ẩm", "a,b", "x;y", "size (cm)", 'the "kind"', "abc #1", "p|q"]
LABELS = ["hot", "NA", "None", "New York", "a,b", "x;y", 'say "hi"', "热", "Huế", "5more", "<0", "O'Brien", "#1", "a|b"]


def random_columns(rng):
    rows = rng.randint(3, 40)
    columns = {}
    for name in rng.sample(NAMES, rng.randint(2, 6)):
        if rng.random() < 0.5:
            places, scale = rng.randint(0, 4), 10 ** rng.randint(0, 6)
            cells = [0.5, *(round(rng.uniform(-scale, scale), places) for _ in range(rows - 1))]
        else:
            cells = rng.choices(rng.sample(LABELS, 3), k=rows)
        # The first column is full, since a row of nothing but gaps is no case.
        columns[name] = [None if columns and row and rng.random() < 0.1 else cell for row, cell in enumerate(cells)]
    return columns


def random_dialect(rng, columns):
    separator = rng.choice(",;\t|")
    marks = str.maketrans(rng.choice([{}, {".": ",", ",": "."}, {".": ",", ",": "\u00a0"}]))
    number = rng.choice(["", ","])
    margin, trailer = [""] * rng.randint(0, 1), [""] * rng.randint(0, 1)
    rows = [[["Plant log"], []], []][rng.randint(0, 1)] + [[*margin, *columns, *trailer]]
    for case in zip(*columns.values(), strict=True):
        spelt = [format(cell, number).translate(marks) if isinstance(cell, float) else cell for cell in case]
        rows += [[*margin, *spelt, *trailer]] + [[]] * (rng.random() < 0.05)
    content = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ends = rng.choice(["\n", "\r\n", "\r"])
    csv.writer(content, delimiter=separator, lineterminator=ends, quoting=quoting).writerows(rows)
    return content.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(15))
def test_delimited_text(seed, read, typed, monkeypatch):
    rng = random.Random(seed)
    for _ in range(10):
        monkeypatch.setattr(text, "BLOCK_BYTES", rng.choice([1001, 1 << 20]))
        columns = random_columns(rng)
        assert typed(read(random_dialect(rng, columns))) == columns


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet", ".jsonl"])
def test_what_nnes_writes(suffix, tmp_path, typed):
    rng = random.Random(suffix)
    for _ in range(10):
        columns = random_columns(rng)
        write_table([pl.DataFrame(columns)], tmp_path / f"out{suffix}", overwrite=True)
        assert typed(read_table(tmp_path / f"out{suffix}")) == columns


def test_arff(read, typed):
    rng = random.Random(0)
    for _ in range(20):
        columns = random_columns(rng)
        kinds = {name: "real" if isinstance(cells[0], float) else "string" for name, cells in columns.items()}
        header = [f"@attribute {name!r} {kind}" for name, kind in kinds.items()]
        cases = zip(*columns.values(), strict=True)
        lines = [rng.choice([",", ", ", "\t"]).join("?" if c is None else repr(c) for c in case) for case in cases]
        assert typed(read("\n".join(["@relation r", *header, "@data", *lines]))) == columns
