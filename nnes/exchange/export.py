"""One expert as a YAML file."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnes.cells import excerpt
from nnes.errors import KnowledgeError
from nnes.exchange import data_yaml
from nnes.exchange.case_lines import CaseLines
from nnes.exchange.parts import assemble, take_apart
from nnes.exchange.plain import FormatError, plain, require, typed
from nnes.exchange.privacy import without_cases
from nnes.expert import Expert
from nnes.files import writing

KIND, FORMAT = "nnes-expert", 1
MOST_BYTES, MOST_BYTES_WITH_CASES = 100_000_000, 2_000_000_000

PathLike = str | os.PathLike[str]


def write_expert(expert: Expert, path: PathLike, with_cases: bool = False, overwrite: bool = False) -> None:
    cases = expert.require_cases("Exporting the cases") if with_cases else None
    shared, sources = (expert, [None]) if cases else (without_cases(expert), [])  # cases are for their owner alone
    with writing(path, overwrite, sources) as draft, draft.open("w", encoding="utf-8", newline="\n") as stream:
        document = {"kind": KIND, "format": FORMAT, "name": expert.name}
        try:
            document |= take_apart(shared)
            document |= {"cases": plain(CaseLines.of(cases, expert))} if cases else {}
            data_yaml.dump(document | {"checksum": _checksum(expert)}, stream)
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


def _checksum(expert: Expert) -> str:
    weights = expert.network.weights
    return hashlib.sha256(weights.astype(weights.dtype.newbyteorder("<")).tobytes()).hexdigest()


def _document(path: PathLike) -> dict[str, Any]:
    text = _read(Path(path).expanduser())
    document = data_yaml.load(text) if KIND.encode() in text else None
    if not isinstance(document, dict) or document.pop("kind", None) != KIND:
        raise KnowledgeError(f"{path} is not an exported expert. A table or a recipe goes to `learn`.")
    found = typed(int, document.pop("format", None), "format")
    if found > FORMAT:
        raise KnowledgeError(f"{path} has format {found}, and this nnes reads format {FORMAT}. Upgrade nnes.")
    require(found == FORMAT, f"there is no format {excerpt(str(found))}")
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
    name, cases, checksum = (document.pop(key, None) for key in ("name", "cases", "checksum"))
    expert = assemble(document, replay=True)
    require(checksum == _checksum(expert), "the weights do not match their checksum")
    if cases is not None:
        cases = typed(CaseLines, cases, "cases")
        cases.check(expert)
    return replace(expert, name=typed(str, name, "name"), cases=cases)
