"""`nnes serve` under load, on loopback: `ask` against other servers, and 50 interviews while an expert is learned.

Each server is one uvicorn worker, and gets the same cases on the same number of kept-alive connections, in turns.
"""

import argparse
import asyncio
import contextlib
import html
import json
import os
import pickle
import random
import re
import socket
import subprocess
import sys
import time
import warnings
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import httpx
import numpy as np
import psutil

import nnes
from benchmarks import tables
from benchmarks.connections import Connection
from benchmarks.rivals import fitted_pipeline
from benchmarks.timing import HERE, NNES, at_least, at_most, workbench

TARGETS = {"credit-g": 10, "diabetes": 3}  # a table with categories, and a numeric one
CONNECTIONS, ROUNDS, TURN = 8, 3, 1.0  # a turn is in seconds
INTERVIEWS, INTERVIEW_SECONDS = 50, 20
READING_SECONDS = (0.5, 1.5)  # that a person takes over a page; real people are slower
START_SECONDS = 60
SAVE_FOR_MLFLOW = """
import pickle, sys, mlflow.sklearn
pipeline = pickle.load(open(f"{sys.argv[1]}.pickle", "rb"))
options = {"pip_requirements": [], "serialization_format": "cloudpickle", "pyfunc_predict_fn": "predict_proba"}
mlflow.sklearn.save_model(pipeline, f"{sys.argv[1]}.mlflow", **options)
"""


@contextlib.contextmanager
def running(*command, **options):
    process = psutil.Popen(list(map(str, command)), **options)
    try:
        yield process
    finally:
        for each in [*process.children(recursive=True), process]:
            with contextlib.suppress(psutil.NoSuchProcess):
                each.terminate()
        process.wait()


@contextlib.contextmanager
def nnes_server(*shared):
    flags = [f"--share={name}" for name in shared]
    with running(NNES, "serve", "--json", "--port=0", *flags, stdout=subprocess.PIPE) as process:
        ready = json.loads(process.stdout.readline())
        yield process, int(ready["url"].rpartition(":")[2]), ready


@contextlib.contextmanager
def rival_server(*command):
    """`command` ends in the flag that takes the port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {"PATH": f"{Path(command[0]).parent}:{os.environ['PATH']}"}
    with running(*command, port, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        deadline = time.monotonic() + START_SECONDS
        while not any(each.laddr.port == port for child in _family(process) for each in child.net_connections()):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"This did not start: {command}")
            time.sleep(0.2)
        time.sleep(0.2)  # between binding the port and listening on it
        yield process, port


def _family(process):
    return [process, *process.children(recursive=True)]


def cpu_seconds(process):
    return sum(sum(each.cpu_times()[:2]) for each in _family(process))


async def hammer(port, path, bodies, headers, seconds):
    """How many requests were answered in that time."""

    async def one_connection():
        async with Connection(port, headers) as connection:
            done = 0
            while time.perf_counter() < end:
                reply = await connection.send("POST", path, bodies[done % len(bodies)])
                assert reply.status == 200, reply
                done += 1
            return done

    end = time.perf_counter() + seconds
    return sum(await asyncio.gather(*(one_connection() for _ in range(CONNECTIONS))))


def race_servers(contenders):
    """Each one's requests a second, and its CPU milliseconds a request."""
    totals = {name: np.zeros(3) for name in contenders}
    for turn in range(ROUNDS + 1):
        for name, (process, *load) in contenders.items():
            started, spent = time.perf_counter(), cpu_seconds(process)
            done = asyncio.run(hammer(*load, TURN if turn else TURN / 4))
            if turn:  # the first warms up
                totals[name] += done, time.perf_counter() - started, cpu_seconds(process) - spent
    return {name: (done / seconds, 1000 * cpu / done) for name, (done, seconds, cpu) in totals.items()}


def ask_rows(name, mlflow):
    table = tables.load(name)
    nnes.KnowledgeBase().save(name, nnes.learn(table, task="class"))
    Path(f"{name}.pickle").write_bytes(pickle.dumps(fitted_pipeline(table, max_iter=50)))
    cases, plain = table[:200, :-1].to_dicts(), {"Content-Type": "application/json"}
    bodies = [json.dumps({"facts": case}) for case in cases]
    with contextlib.ExitStack() as stack:
        process, port, ready = stack.enter_context(nnes_server(name))
        token = plain | {"Authorization": f"Bearer {ready['consult_token']}"}
        contenders = {"nnes": (process, port, f"/api/experts/{name}/ask", bodies, token)}
        rival = stack.enter_context(rival_server(sys.executable, HERE / "serving_rival.py", f"{name}.pickle", "--port"))
        contenders["scikit-learn and FastAPI"] = (*rival, "/frame", bodies, plain)
        if all(kind.is_numeric() for kind in table.dtypes[:-1]):
            contenders["the same, given a bare array"] = (*rival, "/array", bodies, plain)
        if mlflow:
            records = [json.dumps({"dataframe_records": [case]}) for case in cases]
            contenders["mlflow models serve"] = (
                *stack.enter_context(mlflow_server(mlflow, name)),
                "/invocations",
                records,
                plain,
            )
        results = race_servers(contenders)
    for server, (rate, cpu) in results.items():
        ratio = results["nnes"][0] / rate
        judged = at_least(ratio, TARGETS[name]) if server == "scikit-learn and FastAPI" else ratio
        yield name, server, round(rate), cpu, "" if server == "nnes" else judged


