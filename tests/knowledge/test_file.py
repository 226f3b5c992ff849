"""What only a file can suffer."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pumps
import pytest

import nnes
from benchmarks import durability

READING = ["list", "show a", "versions a", "diff a", "check", "ask a", "export a -o a.yaml", "backup b.db"]


@pytest.fixture
def path(tmp_path):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    return tmp_path / "kb.db"


def without_privilege(line):
    """Root heeds a file's mode only once it has given up the right not to."""
    drop = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    return subprocess.run([*drop, sys.executable, "-m", "nnes", *line.split()], capture_output=True, text=True)


@pytest.mark.parametrize("line", [*READING, "use a@1", "rename a b", "remove a --yes", "teach a x=1"])
def test_a_mistyped_path_is_an_error_and_is_not_created(cli, tmp_path, line):
    outcome = cli(f"{line} --kb typo.db")
    assert (outcome.code, list(tmp_path.iterdir())) == (1, [])
    assert "no knowledge base at typo.db" in outcome.err


def test_the_default_place_is_made_by_the_first_save_alone(monkeypatch, tmp_path):
    monkeypatch.delenv("NNES_KB")
    kb = nnes.KnowledgeBase()
    kb.check_saving("pumps")
    assert (kb.names(), list(tmp_path.iterdir())) == ([], [])
    kb.save("pumps", pumps.expert())
    assert (tmp_path / "home/nnes/knowledge.db").exists()


@pytest.mark.parametrize("flags", ["--name a@b", "--kb nowhere/kb.db", "--kb .", "--kb mysql://host/db"])
def test_learn_refuses_before_it_trains(cli, monkeypatch, tmp_path, flags):
    monkeypatch.setattr("nnes.operations.learning.acquire_any", lambda *_, **__: pytest.fail("it trained"))
    assert cli(f"learn iris {flags}").code in (1, 2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["what?.db", "a%20b #1.db", "知识.db"])
def test_any_file_name_will_do(tmp_path, name):
    nnes.KnowledgeBase(name).save("pumps", pumps.expert())
    assert [each.name for each in tmp_path.iterdir()] == [name]


def test_a_sqlite_url_names_the_same_file(path):
    assert nnes.KnowledgeBase(f"sqlite:///{path}").names() == ["pumps"]


def test_the_file_and_its_copies_are_private(path):
    nnes.KnowledgeBase().backup("copy.db")
    assert [each.stat().st_mode & 0o777 for each in (path, Path("copy.db"))] == [0o600, 0o600]


def test_a_backup_never_replaces_its_source(path):
    with pytest.raises(nnes.Error, match="itself"):
        nnes.KnowledgeBase().backup(path, force=True)


def test_removed_cases_do_not_linger(path):
    kb = nnes.KnowledgeBase()
    kb.save("pumps", pumps.expert(1))
    assert path.read_bytes().count(b"T-0-00") > 50
    kb.remove("pumps@1")
    assert b"T-0-00" not in path.read_bytes()
    kb.remove("pumps")
    assert b"T-1-00" not in path.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda whole: whole[: len(whole) // 8192 * 4096], "truncated"),
        (lambda whole: whole[:-10], "truncated"),
        (lambda whole: whole[:50], "truncated"),
        (lambda whole: b"heat,fault\n" * 500, "not a knowledge base"),
    ],
)
def test_a_spoilt_file_is_refused_untouched(cli, path, spoil, message):
    path.write_bytes(spoilt := spoil(path.read_bytes()))
    for line in ("ask pumps", "learn iris", "check"):
        outcome = cli(line)
        assert (outcome.code, message in outcome.err, path.read_bytes()) == (1, True, spoilt), outcome.err


def test_another_programs_log_is_not_merged_into_its_file(cli, tmp_path):
    with closing(sqlite3.connect("live.db", isolation_level=None)) as theirs:
        theirs.executescript("PRAGMA journal_mode = WAL; CREATE TABLE orders (id)")
        for ending in ("", "-wal"):
            shutil.copy(f"live.db{ending}", f"kb.db{ending}")
    before = Path("kb.db").read_bytes()
    assert "another program's" in cli("learn iris").err
    assert Path("kb.db").read_bytes() == before


def test_a_read_only_file_in_a_read_only_folder_answers(path, tmp_path):
    path.chmod(0o444)
    tmp_path.chmod(0o555)
    try:
        asked, removed = without_privilege("ask pumps heat=85"), without_privilege("remove pumps --yes")
    finally:
        tmp_path.chmod(0o755)
    assert "seal" in asked.stdout
    assert (removed.returncode, "read-only" in removed.stderr) == (1, True)


def test_loading_imports_nothing_heavy(path):
    script = "import nnes, sys; nnes.KnowledgeBase().load('pumps').ask(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"polars", "yaml", "sqlalchemy.orm", "psycopg"} & set(loaded)


def test_a_killed_save_is_whole_or_absent(tmp_path):
    outcomes = durability.kills(tmp_path / "kb.db", durability.small_expert(), 4)
    assert outcomes["absent"] + outcomes["whole"] == 4


def test_a_save_without_room_is_absent_and_says_so(tmp_path):
    outcomes = durability.full_disks(tmp_path / "kb.db", durability.small_expert(), 4)
    assert outcomes.keys() == {"absent", "whole"}
