"""Who gets in, and what another site's page or an oversized request can do."""

import re
import stat

import pytest

from nnes.web.address import Address

REPLY = {"attribute": "petal_length", "reply": "1.4"}


def test_a_link_is_swapped_for_a_cookie_that_is_not_its_secret(server):
    reply = server.client().get(server.link("consult"), follow_redirects=False)
    assert (reply.status_code, reply.headers["location"]) == (303, "/consult")
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert server.tokens["consult"] not in reply.headers["set-cookie"]


@pytest.mark.parametrize("path", ["/", "/?token=wrong", "/?token=é", "/consult", "/owner", "/api/experts", "/nowhere"])
def test_nothing_opens_without_a_link(server, path):
    reply = server.client().get(path)
    assert reply.status_code == 401
    assert "iris" not in reply.text


def test_the_consulting_link_opens_none_of_the_owners_pages(server):
    client = server.client("consult")
    assert {client.request(verb, path).status_code for verb in ("GET", "POST") for path in ("/owner", "/owner/x")} == {
        403
    }


def test_the_api_takes_no_cookie(server):
    client = server.client("owner")
    del client.headers["Authorization"]
    assert client.get("/consult").status_code == 200
    assert client.get("/api/experts").status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_form_from_another_site_is_refused(server, headers):
    client = server.client("consult")
    assert client.post("/consult/iris", data=REPLY, headers=headers).status_code == 403
    assert client.post("/consult/iris", data=REPLY, headers={"Origin": server.url}).status_code == 200


def test_a_false_host_name_is_refused(server):
    client = server.client("owner")
    for path in ("/consult", "/api/experts", server.link("owner")):
        assert client.get(path, headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    ("address", "host", "answered"),
    [
        (Address("127.0.0.1", 80), "localhost:8000", True),
        (Address("127.0.0.1", 80), "[::1]:80", True),
        (Address("127.0.0.1", 80), "192.0.2.7", False),
        (Address("127.0.0.1", 80), "127.0.0.1.other.example", False),
        (Address("127.0.0.1", 80), "[", False),
        (Address("127.0.0.1", 80), "", False),
        (Address("127.0.0.1", 80, public_url="https://plant.example"), "Plant.example", True),
        (Address("0.0.0.0", 80), "192.0.2.7:80", True),
        (Address("0.0.0.0", 80), "other.example", False),
    ],
)
def test_the_names_that_a_server_answers_to(address, host, answered):
    assert address.answers_to(host) is answered


def test_a_body_past_the_limit_is_refused_with_the_limit(server):
    client, piece = server.client("consult"), b" " * 1_000_000
    for content in (piece * 5, iter([piece] * 5)):  # with its length stated, and in chunks
        reply = client.post("/api/experts/iris/ask", content=content, headers={"Content-Type": "application/json"})
        assert reply.status_code == 413
        assert "4 MB" in reply.json()["error"]


def test_pages_have_a_strict_policy_and_name_no_other_host(server):
    client = server.client("consult")
    for path in ("/consult", "/consult/iris", "/consult/iris/verdict?r.petal_length=1.4", "/nowhere"):
        reply = client.get(path)
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert not re.search(r"https?:|<script|style=", reply.text)


def test_secrets_are_private_and_are_neither_logged_nor_in_the_knowledge_base(server):
    server.client("owner").get(server.link("consult") + "&x=%")
    files = list((server.folder / "home").glob("nnes/serve/*/*.*"))
    assert len(files) >= 3
    assert {stat.S_IMODE(each.stat().st_mode) for each in files} == {0o600}
    for token in server.tokens.values():
        assert token.encode() not in server.log.read_bytes() + server.kb.file.read_bytes()