def mlflow_server(program, name):
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    subprocess.run([Path(program).with_name("python"), "-c", SAVE_FOR_MLFLOW, name], check=True, capture_output=True)
    flags = ["--env-manager=local", "--workers=1", "--host=127.0.0.1", "--port"]
    return rival_server(program, "models", "serve", "-m", f"{name}.mlflow", *flags)


async def interviewee(port, link, cases, seed, end, waits):
    """One person, who consults about one case after another. A page's time includes the form that led to it."""
    chance = random.Random(seed)
    async with Connection(port, {"Content-Type": "application/x-www-form-urlencoded"}) as browser:
        await browser.open(link)
        for case in cycle(cases):
            request = "GET", "/consult/soybean", None
            while request:
                await asyncio.sleep(chance.uniform(*READING_SECONDS))
                if (started := time.perf_counter()) > end:
                    return
                reply = await browser.follow(*request)
                request = reply.status == 200 and next_request(reply.text, case)
                waits.append((time.perf_counter() - started, reply.status, not request))


def next_request(page, case):
    if not (asked := re.search(r'action="([^"]*)">\s*<input type="hidden" name="attribute" value="([^"]*)"', page)):
        return None
    action, attribute = map(html.unescape, asked.groups())
    fact = case[attribute]
    return "POST", action, urlencode({"attribute": attribute} | ({"unknown": 1} if fact is None else {"reply": fact}))


async def interviews(port, ready, cases):
    waits, end = [], time.perf_counter() + INTERVIEW_SECONDS
    link = f"/?token={ready['consult_token']}"
    await asyncio.gather(
        *(interviewee(port, link, cases[each::INTERVIEWS], each, end, waits) for each in range(INTERVIEWS))
    )
    return waits


@contextlib.contextmanager
def learning_in_progress(ready):
    """The owner has dropped in a table of 20,000 cases, and it is still being learned at the end."""
    with httpx.Client(base_url=ready["url"], follow_redirects=True, timeout=START_SECONDS, trust_env=False) as owner:
        owner.get("/", params={"token": ready["owner_token"]})
        table = owner.post(
            "/owner/tables", files={"file": ("letter.csv", (tables.DATASETS / "letter.csv").read_bytes())}
        )
        job = owner.post(table.url, data={"do": "learn", "name": "letter", "effort": "thorough"}).url
        yield
        assert not owner.get(f"{job}/progress").json()["finished"], "The learning ended before the interviews did."
        owner.post(f"{job}/cancel")


def interview_rows():
    nnes.KnowledgeBase().save("soybean", nnes.learn("soybean"))
    cases = tables.load("soybean").sample(fraction=1, shuffle=True, seed=0).to_dicts()
    with nnes_server("soybean") as (server, port, ready), learning_in_progress(ready):
        spent = sum(server.cpu_times()[:2])
        seconds, statuses, verdicts = np.array(asyncio.run(interviews(port, ready, cases))).T
        spent = sum(server.cpu_times()[:2]) - spent
    return [
        ("Pages", len(seconds)),
        ("Of which verdicts", int(verdicts.sum())),
        ("Failed", int((statuses != 200).sum())),
        ("Median, ms", 1000 * np.median(seconds)),
        ("95th percentile, ms", at_most(1000 * np.quantile(seconds, 0.95), 200)),
        ("Slowest, ms", 1000 * seconds.max()),
        ("Server's CPU for a page, ms", 1000 * spent / len(seconds)),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["ask", "interviews"])
    parser.add_argument("--mlflow", metavar="PROGRAM", help="mlflow, in an environment with the same scikit-learn")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")  # how well the rival was trained does not affect its speed
    with workbench():
        os.environ["XDG_DATA_HOME"] = str(Path.cwd())
        if args.only != "interviews":
            rows = [row for name in TARGETS for row in ask_rows(name, args.mlflow)]
            tables.show(
                "One case a request",
                ["Table", "Server", "Requests a second", "CPU ms each", "nnes, times as many"],
                rows,
            )
        if args.only != "ask":
            tables.show(
                f"{INTERVIEWS} interviews at once, while an expert is learned", ["Measure", "Result"], interview_rows()
            )


if __name__ == "__main__":
    main()
