"""Lists, dates, text and written rules in the consulting pages. The cases are made up."""

import datetime
import re
from pathlib import Path

import numpy as np
import pytest

import nnes

SIGNS = {"bearing": ("rattle", "grinding noise when running"), "seal": ("drip", "water pooling under the casing")}
BOILER = """
name: boiler
target: action
columns:
  gas_smell: {question: "Can you smell gas?", values: [yes, no]}
  pressure: {question: "What does the gauge show?", unit: bar}
  action:
    values:
      shut_down: {advice: Turn off the gas.}
      top_up: {advice: Open the filling loop.}
rules:
  - {if: gas_smell = yes, then: action = shut_down, because: Gas can ignite.}
  - {if: pressure < 1, then: action = top_up}
"""


def callouts(rows=240):
    rng, cases = np.random.default_rng(0), []
    for row in range(rows):
        fault = rng.choice(list(SIGNS))
        sign, remark = (SIGNS[fault if rng.random() < 0.85 else rng.choice(list(SIGNS))][part] for part in (0, 1))
        signs = [sign, *rng.choice(["smell", "heat", "low flow"], rng.integers(0, 3), replace=False)]
        day = datetime.date(2024, 1, 1) + datetime.timedelta(int(rng.integers(0, 700)))
        cases.append({"signs": " | ".join(signs), "remark": f"{remark} at bay {row}", "day": str(day), "fault": fault})
    return cases


@pytest.fixture(scope="module")
def expert(server):
    types = {"signs": "list", "remark": "text", "day": "date"}
    return server.kb.save("callouts", nnes.learn(callouts(), types=types, method="linear"))


def test_a_form_with_a_list_a_text_and_a_date_answers_as_ask_does(visit, audit, server, expert):
    page = visit("owner")
    page.goto("/consult/callouts/form")
    page.get_by_label("Rattle").check()
    page.get_by_label("Heat").check()
    page.get_by_label("Remark").fill("water pooling\nunder it")
    page.get_by_label("Day").fill("some day")
    page.get_by_role("button", name="See the answer").click()
    assert "date" in page.locator(".field.invalid .error").inner_text()
    assert page.get_by_label("Heat").is_checked()
    audit(page)
    page.get_by_label("Day").fill("2025-03-01")
    page.get_by_role("button", name="See the answer").click()

    asked = expert.ask({"signs": ["rattle", "heat"], "remark": "water pooling under it", "day": "2025-03-01"})
    assert f"{asked.confidence:.1%}" in page.locator(".bars .total").inner_text()
    assert expert.ask(server.consultations.waiting("callouts")[0].facts).confidence == asked.confidence


def test_a_list_that_is_changed_overrides_replies_about_its_items(server, expert):
    address = "/consult/callouts?r.signs=heat&r.signs: drip=no"
    reply = server.client("owner").post(address, data={"attribute": "signs", "reply": ["heat", "drip"]})
    assert dict(reply.url.params).keys() == {"r.signs", "visit"}
    assert {"Heat, Drip", "Drip, Heat"} & {text.partition("<")[0] for text in reply.text.split("<dd>")}


def test_an_item_is_asked_about_as_a_question(server, expert):
    page = server.client("owner").get("/consult/callouts?r.signs=heat&change=signs: drip")
    assert "<h1>Signs: drip?</h1>" in page.text


def test_review_shows_a_list_as_it_was_ticked(server, expert):
    client = server.client("owner")
    client.post("/consult/callouts?r.signs=smell", data={"finish": "1"})
    assert "<li>signs = smell</li>" in client.get("/owner/experts/callouts/review").text


def test_the_api_takes_a_list_of_items(server, expert):
    client, facts = server.client("owner"), {"signs": ["drip", "low flow"]}
    asked, consulted = (
        client.post(f"/api/experts/callouts/{route}", json={"facts": facts}) for route in ("ask", "consult")
    )
    assert asked.json()["confidence"] == expert.ask(facts).confidence
    assert consulted.json()["answer"]["confidence"] == expert.consult(facts).answer.confidence


def test_rules_give_their_reason_a_proviso_or_no_answer(server):
    Path("boiler.yaml").write_text(BOILER)
    server.kb.save("boiler", nnes.learn("boiler.yaml"))
    client = server.client("owner")

    def verdict(query):
        return client.get(f"/consult/boiler/verdict?{query}").text

    assert "Gas can ignite." in client.get("/consult/boiler?r.pressure=2&why=1").text
    certain = verdict("r.gas_smell=yes&r.pressure=2")
    assert all(words in certain for words in ("<h1>Shut down", "Turn off the gas.", "Certain", "Gas can ignite."))
    overturnable = verdict("r.pressure=0.5&u.gas_smell=")
    assert "<strong>Provided that</strong> gas_smell" in overturnable
    assert "Certain" not in overturnable
    assert "What to do, on that condition</strong> Open the filling loop." in overturnable
    assert [overturnable.count(words) for words in ("gas_smell = no", "pressure &lt; 1", "Gas can ignite.")] == [1] * 3
    assert verdict("r.pressure=0.5&u.gas_smell=&whatif=1&w.pressure=0.7").count("pressure &lt; 1") == 1
    assert "Gas can ignite." in verdict("r.pressure=2&r.gas_smell=no&whatif=1&w.pressure=2&w.gas_smell=yes")
    unanswered = client.post("/consult/boiler/form", data={"f.gas_smell": "no", "f.pressure": "2"}).text
    assert "<h1>No answer" in unanswered
    assert server.consultations.waiting("boiler")[0].answers == {"action": None}


def test_a_number_that_was_only_ever_0_or_1_is_asked_with_buttons(server):
    rng = np.random.default_rng(0)
    leaks, load = (rng.random(200) < 0.1).astype(int), rng.integers(0, 3, 200) / 2
    table = {"leaks": leaks, "load": load, "cost": 5 * leaks + 3 * load + rng.normal(0, 0.1, 200)}
    server.kb.save("flags", nnes.learn(table, types={"leaks": "number", "load": "number"}, method="linear"))
    owner = server.client("owner")
    leaks, load = (owner.get(f"/consult/flags?change={name}").text for name in ("leaks", "load"))
    assert re.findall(r'<button class="choice" name="reply" value="(.*?)"', leaks) == ["0", "1"]
    assert "Past cases ran from 0 to 1" in load and "Past cases" not in leaks
    assert owner.post("/consult/flags", data={"attribute": "leaks", "reply": "1"}).url.params["r.leaks"] == "1"
