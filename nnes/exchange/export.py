"""One expert as a YAML file."""

import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from nnes.errors import KnowledgeError
from nnes.exchange import data_yaml
from nnes.exchange.case_lines import CaseLines
from nnes.exchange.form import FORMAT
from nnes.exchange.format_1 import assemble_format_1
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError, require, spelt, typed
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.files import writing

KIND = "nnes-expert"
MOST_BYTES, MOST_BYTES_WITH_CASES = 100_000_000, 2_000_000_000

PathLike = str | os.PathLike[str]


def write_expert(expert: Expert, path: PathLike, with_cases: bool = False, overwrite: bool = False) -> None:
    cases = expert.require_cases("Exporting the cases") if with_cases else None
    shared, sources = (expert, [None]) if cases else (without_cases(expert), [])  # cases are for their owner alone
    with writing(path, overwrite, sources) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        try:
            content = take_apart(shared) | ({"cases": CaseLines.of(cases, expert)} if cases else {})
            content = msgspec.to_builtins(content, enc_hook=spelt)
            heading = {"kind": KIND, "format": FORMAT, "name": expert.name}
            data_yaml.dump(heading | content | {"checksum": _checksum(content)}, stream)
        except FormatError as flaw:
            raise KnowledgeError(f"This expert cannot be exported: {flaw}. Copy it with `backup`.") from None


def read_expert(path: PathLike) -> Expert:
    """The expert in an export, once it has passed every check and given its known answers."""
    try:
        return _expert(_document(path))
    except OSError as error:
        raise KnowledgeError(f"Cannot read {path}: {error.strerror}.") from error
    except FormatError as flaw:
        raise KnowledgeError(f"{path} cannot be imported: {flaw}. Export the expert again.") from None


def _checksum(content: dict[str, Any]) -> str:
    """Of the data as written, so that neither the file's layout nor a field that the form gains later affects it."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _document(path: PathLike) -> dict[str, Any]:
    text = _read(Path(path).expanduser())
    document = data_yaml.load(text) if KIND.encode() in text else None
    if not isinstance(document, dict) or document.pop("kind", None) != KIND:
        raise KnowledgeError(f"{path} is not an exported expert. A table or a recipe goes to `learn`.")
    found = typed(int, document.get("format"), "format")
    if found > FORMAT:
        raise KnowledgeError(f"{path} has format {found}, and this nnes reads up to format {FORMAT}. Upgrade nnes.")
    require(found >= 1, "formats are numbered from 1")
    return document


def _read(path: Path) -> bytes:
    require(path.stat().st_size <= MOST_BYTES_WITH_CASES, f"it is over {MOST_BYTES_WITH_CASES // 10**6:,} MB")
    with path.open("rb") as file:
        head = file.read(MOST_BYTES)
        if len(head) < MOST_BYTES:
            return head
        require(b"\ncases:" in head, f"it is over {MOST_BYTES // 10**6} MB without any cases")
        return head + file.read(MOST_BYTES_WITH_CASES)


def _expert(document: dict[str, Any]) -> Expert:
    require("checksum" in document, "its last line, the checksum, is missing")
    found, name, checksum = (document.pop(key, None) for key in ("format", "name", "checksum"))
    parts = {key: part for key, part in document.items() if key != "cases"}
    expert = assemble_format_1(parts, checksum) if found == 1 else assemble(parts, replay=True)
    if (cases := document.get("cases")) is not None:
        cases = typed(CaseLines, cases, "cases")
        cases.check(expert)
    require(found == 1 or checksum == _checksum(document), "it does not match its checksum, so it has been altered")
    return replace(expert, name=typed(str, name, "name"), cases=cases)
