"""A real `nnes serve` on loopback, with a knowledge base and a data folder of its own."""

import json
import os
import subprocess
import sys

import httpx

import nnes
from nnes.web.records import Consultations, Records


class Server:
    def __init__(self, folder, *flags):
        self.folder, self.kb, self.log = folder, nnes.KnowledgeBase(folder / "kb.db"), folder / "server.log"
        self.start(*flags)

    def start(self, *flags):
        environment = os.environ | {"NNES_KB": str(self.kb.file), "XDG_DATA_HOME": str(self.folder / "home")}
        command = [sys.executable, "-m", "nnes", "serve", "--json", "--port", "0", *flags]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=environment, cwd=self.folder
            )
        ready = json.loads(self.process.stdout.readline() or "null")
        assert ready, self.log.read_text()
        self.url, self.tokens = ready["url"], {role: ready[f"{role}_token"] for role in ("owner", "consult")}

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate(timeout=30)

    @property
    def consultations(self):
        (private_folder,) = self.folder.glob("home/nnes/serve/*")
        return Consultations(Records(private_folder))

    def link(self, role):
        return f"{self.url}/?token={self.tokens[role]}"

    def client(self, role=None):
        """With a role, it has both that link's cookie, for pages, and its token, for the API."""
        client = httpx.Client(base_url=self.url, follow_redirects=True, timeout=60, trust_env=False, verify=False)
        if role:
            client.get(self.link(role), follow_redirects=False)
            client.headers["Authorization"] = f"Bearer {self.tokens[role]}"
        return client
