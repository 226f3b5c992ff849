"""What an expert was told, one statement a line, so that two versions can be compared."""

from collections.abc import Iterator

from nnes.model.model import Model


def changed_statements(old: Model, new: Model) -> dict[str, list[str]]:
    """Those `removed` and those `added`. An edited one is both."""
    was, now = [*statements(old), *_declarations(old, new)], [*statements(new), *_declarations(new, old)]
    return {"removed": [each for each in was if each not in now], "added": [each for each in now if each not in was]}


def reworded_columns(old: Model, new: Model) -> list[str]:
    return [name for name in {**old.wording, **new.wording} if old.words(name) != new.words(name)]


def statements(expert: Model) -> Iterator[str]:
    written = expert.written
    for rule in written.rules:
        chance = f", with a chance of {rule.chance:g}" * (rule.chance != 1)
        because = f" ({rule.because})" * bool(rule.because)
        yield f"if {_spaced(rule.condition.text)} then {_spaced(rule.conclusion.text)}{chance}{because}"
    yield from (f"formula {name} = {_spaced(each.text)}" for name, each in written.formulas.items())
    yield from (f"ask for {name} only if {_spaced(each.text)}" for name, each in written.ask_if.items())
    for key in ("raises", "lowers"):
        yield from (f"{name} {key} {each}" for name, own in expert.record.guidance.get(key, {}).items() for each in own)
    for column in (*expert.attributes, *expert.targets):
        yield from (f"in {column.name}, '{spelling}' means '{label}'" for spelling, label in column.also)


def _declarations(expert: Model, other: Model) -> Iterator[str]:
    """Those that `other` lacks. A fact or class that has gained cases is still there, and so is no change."""
    facts, classes = {each.name for each in other.attributes}, {each.name: each.labels for each in other.targets}
    for name in (each.name for each in expert.attributes if each.origin == "declared" and each.name not in facts):
        yield f"the fact {name}, which only rules read"
    for name, labels in expert.written.without_cases.items():
        own = (label for label in labels if label not in classes.get(name, ()))
        yield from (f"the class {label} of {name}, which has no cases" for label in own)


def _spaced(text: str) -> str:
    return " ".join(text.split())
