"""The consulting pages, in Chromium at a phone's width."""

import pytest

import nnes

CAR = {"price": "Low", "upkeep": "Low", "doors": "4", "people": "More than four", "boot": "Big", "safe": "High"}
MARKUP = "<img src=x onerror=alert(1)>\"'&"


@pytest.fixture(scope="module", autouse=True)
def _car(server, shipped):
    server.kb.save("car", shipped("car"))


def heading(page):
    return page.locator("h1").inner_text()


def press(page, name):
    """By keyboard alone: Tab to the control of that name, then Enter."""
    control = page.locator("a, button").get_by_text(name, exact=True).first.element_handle()
    for _ in range(60):
        page.keyboard.press("Tab")
        if control.evaluate(
            "each => each.contains(document.activeElement) || each.parentNode == document.activeElement"
        ):
            break
    else:
        pytest.fail(f"Tab never reaches {name}.")
    with page.expect_navigation():
        page.keyboard.press("Enter")


def reply_until_verdict(
    page, replies, choose=lambda page, name: page.get_by_role("button", name=name, exact=True).click()
):
    for _ in replies:
        if "/verdict" not in page.url:
            choose(page, next(reply for word, reply in replies.items() if word in heading(page)))
            page.wait_for_load_state()
    assert "/verdict" in page.url


def test_an_interview_by_keyboard_from_the_list_to_the_true_answer(visit, audit, server):
    page = visit("owner")
    page.goto("/consult")
    audit(page)
    press(page, "car")
    press(page, "Why do you ask?")
    assert "unacc" in page.locator("#why").inner_text().lower()
    audit(page)
    reply_until_verdict(page, CAR, press)

    text = page.locator("main").inner_text()
    places = [text.index(words) for words in ("Very good", "Put it on the short list", "How sure", "Why ", "What if")]
    assert places == sorted(places)
    assert page.locator(".reasons svg").count() >= 3
    page.get_by_label("The true acceptability").select_option(label="Good")
    press(page, "Tell the owner")
    audit(page)
    kept = server.consultations.waiting("car")[0]
    assert (kept.answers, kept.outcome) == ({"acceptability": "vgood"}, {"acceptability": "good"})
    assert len(server.kb.versions("car")) == 1

    page.emulate_media(media="print")
    assert page.get_by_text("Put it on the short list").is_visible()
    assert not page.get_by_role("button").count()


def test_back_reload_two_tabs_and_a_changed_reply_with_no_scripts(visit, server):
    page, before = visit("owner", java_script_enabled=False), len(server.consultations.waiting("car"))
    page.goto("/consult/car")
    first = heading(page)
    page.get_by_role("button", name="I don't know").click()
    second = heading(page)
    page.reload()
    assert heading(page) == second != first
    page.go_back()
    assert heading(page) == first

    other = page.context.new_page()
    other.goto(page.url)
    reply_until_verdict(other, CAR | {"safe": "Low"})
    reply_until_verdict(page, CAR)
    other.reload()
    assert (heading(page), heading(other)) == ("Very good", "Unacceptable")

    page.locator(".replies div", has_text="How many people").get_by_role("link").click()
    page.get_by_role("button", name="2", exact=True).click()
    reply_until_verdict(page, CAR)
    assert heading(page) == "Unacceptable"
    kept = server.consultations.waiting("car")
    assert [each.answers["acceptability"] for each in kept[: len(kept) - before]] == ["unacc", "unacc"]


def test_one_form_with_an_error_beside_its_field_and_then_what_if(visit, audit):
    page = visit("consult")
    page.goto("/consult/iris/form")
    page.get_by_label("How long is a petal").fill("short")
    page.get_by_label("How wide is a petal").fill("0.2")
    page.get_by_role("button", name="See the answer").click()
    assert "needs a number" in page.locator(".field.invalid").inner_text()
    assert page.get_by_label("How wide is a petal").input_value() == "0.2"
    audit(page)
    page.get_by_label("How long is a petal").fill("1.4")
    page.get_by_role("button", name="See the answer").click()
    assert heading(page) == "Iris-setosa"
    assert "stored case" not in page.locator("main").inner_text()

    page.get_by_text("Try other facts").click()
    page.locator("#whatif").get_by_label("How long is a petal").fill("6")
    page.locator("#whatif").get_by_label("How wide is a petal").fill("2.3")
    page.get_by_role("button", name="Try it").click()
    assert "virginica" in page.locator("#whatif .notice").inner_text()
    assert heading(page) == "Iris-setosa"
    page.emulate_media(color_scheme="dark")
    audit(page)


def test_markup_in_a_table_stays_text(visit, server):
    table = {f"{MARKUP} part": [f"{MARKUP}{row % 2}" for row in range(40)]}
    table[f"{MARKUP} fault"] = [f"{MARKUP}{'ab'[row % 2]}" for row in range(40)]
    server.kb.save(MARKUP, nnes.learn(table, method="linear"))
    page = visit("owner")
    page.goto("/consult")
    page.get_by_role("link", name=MARKUP).click()
    assert not page.locator("main img").count()
    page.get_by_role("button", name=f"{MARKUP}1").click()
    assert heading(page) == f"{MARKUP}b"
    assert not page.locator("main img").count()


@pytest.mark.parametrize(
    ("path", "form", "said"),
    [
        ("/consult/iris", {"attribute": "petal_length", "reply": " "}, "Give a reply"),
        ("/consult/iris", {"attribute": "petal_length", "reply": "1" * 5001}, "5,000 characters"),
        ("/consult/iris", {}, "no attribute"),
        ("/consult/iris?r.petal_length=long", None, "needs a number"),
        ("/consult/iris?change=stem", None, "no attribute"),
        ("/consult/iris/verdict?r.stem=1", None, "no attribute"),
        ("/consult/iris/verdict?r.petal_length=1", {}, "Give the true answer"),
        ("/consult/iris/verdict?r.petal_length=1", {"true.species": "rose"}, "has no value"),
        ("/consult/flood/verdict?r.rainfall_mm=100", {"true.peak_level_cm": "high"}, "needs a number"),
    ],
)
def test_a_bad_reply_or_address_is_refused_with_its_cause(server, path, form, said):
    reply = server.client("owner").request("GET" if form is None else "POST", path, data=form)
    assert (reply.status_code, said in reply.text) == (422, True)


def test_a_form_that_is_sent_twice_is_kept_once_and_a_slip_is_pointed_out(server):
    client = server.client("owner")
    for _ in range(2):
        verdict = client.post("/consult/flood/form?visit=one", data={"f.rainfall_mm": "2000"})
    assert len(server.consultations.waiting("flood")) == 1
    assert "Is it a slip?" in verdict.text
