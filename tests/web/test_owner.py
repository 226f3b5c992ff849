"""The owner's pages: the main path in a browser, and the rest over HTTP. One server and its worker serve them all."""

import html
import io
import re
import sqlite3
import time
from contextlib import closing
from datetime import date

import numpy as np
import polars as pl
import psutil
import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

import nnes
from nnes.threads import CORES
from nnes.web.owner.files import safe_name
from nnes.web.owner.recipe_form import field_name
from nnes.web.records import Consultations, Records

MARKUP = "<img src=x onerror=alert(1)>"


def pumps(rows=120, seed=0):
    """Made up: a hot pump has a worn bearing, and the repair is known only afterwards."""
    rng = np.random.default_rng(seed)
    heat = rng.uniform(40, 100, rows).round(1)
    fault = np.where(heat + rng.normal(0, 6, rows) > 70, "bearing", "none")
    columns = {"ticket": [f"T{seed}-{number}" for number in range(rows)], "fault": fault, "heat": heat}
    return pl.DataFrame(columns | {"noise": rng.choice(["hum", MARKUP], rows), "repair": np.char.add("fix ", fault)})


def csv(frame, name="pumps.csv"):
    return {"file": (name, frame.write_csv().encode())}


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", response.text)).split())


@pytest.fixture(scope="module")
def owner(server):
    with closing(server.client("owner")) as client:
        yield client


@pytest.fixture
def send(owner):
    """`send(path, data, files)` posts a form, and waits for any job that it starts."""

    def post(path, data=None, files=None):
        response = owner.post(path, data=data, files=files)
        while "<progress" in response.text:
            time.sleep(0.05)
            response = owner.get(response.url)
        return response

    return post


@pytest.fixture(scope="module")
def learned():
    return nnes.learn(pumps(), target="fault", ignore="repair", method="linear")


@pytest.fixture
def expert(server, learned, request):
    """The address of a new expert, which is named after the test."""
    server.kb.save(request.node.name, learned)
    return f"/owner/experts/{request.node.name}"


@pytest.fixture
def current(server, request):
    return lambda: server.kb.load(request.node.name)


@pytest.fixture(scope="module")
def consultations(server):
    return Consultations(Records(next(server.folder.glob("home/nnes/serve/*"))))


def downloaded(owner, outcome):
    return owner.get(re.search(r'href="(/owner/files/\w+)"', outcome.text)[1])


def test_from_a_table_to_a_link_in_a_browser(server, visit, audit, tmp_path):
    pumps().write_csv(tmp_path / "pumps.csv")
    page = visit("owner")
    page.set_default_timeout(60_000)
    audit(page)
    page.get_by_label("Drop a table here").set_input_files(tmp_path / "pumps.csv")
    page.get_by_role("button", name="Look at the table").click()
    marked = page.locator("tr[data-column]", has=page.locator(".tag:visible"))
    expect(marked).to_have_attribute("data-column", "repair")
    page.get_by_label("What to answer").select_option("fault")
    expect(marked).to_have_attribute("data-column", "fault")
    expect(page.get_by_label("Use repair")).to_be_visible()
    expect(page.get_by_label("Use fault")).to_be_hidden()
    page.get_by_role("button", name="Update this page").press("Enter")
    page.get_by_text("repair all but gives fault away").wait_for()
    expect(page.get_by_role("cell", name=MARKUP, exact=True).first).to_be_attached()
    page.get_by_label("Use repair").press("Space")
    page.get_by_text("More settings").press("Enter")
    page.get_by_label("Effort").select_option("quick")
    audit(page)
    page.get_by_role("button", name="Learn").click()
    page.get_by_role("link", name="See how it works").click()
    expert = server.kb.load("pumps")
    assert [each.name for each in expert.attributes] == ["heat", "noise"]
    page.get_by_text(f"{expert.record.held_out['fault']['accuracy']:.1%} right").first.wait_for()
    audit(page)
    page.get_by_role("link", name="Share").click()
    page.get_by_role("button", name="Share and get the link").click()
    assert page.get_by_label("Send them this link").input_value() == server.link("consult")
    audit(page)
    with closing(server.client("consult")) as technician:
        assert technician.post("/api/experts/pumps/ask", json={"facts": {"heat": 95}}).json()["value"] == "bearing"


