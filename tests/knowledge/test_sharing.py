"""Several people at once, and a team's server."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress

import pexpect
import pumps
import pytest
from sqlalchemy import make_url

import nnes
from benchmarks import durability
from nnes.knowledge.database import AbsentError
from nnes.operations import teaching

SECRET = "hush@hush/hush"


def test_sixteen_processes_write_to_one_new_place_while_another_reads(kb, location):
    writers = [durability.start(location, pumps.expert(number % 2), "pumps") for number in range(16)]
    while any(writer.is_alive() for writer in writers):
        with suppress(AbsentError):  # no writer has made the file yet
            assert all(kb.load(name).cases.table().rows == 60 for name in kb.names())
        time.sleep(0.05)
    assert [writer.exitcode for writer in writers] == [0] * 16
    assert [each.version for each in kb.versions("pumps")] == list(range(1, 17))
    assert not kb.check().faults


def test_two_teachers_at_once_keep_both_cases(kb, cli, monkeypatch):
    kb.save("pumps", pumps.expert())
    teach, rivals = teaching.teach, [[{"heat": 11, "fault": "frozen"}]]

    def overtaken(*arguments):
        if rivals:  # this save would never return if the first teacher held a lock
            kb.save("pumps", teach(kb.load("pumps"), rivals.pop()).expert)
        return teach(*arguments)

    monkeypatch.setattr(teaching, "teach", overtaken)
    assert cli("teach pumps heat=200 fault=fire --json").json["version"] == 3
    assert {"frozen", "fire"} < set(kb.load("pumps").classes)


def test_ctrl_c_in_training_leaves_the_shell_and_the_store_usable(datasets):
    kb = nnes.KnowledgeBase()
    kb.save("pumps", pumps.expert())
    shell = pexpect.spawn(sys.executable, ["-m", "nnes"], env=os.environ | {"TERM": "xterm"}, timeout=120)
    shell.expect("nnes>")
    shell.sendline(f"learn {datasets / 'car.csv'} --effort thorough")
    shell.expect(r"\d%")
    kb.save("meanwhile", pumps.expert())
    shell.kill(signal.SIGINT)
    shell.expect("Interrupted")
    shell.expect("nnes>")
    shell.sendline("check --json")
    shell.expect(r'"ok": true,\s+"experts": 2,')
    shell.close()


def test_a_reader_of_a_server_answers_and_cannot_write(server, sql, cli):
    nnes.KnowledgeBase(server).save("pumps", pumps.expert())
    role = f"reader_{uuid.uuid4().hex}"
    sql(f"CREATE ROLE {role} LOGIN PASSWORD '{SECRET}'", server)
    try:
        sql(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}; REVOKE SELECT ON cases FROM {role}", server)
        url = make_url(server)
        theirs = f"postgresql://{role}:{SECRET}@{url.host}:{url.port}/{url.database}"
        assert cli(f"ask pumps heat=85 --json --kb {theirs}").json["value"] == "seal"
        assert "read-only for you" in cli(f"learn iris --kb {theirs}").err
        assert "permission denied" in cli(f"export pumps -o a.yaml --with-cases --kb {theirs}").err
    finally:
        sql(f"DROP OWNED BY {role}; DROP ROLE {role}", server)


def test_success_shows_no_password(server, cli):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    outcomes = [cli(f"backup {server}"), cli(f"backup {server} --force --json"), cli(f"check --kb {server}")]
    for outcome in outcomes:
        assert outcome.code == 0
        assert f":{make_url(server).password}@" not in outcome.out + outcome.err


@pytest.fixture
def deaf_port():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    "line",
    [
        "list --kb postgresql://me:{secret}@127.0.0.1:{port}/plant",
        "list --kb postgresql://me@127.0.0.1:{port}/plant?password=hush",
        "list --kb postgresql://me:{secret}@127.0.0.1:port/plant",
        "list --kb mysql://me:{secret}@127.0.0.1:{port}/plant",
        "list postgresql://me:{secret}@127.0.0.1:{port}/plant",
    ],
)
def test_failure_shows_no_password(cli, deaf_port, line):
    outcome = cli(line.format(secret=SECRET, port=deaf_port))
    assert outcome.code and outcome.err.startswith("Error")
    assert "hush" not in outcome.out + outcome.err


def test_a_traceback_shows_no_password(deaf_port):
    line = ["list", "--debug", "--kb", f"postgresql://me:{SECRET}@127.0.0.1:{deaf_port}/plant"]
    printed = subprocess.run([sys.executable, "-m", "nnes", *line], capture_output=True, text=True).stderr
    assert "Traceback" in printed
    assert "hush" not in printed


def test_the_history_keeps_no_password(deaf_port):
    line = f"list --kb postgresql://me:{SECRET}@127.0.0.1:{deaf_port}/plant\nhistory\n"
    printed = subprocess.run([sys.executable, "-m", "nnes"], input=line, capture_output=True, text=True).stdout
    assert "list --kb postgresql://me@127" in printed
    assert "hush" not in printed
