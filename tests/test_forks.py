import subprocess
import sys

import pumps

import nnes

FORKING = """
import multiprocessing, sys, nnes
nnes.forks.PATIENCE = 2
expert = nnes.KnowledgeBase().load("pumps")

def predict():
    try:
        print(len(expert.predict([{"heat": 80, "noise": "no", "oil": 1}] * 3)), flush=True)
    except nnes.Error as error:
        print(error, flush=True)

for _ in range(2):
    child = multiprocessing.get_context("fork").Process(target=predict, daemon=True)
    child.start()
    child.join(60)
    predict()
"""


def test_a_forked_process_predicts_or_says_why_it_cannot():
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    early, _, late, _ = subprocess.check_output([sys.executable, "-c", FORKING], text=True).splitlines()
    assert early == "3"
    assert 'get_context("spawn")' in late
