"""Every test gets its own knowledge base and working folder, and never touches the user's."""

import functools
import json
import shlex
import signal
from dataclasses import dataclass
from pathlib import Path

import pytest

import nnes
from nnes.shell.main import main

DATASETS = Path(__file__).parent.parent / "datasets"

# A shell starts a background job with Ctrl-C ignored, and the tests that send one would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NNES_KB", str(tmp_path / "kb.db"))
    for variable in ("XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))


@pytest.fixture(scope="session")
def datasets():
    return DATASETS


@pytest.fixture(scope="session")
def shipped():
    """`shipped("iris")` is that recipe's expert, learned quickly and once."""
    return functools.cache(lambda name: nnes.learn(name, effort="quick"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capfd):
    """`cli("ask iris --json")` runs a command line in this process."""

    def run(line):
        capfd.readouterr()
        code = main(shlex.split(line))
        return Outcome(code, *capfd.readouterr())

    return run