def test_the_other_pages_are_accessible(expert, consultations, server, learned, visit, audit, request):
    server.kb.save(request.node.name, learned)
    consultations.add("seen", request.node.name, 1, {"heat": 90.0, "noise": MARKUP}, {"fault": "bearing"})
    page = visit("owner")
    for tab in ("review", "edit", "teach", "compare?old=1&new=2"):
        assert page.goto(f"{expert}/{tab}").ok
        audit(page)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("empty.csv", b"", "empty.csv"),
        ("scan.pdf", b"%PDF-1.7", "scan.pdf is a PDF"),
        ("few.csv", b"a,b\n1,x\n2,y\n", "too few cases"),
        ("broken.csv.gz", b"\x1f\x8b\x08 not gzip", "Cannot read broken.csv.gz"),
    ],
)
def test_a_bad_table_is_refused_by_its_own_name(send, server, name, content, said):
    response = send("/owner/tables", files={"file": (name, content)})
    assert response.status_code == 422 and said in words(response)
    assert str(server.folder) not in response.text


def test_a_table_can_be_read_another_way(send):
    first = send("/owner/tables", files={"file": ("years.csv", b"2020,2021\n" + b"1,2\n3,5\n4,4\n" * 4)})
    assert "It has 12 rows" in words(first)
    assert "It has 13 rows" in words(send(first.url, {"header": "no"}))
    wrong = send(first.url, {"encoding": "klingon"})
    assert wrong.status_code == 422 and "klingon" in words(wrong)


@pytest.mark.parametrize(
    "given", ["../../up.csv", "/etc/up.csv", r"C:\Users\me\up.csv", "sqlite:///up.csv", "\0up.csv"]
)
def test_a_file_keeps_only_its_own_name(given):
    assert safe_name(given) == "up.csv"


def test_an_odd_file_name_is_still_a_name():
    assert [safe_name(each) for each in ("..", "", "a/")] == ["table"] * 3
    assert len(safe_name("表" * 300 + ".xlsx").encode()) < 255


def test_no_form_names_a_path_or_a_database(send, expert, tmp_path):
    with closing(sqlite3.connect(tmp_path / "cases.db")) as database:
        database.execute("CREATE TABLE cases (a, b)")
    secret = tmp_path / "secret.csv"
    pumps().write_csv(secret)
    for path in ("/owner/tables", f"{expert}/teach", f"{expert}/answer"):
        refused = send(path, files={"file": ("cases.csv", (tmp_path / "cases.db").read_bytes())})
        assert refused.status_code == 422 and "is a database" in words(refused)
        assert send(path, {"file": str(secret)}).status_code == 422
        recipe = send(path, files={"file": ("recipe.yaml", f"table: {secret}\ntarget: fault".encode())})
        assert recipe.status_code == 422 and "T0-1" not in recipe.text
    assert send(f"{expert}/teach", {"held": str(secret)}).status_code == 404


def test_a_learning_job_takes_no_setting_that_its_form_lacks(send, tmp_path):
    table = send("/owner/tables", files=csv(pumps()))
    chosen = {"do": "learn", "name": "plain", "effort": "quick", "write_recipe": str(tmp_path / "written.yaml")}
    assert "plain is ready" in words(send(table.url, chosen))
    assert not (tmp_path / "written.yaml").exists()


def test_a_failed_job_shows_its_form_again(send):
    table = send("/owner/tables", files=csv(pumps()))
    refused = send(table.url, {"do": "learn", "name": "a@b", "target": "fault"})
    assert refused.status_code == 422 and "cannot be called 'a@b'" in words(refused)
    assert '<option value="fault" selected>' in refused.text


def test_a_table_is_answered_as_in_python(send, owner, expert, learned):
    cases = pumps(20, seed=1).drop("noise")
    refused = send(f"{expert}/answer", {"format": "csv"}, csv(cases))
    assert refused.status_code == 422 and "“Count missing columns as unknown”" in words(refused)
    held = re.search(r'name="held" value="(\w+)"', refused.text)[1]
    file = downloaded(owner, send(f"{expert}/answer", {"format": "csv", "held": held, "missing_ok": "yes"}))
    assert "pumps-answers.csv" in file.headers["content-disposition"]
    expected = learned.predict(cases, missing_ok=True).values.tolist()
    assert pl.read_csv(io.BytesIO(file.content))["fault_predicted"].to_list() == expected


def test_a_file_is_taught_by_facts_by_key_or_as_new(send, expert, current):
    assert "Nothing was new" in words(send(f"{expert}/teach", {"match": "facts"}, csv(pumps())))
    assert send(f"{expert}/teach", {"match": "key"}, csv(pumps())).status_code == 422
    corrected = pumps().head(3).with_columns(heat=pl.col("heat") + 1)
    by_key = send(f"{expert}/teach", {"match": "key", "key": "ticket"}, csv(corrected))
    assert "0 added, 3 changed" in words(by_key)
    assert "3 added" in words(send(f"{expert}/teach", {"match": "append"}, csv(corrected)))
    assert (current().version, current().record.rows) == (3, 123)


