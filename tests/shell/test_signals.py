"""However nnes is asked to stop, it says so truly and leaves nothing behind."""

import argparse
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE

import pumps
import pytest

import nnes
from nnes.shell.main import main

INTERRUPTED_IMPORT = """
import signal, sys

class Interrupter:
    def find_spec(self, name, *_):
        if name == "numpy._core.multiarray":
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise AttributeError("as a compiled module does") from None

sys.meta_path.insert(0, Interrupter())
from nnes.shell.main import main
sys.exit(main(["learn", "car", "--effort", "thorough"]))
"""


@pytest.mark.parametrize(("number", "in_shell"), [(signal.SIGTERM, False), (signal.SIGHUP, True)])
def test_a_request_to_end_leaves_no_draft(number, in_shell):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    line = "predict pumps - -o answers.csv"
    with subprocess.Popen([sys.executable, "-m", "nnes", *([] if in_shell else line.split())], stdin=PIPE) as child:
        child.stdin.write(f"{line}\n".encode() if in_shell else b"heat,noise,oil\n")
        child.stdin.flush()
        while not list(Path().glob(".nnes-*")):
            assert child.poll() is None
            time.sleep(0.05)
        child.send_signal(number)
        assert child.wait(60) == 128 + number
    assert [path.name for path in Path().iterdir()] == ["kb.db"]


def test_ctrl_c_during_an_import_is_an_interruption():
    done = subprocess.run([sys.executable, "-c", INTERRUPTED_IMPORT], capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "Error: Interrupted.")


def test_ctrl_c_that_breaks_a_librarys_clean_up_is_an_interruption(monkeypatch, capsys):
    def cut_short(*_):
        try:
            raise KeyboardInterrupt
        finally:
            raise AttributeError("as argparse's does")

    monkeypatch.setattr(argparse.ArgumentParser, "parse_intermixed_args", cut_short)
    assert (main(["list"]), capsys.readouterr().err.strip()) == (130, "Error: Interrupted.")
