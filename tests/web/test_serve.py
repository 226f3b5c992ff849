"""The command: what survives a restart, what is shared, and what the consulting link never sees."""

import shutil
import socket
import sqlite3
import subprocess

import pumps
import pytest
from servers import Server

import nnes
from nnes.knowledge.schema import stamp

FACTS = {"heat": 70, "noise": "yes"}


@pytest.fixture
def own_server(tmp_path):
    kb = nnes.KnowledgeBase(tmp_path / "kb.db")
    kb.save("pumps", pumps.expert())
    kb.save("private", pumps.expert())
    server = Server(tmp_path, "--share", "pumps")
    yield server
    server.stop()


def test_a_killed_server_keeps_its_links_shares_and_consultations(own_server):
    server, client, tokens = own_server, own_server.client("consult"), dict(own_server.tokens)
    verdict = client.post("/consult/pumps/form", data={"f.heat": "70"})
    assert "Thank you" in client.post(verdict.url, data={"true.fault": "bearing"}).text
    server.stop(kill=True)
    server.start("--renew", "owner")
    (kept,) = server.consultations.waiting("pumps")
    assert (kept.facts, kept.answers, kept.outcome) == ({"heat": 70}, {"fault": "seal"}, {"fault": "bearing"})
    assert client.get(f"{server.url}/consult/pumps").status_code == 200
    assert server.tokens["consult"] == tokens["consult"]
    assert server.client().get(f"/?token={tokens['owner']}").status_code == 401
    assert len(server.kb.versions("pumps")) == 1


def test_the_consulting_link_sees_no_case_path_or_other_expert(own_server):
    def everything(client):
        paths = [
            "/consult",
            "/consult/pumps",
            "/consult/pumps/form",
            "/consult/pumps/verdict?r.heat=70",
            "/consult/privat",
        ]
        replies = [client.get(path) for path in (*paths, "/api/experts", "/api/experts/pumps", "/api/experts/privat")]
        replies.append(client.post("/api/experts/pumps/ask", json={"facts": FACTS, "explain": True}))
        replies.append(client.post("/api/experts/pumps/ask", json={"facts": {"ticke": 1}}))
        return " ".join(reply.text for reply in replies)

    secrets = ["T-0-00", "ticket", "remark", "private", "the frame"]
    owner, visitor = own_server.client("owner"), own_server.client("consult")
    seen_by_owner, seen_by_visitor = everything(owner), everything(visitor)
    assert [word for word in secrets if word in seen_by_owner] == secrets
    assert [word for word in secrets if word in seen_by_visitor] == []
    assert visitor.post("/api/experts/private/ask", json={"facts": FACTS}).status_code == 404

    own_server.kb.remove("pumps")
    own_server.kb.save("pumps", pumps.nudged(pumps.expert()))
    assert visitor.get("/consult/pumps").status_code == 404  # it only has the shared one's name

    with sqlite3.connect(own_server.kb.file) as connection:
        connection.execute(f"UPDATE {stamp.name} SET format = 99")
    assert "kb.db" in owner.get("/api/experts").text
    for path in ("/consult", "/api/experts"):
        assert (visitor.get(path).status_code, "kb.db" in visitor.get(path).text) == (503, False)


@pytest.mark.skipif(not shutil.which("openssl"), reason="It makes its certificate with openssl.")
def test_it_starts_with_no_knowledge_base_and_serves_tls(tmp_path):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout k -out c"
    subprocess.run(make.split(), check=True, capture_output=True)
    server = Server(tmp_path, "--cert", "c", "--key", "k")
    try:
        assert server.url.startswith("https://127.0.0.1:")
        assert "Secure" in server.client().get(server.link("owner"), follow_redirects=False).headers["set-cookie"]
        assert "No expert has been shared" in server.client("consult").get("/consult").text
        assert not server.kb.file.exists()
    finally:
        server.stop()


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--port 0 --share nothing", "There is no expert 'nothing'"),
        ("--port 70000", "--port"),
        ("--port 0 --cert missing.pem", "certificate"),
        ("--port 0 --key k.pem", "--cert"),
        ("--public-url example.org/experts", "--public-url"),
        ("--port {taken}", "is in use"),
    ],
)
def test_a_server_that_cannot_start_says_why(cli, flags, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli(f"serve --no-browser {flags.format(taken=taken.getsockname()[1])}")
    assert outcome.code
    assert said in outcome.err