def test_only_what_the_owner_confirms_is_taught(send, owner, expert, current, consultations):
    name = current().name
    for id in ("right", "wrong", "junk", "open"):
        consultations.add(id, name, 1, {"heat": 90.0 + len(id)}, {"fault": "bearing"})
    consultations.set_outcome("right", {"fault": "bearing"})
    checked = re.findall(r'name="do (\w+)" value="(\w+)" checked', owner.get(f"{expert}/review").text)
    assert dict(checked) == {"right": "teach", "wrong": "later", "junk": "later", "open": "later"}
    form = {"do right": "teach", "answer right 0": "bearing", "do wrong": "teach", "do junk": "dismiss"}
    refused = send(f"{expert}/review", form)
    assert refused.status_code == 422 and "Give the true answer" in words(refused)
    assert len(consultations.waiting(name)) == 4
    for _ in range(2):  # as after Back, and sending again
        send(f"{expert}/review", form | {"answer wrong 0": "seal", "do open": "later"})
    assert (current().version, current().record.rows) == (2, 122) and "seal" in current().classes
    assert [each.id for each in consultations.waiting(name)] == ["open"]


def test_wording_and_rules_are_edited_with_each_error_in_its_place(send, owner, expert, current):
    def edit(version, condition, **more):
        fields = {
            ("columns", "heat", "question"): f"How hot? {MARKUP}",
            ("columns", "fault", "advice", "bearing"): "Change it.",
            ("rules", 3, "if"): condition,
            ("rules", 3, "then"): "fault = stop" * bool(condition),
        }
        fields |= {("new fact", key): more[key] for key in more} | {("new class", "fault"): "stop"}
        return send(f"{expert}/edit", {"version": version} | {field_name(*at): said for at, said in fields.items()})

    beside_the_condition = f'id="f{field_name("rules", 0, "if").encode().hex()}-error">([^<]*)'
    for condition, said in [("heat >", "missing at the end"), ("haet > 90", "heat")]:
        refused = edit(1, condition)
        assert refused.status_code == 422 and said in re.search(beside_the_condition, refused.text)[1]
        assert "How hot?" in refused.text and MARKUP not in refused.text
    assert current().version == 1
    assert "saved" in words(edit(1, "gas = yes", name="gas", question="Smell gas?", values="yes, no"))
    assert current().ask({"heat": 40, "gas": "yes"}).value == "stop"
    assert (current().words("gas").question, current().words("fault").advice) == (
        "Smell gas?",
        {"bearing": "Change it."},
    )
    assert "gas = yes" in words(owner.get(expert))
    assert "has changed since" in words(edit(1, ""))
    edit(2, "")
    assert current().version == 3 and not current().written.rules


RULES_ALONE = """
name: lamp
target: fault
rules:
  - {if: lit = no, then: fault = bulb}
  - {if: lit = yes, then: fault = none}
columns:
  lit: {values: [yes, no]}
  fault: {values: [bulb, none]}
"""


def test_an_expert_of_rules_alone_has_its_pages(send, owner):
    assert "lamp is ready" in words(send("/owner/recipes", files={"recipe": ("lamp.yaml", RULES_ALONE)}))
    for tab in ("", "/report"):
        said = words(owner.get(f"/owner/experts/lamp{tab}"))
        assert "lit = no" in said and "The network" not in said.partition("How good")[2]
    for tab in ("", "/experts/lamp/edit", "/experts/lamp/teach", "/experts/lamp/versions"):
        assert owner.get(f"/owner{tab}").status_code == 200


def test_a_recipe_reads_only_the_table_that_comes_with_it(send, server, tmp_path):
    pumps(50).write_csv(tmp_path / "secret.csv")
    recipe = {"recipe": ("r.yaml", f"table: {tmp_path}/secret.csv\ntarget: fault\nsettings: {{method: linear}}")}
    refused = send("/owner/recipes", files=recipe)
    assert refused.status_code == 422 and "Drop that table in too" in words(refused)
    send("/owner/recipes", {"name": "recipe"}, recipe | csv(pumps(60)))
    assert server.kb.load("recipe").record.rows == 60


