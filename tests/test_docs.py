"""The manual's examples run, its links lead somewhere, and its references match the code."""

import re
import shlex
from pathlib import Path

import pytest

import nnes
from docs import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Python, the nnes lines of shell blocks, and YAML that starts with its file's name."""
    for language, text in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "sh":
            yield from (("sh", line) for line in text.splitlines() if line.startswith("nnes "))
        elif language == "python" or (language == "yaml" and text.startswith("# ")):
            yield language, text


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture
def reader(cli, shipped, datasets, monkeypatch):
    """Runs a command line as a reader would: in the project's folder, with iris learned, and replying to nothing."""
    Path("datasets").symlink_to(datasets)
    nnes.KnowledgeBase().save("iris", shipped("iris"))
    Path("replies").touch()
    with Path("replies").open() as replies:
        monkeypatch.setattr("sys.stdin", replies)
        yield lambda line: cli(shlex.join(shlex.split(line, comments=True)[1:]))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, reader):
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "yaml":
            Path(text.split()[1]).write_text(text, "utf-8")
        else:
            outcome = reader(text)
            assert outcome.code == 0, f"{text}\n{outcome.err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_references_match_the_code():
    for name, text in reference.pages().items():
        assert (ROOT / "docs" / name).read_text("utf-8") == text, "Run python docs/reference.py"
