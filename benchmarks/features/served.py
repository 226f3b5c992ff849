"""Each job over HTTP, with the owner's token: on the pages, as a browser does it, and through the JSON API."""

import re
import time
from pathlib import Path

import httpx
import polars as pl
import yaml

from benchmarks.features.experts import new_name
from benchmarks.serving import next_request

POLL_SECONDS = 0.02
MOST_CASES = 10_000  # that the API answers in one call
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Client(httpx.Client):
    """`ready` is what `nnes serve --json` prints. A refusal raises, so that none is timed as if it were the job."""

    def __init__(self, ready):
        hooks = {"response": [_refuse_errors]}
        super().__init__(base_url=ready["url"], follow_redirects=True, timeout=None, trust_env=False, event_hooks=hooks)
        self.get("/", params={"token": ready["owner_token"]})
        self.headers["Authorization"] = f"Bearer {ready['owner_token']}"


def _refuse_errors(reply):
    if reply.is_error:
        raise RuntimeError(f"{reply.url.path} gave {reply.status_code}:\n{reply.read().decode()}")


class Pages(Client):
    """A job runs from the first upload or page to the last page or download."""

    def upload(self, table):
        return self.post("/owner/tables", files=_files(file=table)).url

    def learn(self, table, **options):
        self._job(self.upload(table), {"do": "learn", "name": new_name(), **options})

    def learn_recipe(self, recipe):
        table = Path(yaml.safe_load(recipe.read_text())["table"])
        self._job("/owner/recipes", {"name": new_name()}, recipe=recipe, file=table)

    def teach(self, expert, table, append=False):
        self._job(f"/owner/experts/{expert}/teach", {"match": "append"} if append else {}, file=table)

    def diff(self, expert):
        self.get(f"/owner/experts/{expert}/compare", params={"old": 1, "new": 2})

    def explain(self, expert, facts):
        self.post(f"/consult/{expert}/form", data={f"f.{name}": fact for name, fact in facts.items()})

    def consult(self, expert, replies, why=False):
        page = self.get(f"/consult/{expert}")
        while request := next_request(page.text, replies):
            if why:
                self.get(page.url.copy_add_param("why", 1))
            method, address, form = request
            page = self.request(method, address, content=form, headers=FORM)

    def predict(self, expert, table, to="csv", **reading):
        self._download(self._job(f"/owner/experts/{expert}/answer", {"format": to, **reading}, file=table))

    def forecast(self, expert):
        self.get(f"/owner/experts/{expert}/forecast")

    def overview(self, expert):
        self.get(f"/owner/experts/{expert}")

    def report(self, expert):
        self.get(f"/owner/experts/{expert}/report")

    def export(self, expert):
        self._download(self._job(f"/owner/experts/{expert}/export", {"with_cases": 1}))

    def import_(self, file):
        self._job("/owner/import", {"name": new_name()}, file=file)

    def _job(self, address, form, **paths):
        """Send a form, wait for the job that it starts, and give the page with its outcome."""
        job = self.post(address, data=form, files=_files(**paths)).url
        while not self.get(f"{job}/progress").json()["finished"]:
            time.sleep(POLL_SECONDS)
        return self.get(job)

    def _download(self, outcome):
        self.get(re.search(r'href="(/owner/files/[^"]+)"', outcome.text)[1])


def _files(**paths):
    return {field: (path.name, path.read_bytes()) for field, path in paths.items()}


class Api(Client):
    def ask(self, expert, facts, explain=False):
        self._call(expert, "ask", facts=facts, explain=explain)

    def explain(self, expert, facts):
        self.ask(expert, facts, explain=True)

    def consult(self, expert, replies):
        facts = {}
        while question := self._call(expert, "consult", facts=facts)["question"]:
            facts[question["attribute"]] = replies[question["attribute"]]

    def predict(self, expert, table):
        for cases in pl.read_csv(table).iter_slices(MOST_CASES):
            self._call(expert, "predict", cases=cases.to_dicts())

    def forecast(self, expert):
        self._call(expert, "forecast")

    def _call(self, expert, action, **body):
        return self.post(f"/api/experts/{expert}/{action}", json=body).json()