def test_a_series_is_learned_and_forecast(send, owner, server):
    days = pl.date_range(date(2024, 1, 1), date(2024, 4, 30), eager=True)
    sales = pl.DataFrame({"day": days, "sales": 50 + np.arange(len(days)) % 7 * 9 + np.arange(len(days)) % 3})
    table = send("/owner/tables", files=csv(sales, "sales.csv"))
    assert "a reading every day" in words(table)
    send(table.url, {"do": "learn", "horizon": "3", "effort": "quick"})
    assert "same as last" in words(owner.get("/owner/experts/sales"))
    assert "2024-05-03" in words(owner.get("/owner/experts/sales/forecast"))
    assert "2024-0" not in words(owner.get("/owner/experts/sales/report"))
    assert "2024-04-12" in words(send("/owner/experts/sales/forecast", files=csv(sales.head(100))))
    workbook = owner.get("/owner/experts/sales/forecast/workbook").content
    rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(workbook)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    assert [row[2] for row in rows[1:]] == pytest.approx(server.kb.load("sales").forecast().values, abs=0.01)
    send("/owner/experts/sales/edit", {"version": 1, field_name("columns", "sales", "unit"): "crates"})
    assert "crates" in words(owner.get("/owner/experts/sales/forecast"))
    assert owner.get("/owner/experts/iris/forecast").status_code == 404


def test_versions_are_compared_rolled_back_and_removed(send, owner, expert, current, server):
    send(f"{expert}/teach", {"match": "append"}, csv(pumps(10, seed=2)))
    assert "130 (10 in, 0 out)" in words(owner.get(f"{expert}/compare", params={"old": 1, "new": 2}))
    assert owner.get(f"{expert}/compare", params={"old": 1, "new": 9}).status_code == 404
    send(f"{expert}@1/use")
    name = current().name
    assert current().version == 1
    assert send(f"{expert}/remove").status_code == 422 and name in server.kb.names()
    send(f"{expert}/remove", {"sure": "yes"})
    assert name not in server.kb.names()


def test_an_export_comes_back_with_the_same_answers(send, owner, expert, learned, server):
    file = downloaded(owner, send(f"{expert}/export", {"format": "yaml"})).content
    assert b"T0-1" not in file
    assert "without its cases" in words(send("/owner/import", {"name": "a/b"}, {"file": ("x.yaml", file)}))
    assert server.kb.load("a/b").ask({"heat": 71}).confidence == learned.ask({"heat": 71}).confidence
    assert "cannot be taught" in words(owner.get("/owner/experts/a@-b/teach"))
    damaged = send("/owner/import", files={"file": ("x.yaml", file[:-200])})
    assert damaged.status_code == 422 and "x.yaml cannot be imported" in words(damaged)
    assert str(server.folder) not in damaged.text


def test_the_report_leaves_out_what_the_owners_page_shows(owner, expert):
    assert "ticket" in owner.get(expert).text
    report = owner.get(f"{expert}/report")
    assert "How good is it?" in report.text and "ticket" not in report.text


def workers(server):
    return [each for each in psutil.Process(server.process.pid).children() if "spawn_main" in str(each.cmdline())]


def test_a_cancelled_or_killed_job_stores_nothing_and_stops_no_answer(send, owner, server):
    table = send("/owner/tables", files=csv(pumps(20_000)))
    chosen = {"do": "learn", "name": "heavy", "target": "fault", "effort": "thorough"}
    job = owner.post(table.url, data=chosen)
    assert owner.post(table.url, data=chosen).url == job.url
    assert "Learning heavy" in words(owner.get("/owner"))
    assert "No expert has changed" in words(send(f"{job.url}/cancel"))
    job = owner.post(table.url, data=chosen)
    (worker,) = workers(server)
    worker.kill()
    assert owner.post("/api/experts/iris/ask", json={"facts": {"petal_length": 1}}).json()["value"] == "Iris-setosa"
    while not owner.get(f"{job.url}/progress").json()["finished"]:
        time.sleep(0.05)
    assert "stopped unexpectedly" in words(owner.get(job.url))
    assert "heavy" not in server.kb.names()


@pytest.mark.skipif(CORES == 1, reason="There is no second core.")
def test_a_lone_job_learns_on_other_cores_too_and_the_next_page_starts_a_worker(send, owner, server):
    table = send("/owner/tables", files=csv(pumps(20_000)))
    job = owner.post(table.url, data={"do": "learn", "name": "lone", "target": "fault", "effort": "thorough"})
    (worker,) = workers(server)
    while not worker.children():
        assert not owner.get(f"{job.url}/progress").json()["finished"]
        time.sleep(0.05)
    send(f"{job.url}/cancel")
    (fresh,) = workers(server)
    assert fresh != worker


def test_sharing_ends_and_a_renewed_link_shuts_out_the_old(send, server):
    with closing(server.client("consult")) as technician:
        assert technician.get("/owner/experts/iris").status_code == 403
        assert technician.get("/api/experts/iris").status_code == 200
        send("/owner/experts/iris/share", {"do": "unshare"})
        assert technician.get("/api/experts/iris").status_code == 404
        assert server.tokens["consult"] not in send("/owner/links/consult").text
        assert technician.get("/api/experts").status_code == 401
