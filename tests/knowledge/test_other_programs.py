"""A file that other programs have open, or have left their logs beside."""

import shutil
import signal
import sqlite3
import threading
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pumps
import pytest

import nnes
from nnes.urls import sqlite_uri


def test_a_stale_write_ahead_log_is_not_applied_to_a_restored_copy():
    saved, working = nnes.KnowledgeBase("saved.db"), nnes.KnowledgeBase("working.db")
    saved.save("pumps", pumps.expert())
    working.save("other", pumps.expert())
    with closing(sqlite3.connect("working.db")) as tool:
        tool.executescript("PRAGMA journal_mode = WAL; DELETE FROM neurons; UPDATE experts SET current = 9")
        shutil.copy("working.db-wal", "stale")
    Path("stale").rename("working.db-wal")
    saved.backup("working.db", force=True)
    assert (working.names(), working.check().faults) == (["pumps"], [])


def test_ctrl_c_while_a_reader_holds_the_file_changes_nothing():
    kb = nnes.KnowledgeBase()
    kb.save("pumps", pumps.expert())
    with closing(sqlite3.connect(kb.file, check_same_thread=False)) as reader:
        reader.executescript("BEGIN; SELECT * FROM experts")
        threading.Timer(1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
        (leaving := threading.Timer(10, reader.rollback)).start()  # lest a deaf writer wait for minutes
        with pytest.raises(KeyboardInterrupt):
            kb.remove("pumps")
        leaving.cancel()
    assert kb.names() == ["pumps"]


def test_windows_paths_name_no_host():
    assert sqlite_uri(PureWindowsPath(r"\\server\share\a#1.db"), "ro") == "file:////server/share/a%231.db?mode=ro"
    assert sqlite_uri(PureWindowsPath(r"C:\my kb.db"), "rw") == "file:///C:/my%20kb.db?mode=rw"
