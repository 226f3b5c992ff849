"""Folds on local processes and on a real Dask cluster."""

import multiprocessing
import os
import signal
import socket
import threading
import time
from pathlib import Path

import pytest

import nnes
from nnes.training.workers import WorkerError, run_all, workers

SHORT = {"preset": "paper", "generations": 10, "epochs": 30}


@pytest.fixture(scope="module")
def alone():
    return nnes.evaluate("iris", **SHORT)


def test_local_processes_give_the_same_result(alone, cli):
    outcome = cli("evaluate iris --preset paper --set generations=10 --set epochs=30 --jobs 2 --json")
    assert outcome.json["score"] == alone.score


def test_a_cluster_that_loses_a_worker_gives_the_same_result(alone, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("PYTHONPATH", str(Path(nnes.__file__).parent.parent))
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None, "silence_logs": 60}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster:
        lost = []

        def lose_a_worker(stage, done):
            busy = [each for each in cluster.scheduler.workers.values() if each.processing]
            if done and busy and not lost:
                lost.append(cluster.workers[busy[0].name].process.process.pid)
                os.kill(lost[0], signal.SIGKILL)

        shared = nnes.evaluate("iris", scheduler=cluster.scheduler_address, progress=lose_a_worker, **SHORT)
    assert lost
    assert shared == alone


def test_ctrl_c_stops_the_processes():
    ctrl_c = threading.Timer(0.3, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt), workers(2) as executor:
        ctrl_c.start()
        run_all(time.sleep, [3600] * 4, executor)
    assert not multiprocessing.active_children()


def test_a_dead_process_is_reported():
    with pytest.raises(WorkerError, match="died"), workers(2) as executor:
        run_all(os._exit, [1], executor)


def test_an_unreachable_scheduler_is_reported(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("nnes.training.workers.CONNECT_TIMEOUT", 0.3)
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        outcome = cli(f"learn iris --scheduler tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert outcome.code == 1
    assert "No Dask scheduler answers" in outcome.err


@pytest.mark.parametrize("flags", ["--jobs 0", "--jobs 2 --scheduler here"])
def test_impossible_workers_are_refused(flags, cli):
    assert cli(f"compare iris {flags}").code == 2
