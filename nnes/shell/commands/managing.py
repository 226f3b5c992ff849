"""`use`, `rename`, `remove`, `backup` and `check`."""

import sys
from dataclasses import asdict
from pathlib import Path

from nnes.errors import Error, KnowledgeError, RecipeError, UsageError
from nnes.knowledge.location import locate
from nnes.knowledge.upkeep import Findings
from nnes.operations.browsing import plan_removal
from nnes.shell.command import EXPERT, Argument, Call, command
from nnes.views.blocks import Text
from nnes.views.formats import count, identity, title


@command(
    "use",
    Argument("name", metavar="NAME@VERSION", completes="expert", help="The version to make current"),
    examples=["use iris@1"],
)
def use(call: Call) -> None:
    """Roll an expert back or forward to one of its versions.

    No version is lost, and a bare NAME means this one from now on.
    """
    name = call.args.name
    if "@" not in name:
        raise UsageError(f"Say which version, as in {name}@1. To see them: versions {name}")
    expert = call.kb.use(name)
    call.screen.result(identity(expert), [Text(f"{expert.name} now means ", (title(expert), "result"), ".")])


@command(
    "rename",
    Argument("name", metavar="NAME", completes="expert", help="An expert"),
    Argument("new_name", metavar="NEW", help="Its new name"),
    examples=["rename iris flowers"],
)
def rename(call: Call) -> None:
    """Rename an expert, with all its versions."""
    old, new = call.args.name, call.args.new_name
    call.kb.rename(old, new)
    call.screen.result({"expert": new, "was": old}, [Text(f"Renamed {old} to {new}.")])


@command(
    "remove",
    EXPERT,
    Argument("-y", "--yes", action="store_true", help="Do not ask first"),
    examples=["remove iris@1", "remove iris --yes"],
)
def remove(call: Call) -> None:
    """Remove an expert, or one version of it, for good.

    Cases that no other version has are wiped from the file.
    """
    name, versions, whole = plan_removal(call.kb, call.args.name)
    what = f"{name} and its {count(len(versions), 'version')}" if whole else call.args.name
    if not (call.args.yes or _agrees(call, f"Remove {what} for good?")):
        raise Error("Nothing was removed.")
    current = call.kb.remove(call.args.name)
    report = Text(f"Removed {what}.", f" {name} means {name}@{current}." if current else "")
    call.screen.result({"expert": name, "removed": versions, "version": current}, [report])


def _agrees(call: Call, question: str) -> bool:
    if not sys.stdin.isatty():  # a script's next line must not be taken for consent
        raise UsageError(f"{question} There is no terminal to ask at, so say so with --yes.")
    try:
        return call.screen.read(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


@command(
    "backup",
    Argument("copy", metavar="COPY", completes="path", help="A new file, or the URL of an empty PostgreSQL database"),
    Argument("--force", action="store_true", help="Replace whatever is there"),
    examples=["backup saved.db", "backup mine.db --kb postgresql://me@server/plant"],
)
def backup(call: Call) -> None:
    """Copy the whole knowledge base, and check the copy.

    It is safe while others are writing, and works between a file and a server. The copy is a knowledge base like
    any other: give it to --kb.
    """
    with call.screen.progress() as progress:
        findings = call.kb.backup(call.args.copy, force=call.args.force, progress=progress)
    copy = str(locate(call.args.copy))
    call.screen.result(
        {"copy": copy, "experts": findings.experts, "versions": findings.versions},
        [Text(f"Copied {_contents(findings)} to {copy}, and checked the copy.")],
    )


@command(
    "check",
    Argument("subject", metavar="RECIPE|NAME", nargs="?", completes="source", help="A recipe, or a stored expert"),
    examples=["check", "check --kb saved.db", "check pumps.yaml", "check pumps"],
)
def check(call: Call) -> None:
    """Verify the knowledge base, or check the rules of a recipe or an expert.

    Every version must match its checksums, and still give its known answers to some made-up cases. Rules are checked
    for misspelt names, cycles, conflicts, conditions that never hold, and the cases that break them.
    """
    if call.args.subject:
        _check_rules(call, call.args.subject)
        return
    screen, database = call.screen, call.kb.database
    with screen.progress() as progress:
        findings = call.kb.check(progress)
    lines = findings.faults or [f"{database} is sound: {_contents(findings)}."]
    screen.result({"ok": not findings.faults, **asdict(findings)}, map(Text, lines))
    if findings.faults:
        raise KnowledgeError(
            f"{database} has {count(len(findings.faults), 'fault')}. Restore a backup, or remove what is damaged."
        )


def _check_rules(call: Call, subject: str) -> None:
    from nnes.operations.checking import check_expert, check_recipe
    from nnes.recipes.files import SUFFIXES

    is_recipe = Path(subject).suffix.lower() in SUFFIXES
    findings = check_recipe(subject) if is_recipe else check_expert(call.kb.load(subject))
    errors = sum(each.is_error for each in findings)
    listed = [{"line": each.line, "error": each.is_error, "message": each.text} for each in findings]
    lines = [Text(("Error: ", "error") if each.is_error else ("Warning: ", "warning"), each.text) for each in findings]
    call.screen.result({"ok": not errors, "findings": listed}, lines or [Text(f"Found nothing wrong with {subject}.")])
    if errors:
        raise RecipeError(f"{subject} has {count(errors, 'error')}.")


def _contents(findings: Findings) -> str:
    return f"{count(findings.versions, 'version')} of {count(findings.experts, 'expert')}"
