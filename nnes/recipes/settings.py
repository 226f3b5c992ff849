"""How to learn: the settings that every learner shares, and the choice of learner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nnes.errors import UsageError, choices
from nnes.options import TEXT, Kind, canonical, checked, declared, number, one_of, option, updated, values
from nnes.recipes.recall import RECALL
from nnes.training.published.settings import PRESETS, Published, from_preset
from nnes.training.search.settings import Search


def _class_weight(given: Any) -> str | dict[str, float]:
    if isinstance(given, str) and given.strip().lower() == "balanced":
        return "balanced"
    pairs = given.items() if isinstance(given, Mapping) else (part.rsplit(":", 1) for part in str(given).split(","))
    return {str(label).strip(): number(0, above=True).parse(weight) for label, weight in pairs}


def _names(given: Any) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given))


NAMES = Kind("a column's name, or a list of them", _names)
CLASS_WEIGHT = Kind("balanced, or weights such as fault:10,wear:2", _class_weight)


@dataclass(frozen=True)
class Settings:
    task: str | None = option(None, one_of("class", "value"), "What the target is (default: worked out from it)")
    effort: str = option("normal", one_of("quick", "normal", "thorough"), "How long the default learner searches")
    preset: str | None = option(None, one_of(*PRESETS), "A published method in place of the default learner")
    method: str = option(
        "gabp", one_of("gabp", "ga", "bp", "linear"), "The trainer; ga and bp are the preset's (default: the paper's)"
    )
    seed: int = option(0, number(0, 2**32, whole=True), "The same table, settings and seed give the same expert")
    time_limit: float | None = option(None, number(0, above=True), "Seconds, after which the best so far is returned")
    group: str | None = option(None, TEXT, "A column whose equal rows are held out together, such as a machine")
    order_by: str | None = option(None, TEXT, "A column of dates or numbers; held-out rows are always later ones")
    horizon: int | None = option(None, number(1, 1000, whole=True), "Learn a forecaster, for this many steps ahead")
    known: tuple[str, ...] | None = option(None, NAMES, "For a forecaster: columns whose future is known")
    split: str = option(
        "auto",
        one_of("auto", "random", "stratified", "row"),
        "How cases are held out: auto follows subjects and dates, stratified only subjects, random neither; "
        "row goes by row number",
    )
    class_weight: Any = option(None, CLASS_WEIGHT, "The cost of missing each class; it moves answers, not confidences")
    recall: Any = option(None, RECALL, "A class, and the share of it to find; it moves answers, not confidences")
    learner: Search | Published = field(default_factory=Search)

    def as_dict(self) -> dict[str, Any]:
        return values(self) | values(self.learner)


def resolve(given: Mapping[str, Any]) -> Settings:
    """Check the given settings, and fill in the rest. One that only the published methods have implies them."""
    named = {canonical(key): value for key, value in given.items() if value is not None}
    legal = declared(Settings) | declared(Search) | declared(Published)
    for key in named.keys() - legal:
        raise UsageError(f"There is no setting '{key}'. {choices(key, legal, most=len(legal))}")
    shared = checked(Settings, {key: value for key, value in named.items() if key in declared(Settings)})
    if shared.get("split") in ("random", "row") and shared.keys() & {"group", "order_by"}:
        raise UsageError(f"`split={shared['split']!r}` cannot also follow `group=` or `order_by=`. Leave one out.")
    own = {key: value for key, value in named.items() if key not in shared}
    if shared.get("method") in ("ga", "bp") or own.keys() - declared(Search):
        shared.setdefault("preset", "paper")
    if "preset" not in shared:
        return Settings(**shared, learner=updated(Search(), own))
    for key in own.keys() - declared(Published):
        raise UsageError(f"{key} belongs to the default learner, so it cannot go with the published methods' settings.")
    return Settings(**shared, learner=from_preset(shared["preset"], shared.get("method", "gabp"), own))


def as_given(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings alone, as plain data that `resolve` takes again."""
    resolved = resolve(given).as_dict()
    keys = [canonical(key) for key, value in given.items() if value is not None]
    return {key: resolved[key] for key in keys}
