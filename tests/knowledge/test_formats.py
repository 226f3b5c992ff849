"""What format 1 wrote stays readable, and so does what format 2 writes when the stored form grows."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pumps
import pytest
import yaml

import nnes
from benchmarks import durability
from nnes.errors import KnowledgeError
from nnes.exchange import form, parts
from nnes.exchange.export import read_expert
from nnes.knowledge import rows
from nnes.knowledge.schema import metadata
from nnes.model.wording import Wording

EXPORT_1 = durability.FORMAT_1.with_name("export-1.yaml")


@pytest.fixture
def old(kb, location):
    """The format 1 sample, in a file or on a server."""
    nnes.KnowledgeBase(shutil.copy(durability.FORMAT_1, "sample.db")).backup(location)
    return kb


def test_reading_format_1_leaves_its_bytes_alone(cli):
    shutil.copy(durability.FORMAT_1, "kb.db")
    for line in ("list", "show sample", "ask sample heat=30", "check", "export sample -o a.yaml", "backup b.db"):
        assert cli(line).code == 0
    assert Path("kb.db").read_bytes() == durability.FORMAT_1.read_bytes()


def test_the_first_write_migrates_and_keeps_every_row(old, sql):
    tables = metadata.tables.keys() - {"nnes"}
    before = {table: sql(f"SELECT * FROM {table}") for table in tables}
    assert sql("SELECT format FROM nnes") == [(1,)]
    old.save("pumps", pumps.expert())
    assert sql("SELECT format FROM nnes") == [(2,)]
    for table in tables:
        assert sql(f"SELECT * FROM {table} WHERE expert = 'sample'") == before[table]
    assert not old.check().faults


def test_a_write_that_fails_does_not_migrate(old, sql):
    with pytest.raises(KnowledgeError, match="now at version 1"):
        old.save("sample", pumps.expert(), replacing=7)
    assert sql("SELECT format FROM nnes") == [(1,)]


def test_a_killed_migration_loses_nothing(tmp_path):
    outcomes = durability.killed_migrations(tmp_path / "kb.db", durability.small_expert(), 3)
    assert outcomes["absent"] + outcomes["whole"] == 3


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ("labels: [fine, seal]", "labels: [seal, fine]", "classes of fault"),
        ("labels: [fine, seal]", "labels: [fine, leak]", "classes of fault"),
        ("-0.186818779", "-0.186818", "checksum"),
    ],
)
def test_an_altered_export_of_format_1_is_refused(before, after, message):
    Path("a.yaml").write_text(EXPORT_1.read_text().replace(before, after))
    with pytest.raises(KnowledgeError, match=message):
        read_expert("a.yaml")


def test_an_export_of_format_1_may_have_had_its_keys_sorted():
    document = yaml.safe_load(EXPORT_1.read_text().replace("fine", "well"))
    Path("a.yaml").write_text(yaml.safe_dump(document, sort_keys=True))
    assert read_expert("a.yaml").classes["fault"] == ["well", "seal"]


def test_a_new_field_is_stored_and_older_experts_get_its_default(kb, monkeypatch):
    kb.save("older", replace(pumps.expert(), wording={"heat": Wording(unit="°C")}))
    kb.export("older", "older.yaml", with_cases=True)

    @dataclass(frozen=True)
    class Hinted(Wording):
        hint: str = ""

    class StoredHinted(form.Wording):
        hint: str = "none"

    class StoredExpert(form.Expert):
        wording: dict[str, StoredHinted]

    monkeypatch.setattr(parts, "Wording", Hinted)
    monkeypatch.setattr(form, "Wording", StoredHinted)
    monkeypatch.setattr(form, "Expert", StoredExpert)
    kb.save("newer", replace(pumps.expert(), wording={"heat": Hinted(hint="Use the probe.")}))
    kb.export("newer", "newer.yaml")
    for name, hint in {"older": "none", "newer": "Use the probe."}.items():
        assert kb.load(name).wording["heat"].hint == read_expert(f"{name}.yaml").wording["heat"].hint == hint
    assert not kb.check().faults


def test_a_part_with_no_table_comes_back_and_is_checksummed():
    data = parts.take_apart(pumps.expert())
    cells = rows.to_cells(data | {"extra": [{"scale": np.array([1.5])}]})
    assert rows.from_cells(cells, "")["extra"] == [{"scale": {"dtype": "float64", "shape": [1], "values": [1.5]}}]
    assert rows.checksum(cells) != rows.checksum(rows.to_cells(data))


def test_a_field_that_the_form_lacks_is_never_dropped_in_silence():
    @dataclass(frozen=True)
    class Hinted(Wording):
        hint: str = ""

    with pytest.raises(TypeError, match="hint"):
        parts.take_apart(replace(pumps.expert(), wording={"heat": Hinted()}))
