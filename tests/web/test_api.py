"""The JSON API gives what the commands give."""

import json
import math
from dataclasses import replace

import pumps
import pytest

import nnes
from nnes.web.site import slug

FLOWER = {"sepal_length": 6.0, "sepal_width": 2.9, "petal_length": 4.8, "petal_width": 1.6}


def post(client, path, **body):
    reply = client.post(f"/api/experts/{path}", json=body)
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.mark.parametrize("facts", [FLOWER, {"petal_length": 4.8}])
def test_ask_is_the_command(server, cli, facts):
    words = " ".join(f"{name}={fact}" for name, fact in facts.items())
    expected = cli(f"ask iris {words} --explain --json --kb {server.kb.file}").json
    assert post(server.client("owner"), "iris/ask", facts=facts, explain=True) == expected
    del expected["reasons"]
    assert post(server.client("consult"), "iris/ask", facts=facts) == expected


def test_list_and_show_are_the_commands(server, cli):
    client = server.client("owner")
    assert client.get("/api/experts").json() == cli(f"list --json --kb {server.kb.file}").json
    assert client.get("/api/experts/flood").json() == cli(f"show flood --json --kb {server.kb.file}").json


def test_an_interview_asks_what_it_asks_in_python(server):
    client, talk, facts = server.client("consult"), server.kb.load("iris").consult(), {}
    case = FLOWER | {"sepal_width": None}
    while question := talk.next_question():
        assert post(client, "iris/consult", facts=facts)["question"]["attribute"] == question.attribute
        facts[question.attribute] = case[question.attribute]
        talk.tell(question.attribute, case[question.attribute])
    last = post(client, "iris/consult", facts=facts)
    assert len(facts) > 1
    assert (last["question"], last["answer"]["confidence"]) == (None, talk.answer.confidence)


def test_predict_reads_cases_as_rows(server):
    client = server.client("consult")
    cases = [FLOWER | {"species": "?", "id": 7}, {"petal_length": 1.4}, FLOWER | {"petal_width": "wide"}]
    whole, part, slipped = post(client, "iris/predict", cases=cases)["answers"]
    assert whole["probabilities"] == pytest.approx(post(client, "iris/ask", facts=FLOWER)["probabilities"], abs=1e-6)
    assert part["value"] == "Iris-setosa"
    assert slipped["unknown"] == ["petal_width"]
    assert "'wide'" in slipped["notes"][0]
    assert post(client, "iris/predict", cases=[]) == {"answers": []}


@pytest.mark.parametrize(
    ("route", "body", "said"),
    [
        ("ask", "{", "must be a JSON object"),
        ("ask", "[]", "must be a JSON object"),
        ("ask", "[" * 100_000, "body"),
        ("ask", '{"fact": {}}', "facts"),
        ("ask", '{"facts": {}, "kb": "other.db"}', "kb"),
        ("ask", '{"facts": {"petal_lenght": 1}}', "Did you mean 'petal_length'"),
        ("ask", '{"facts": {"petal_length": "long"}}', "needs a number"),
        ("ask", '{"facts": {"petal_length": [1]}}', "petal_length: A fact is"),
        ("ask", '{"facts": {"petal_length": ["1"]}}', "petal_length"),
        ("ask", '{"facts": {"petal_length": {}}}', "petal_length: A fact is"),
        ("ask", '{"facts": {"petal_length": NaN}}', "petal_length: A fact is"),
        ("ask", '{"facts": {"petal_length": 1e99}}', "too large"),
        ("ask", '{"facts": {"petal_length": 1' + "0" * 400 + "}}", "petal_length"),
        ("ask", '{"facts": {"\\ud800": 1}}', ""),
        ("consult", '{"facts": {"species": "x"}}', "cannot be a fact"),
        ("predict", '{"cases": "datasets/iris.csv"}', "list"),
        ("predict", '{"cases": [{"petal_lenght": 1}]}', "Did you mean"),
        ("predict", json.dumps({"cases": [{}] * 10_001}), "10000"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_input_is_refused_with_its_cause(server, route, body, said):
    reply = server.client("owner").post(
        f"/api/experts/iris/{route}", content=body, headers={"Content-Type": "application/json"}
    )
    assert reply.status_code in (400, 422)
    assert said in reply.json()["error"]


def test_a_new_version_is_served_at_once_and_stays_shared(server, shipped):
    visitor, owner = server.client("consult"), server.client("owner")
    assert post(visitor, "iris/ask", facts=FLOWER)["version"] == 1
    server.kb.save("iris", replace(shipped("iris"), about="The second."))
    assert post(visitor, "iris/ask", facts=FLOWER)["version"] == 2
    assert post(owner, "iris@1/ask", facts=FLOWER)["version"] == 1
    assert visitor.post("/api/experts/iris@1/ask", json={"facts": {}}).status_code == 404
    server.kb.use("iris@1")
    assert post(visitor, "iris/ask", facts=FLOWER)["version"] == 1


@pytest.mark.parametrize("name", ["line 3/pumps", "50% ?#", "油泵", ".."])
def test_any_name_can_be_consulted(server, name):
    server.kb.save(name, pumps.expert())
    client = server.client("owner")
    assert post(client, f"{slug(name)}/ask", facts={})["expert"] == name
    assert f'action="/consult/{slug(name)}"' in client.get(f"/consult/{slug(name)}").text


def test_the_description_and_the_health_check_need_no_token(server):
    client = server.client()
    assert client.get("/health").json() == {"status": "ok"}
    described = client.get("/openapi.json").json()
    assert described["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert {f"/api/experts/{{name}}/{route}" for route in ("ask", "consult", "predict")} < set(described["paths"])
    assert not [path for path in described["paths"] if not path.startswith(("/api/", "/health"))]


def test_a_forecaster_keeps_its_history_from_the_consulting_token(server):
    rows = [{"day": day, "level": round(50 + 10 * math.sin(day / 4) + day % 3, 1)} for day in range(1, 201)]
    stored = server.kb.save("tide", nnes.learn(rows, target="level", order_by="day", horizon=2, method="linear"))
    owner, visitor = server.client("owner"), server.client("consult")
    owner.post("/owner/experts/tide/share", data={"do": "share"})
    expected = stored.forecast().values.tolist()
    assert [each["value"] for each in post(owner, "tide/forecast")["forecasts"]] == expected
    assert [each["value"] for each in post(visitor, "tide/forecast", readings=rows)["forecasts"]] == expected
    (answer,) = post(owner, "tide/predict", cases=[{"day": 202, "level": None}])["answers"]
    assert answer["value"] == pytest.approx(expected[1])
    for route, body in (("forecast", {}), ("ask", {"facts": {"day": 150}})):
        assert visitor.post(f"/api/experts/tide/{route}", json=body).status_code == 422
    asked = post(visitor, "tide/consult")["question"]["attribute"]
    assert "How sure" in visitor.post("/consult/tide/form", data={f"f.{asked}": "1" if "ahead" in asked else "55"}).text
