import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright
from servers import Server

import nnes

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def server(tmp_path_factory, shipped):
    """It starts with iris, which is shared, and flood, which is not. Add others with `server.kb.save`."""
    folder = tmp_path_factory.mktemp("served")
    for name in ("iris", "flood"):
        nnes.KnowledgeBase(folder / "kb.db").save(name, shipped(name))
    server = Server(folder, "--share", "iris")
    yield server
    server.stop()
    assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("NNES_TEST_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("Install Chromium, or name it in NNES_TEST_CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, server):
    """`visit("owner")` is a new phone's page, with that link opened. Keywords go to Playwright's `new_context`."""
    contexts, violations = [], []

    def open_link(role, **options):
        contexts.append(browser.new_context(**{"viewport": PHONE, "base_url": server.url} | options))
        page = contexts[-1].new_page()
        page.on("console", lambda line: "Content Security Policy" in line.text and violations.append(line.text))
        page.goto(server.link(role))
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not violations


@pytest.fixture(scope="session")
def audit():
    """`audit(page)` fails on a serious fault of accessibility, or if the page scrolls sideways."""
    axe = Axe()

    def check(page):
        found = axe.run(page, options={"resultTypes": ["violations"]}).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert not [(each["id"], [node["html"] for node in each["nodes"]]) for each in serious]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    return check
