"""Sharing the work of training among cores."""

import operator
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from core_tasks import die_unless_in, fail_here_and_hang_there, meet, process_id
from joblib import Parallel, delayed

import nnes
from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.threads import CORES, allowed_cores
from nnes.training.parallel import map_on_cores
from nnes.training.stage import Stage
from nnes.training.workers import workers

pytestmark = pytest.mark.skipif(CORES < 2, reason="needs two cores")


def test_tasks_run_in_several_processes_at_once(tmp_path):
    assert len(set(map_on_cores(meet, [tmp_path] * 2, [1, 1], Stage()))) == 2


def test_one_job_keeps_the_work_in_this_process():
    with workers(jobs=1):
        assert set(map_on_cores(process_id, range(4), [1] * 4, Stage())) == {os.getpid()}


def test_the_task_of_a_lost_process_is_done_again(tmp_path):
    assert map_on_cores(die_unless_in, [(os.getpid(), tmp_path)] * 2, [1, 1], Stage()) == ["done"] * 2


def test_an_interruption_frees_the_other_cores(tmp_path_factory):
    with pytest.raises(KeyboardInterrupt):
        map_on_cores(fail_here_and_hang_there, [(os.getpid(), tmp_path_factory.mktemp("a"))] * 2, [1, 1], Stage())
    assert len(set(map_on_cores(meet, [tmp_path_factory.mktemp("b")] * 2, [1, 1], Stage()))) == 2


def test_threads_that_learn_at_once_share_one_set_of_processes():
    with ThreadPoolExecutor(3 * CORES) as pool:
        runs = pool.map(lambda _: map_on_cores(process_id, range(4), [1] * 4, Stage()), range(3 * CORES))
    assert len({each for run in runs for each in run}) <= CORES


def test_a_worker_process_has_one_core():
    assert Parallel(2)(delayed(operator.call)(allowed_cores) for _ in range(2)) == [1, 1]


def test_the_expert_is_the_same_on_any_number_of_cores(datasets, tmp_path):
    map_on_cores(meet, [tmp_path] * 2, [1, 1], Stage())  # so that a subprocess is ready to take part
    one, every = (nnes.learn(datasets / "insurance.csv", steps=30, jobs=jobs) for jobs in (1, None))
    assert one.encoding.conjunctions == every.encoding.conjunctions != ()
    assert np.array_equal(one.network.weights, every.network.weights)


def test_a_cluster_gives_the_same_expert():
    with ThreadPoolExecutor(2) as cluster:
        here, there = (acquire(*gather("iris", effort="quick"), executor=each) for each in (None, cluster))
    assert np.array_equal(here.network.weights, there.network.weights)


def test_a_script_needs_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text("import nnes\nprint('once')\nnnes.learn('iris', jobs=2)\n")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "once\n", "")
