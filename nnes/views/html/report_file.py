"""`nnes.write_report`: an expert's page as one self-contained file."""

import base64
import hashlib
from pathlib import Path

from markupsafe import Markup

from nnes.errors import UsageError
from nnes.expert import Expert
from nnes.files import writing
from nnes.knowledge.store import KnowledgeBase, PathLike
from nnes.operations import reporting
from nnes.operations.reporting import Report
from nnes.progress import Progress, silent
from nnes.views import plain_words
from nnes.views.html.elements import stylesheet, tag
from nnes.views.html.expert_page import sections


def write_report(
    kb: KnowledgeBase, reference: str, output: PathLike, force: bool = False, progress: Progress = silent
) -> Expert:
    """Write an expert's page, without its cases, as one HTML file. Returns the expert as the page shows it."""
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page, so {output} should end with .html.")
    with writing(output, force) as draft:
        found = reporting.report(kb, reference, progress=progress)
        draft.write_text(_document(found), encoding="utf-8", newline="\n")
    return found.expert


def _document(report: Report) -> str:
    """Its own content security policy allows the stylesheet, and nothing else."""
    expert, style = report.expert, stylesheet()
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'sha256-{}'\">"
    ).format(digest)
    heading = [
        tag("p", "Report on an expert", class_="eyebrow"),
        tag("h1", expert.name),
        tag("p", plain_words.purpose(expert), class_="lead"),
    ]
    footer = tag("footer", "Written by nnes. It shows none of the cases that the expert learned from.", class_="site")
    page = [
        tag("head", head, tag("title", f"{expert.name}, version {expert.version}"), tag("style", Markup(style))),
        tag("body", tag("main", heading, sections(report)), footer),
    ]
    return f"<!doctype html>\n{tag('html', page, lang='en')}\n"
