"""The settings of the published methods, and the presets that reproduce each source."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nnes.errors import UsageError
from nnes.options import Kind, checked, declared, number, one_of, option, values
from nnes.training.parsers import items, layer_sizes, whole

# The thesis's rules of thumb for one hidden layer, from the numbers of inputs, outputs and cases.
HIDDEN_RULES: dict[str, Callable[[int, int, int], int]] = {
    "between": lambda inputs, outputs, cases: round((inputs + outputs) / 2),
    "two-thirds": lambda inputs, outputs, cases: round(2 * (inputs + outputs) / 3),
    "root": lambda inputs, outputs, cases: round(math.sqrt(inputs * outputs)),
    "under-twice": lambda inputs, outputs, cases: 2 * inputs - 1,
    "cases": lambda inputs, outputs, cases: (cases - outputs) // (inputs + outputs + 1),
}


def _hidden(given: Any) -> tuple[int, ...] | str:
    word = str(given).strip().lower()
    return word if word in HIDDEN_RULES else layer_sizes(given, 10_000)


def _span(given: Any) -> tuple[float, float]:
    low, high = map(number(-100, 100).parse, items(given))
    if high - low < 1e-3:
        raise ValueError(given)
    return low, high


HIDDEN = Kind(f"sizes such as 8 or 8,4; none; or a rule: {', '.join(HIDDEN_RULES)}", _hidden)
SPAN = Kind("a low and a higher number within 100 of zero, such as 0.1,0.9", _span)
BATCH = Kind("all, or a whole number from 1", lambda given: given if given == "all" else whole(1).parse(given))
SHARE = number(0, 1)


@dataclass(frozen=True)
class Genetics:
    """The genetic algorithm's settings."""

    coding: str = option("real", one_of("real", "binary"), "How a genome holds each number")
    bits: int = option(20, whole(1, 52), "Bits for each number, in binary coding")
    population: int = option(30, whole(2, 100_000), "Individuals in each generation")
    generations: int = option(100, whole(1), "The GA's limit; the paper gives the GA alone 800")
    selection: str = option("tournament", one_of("roulette", "tournament"), "How parents are chosen")
    fitness: str = option(
        "scaled", one_of("scaled", "plain"), "Roulette's shares: worst error minus error, scaled linearly; or 1 / error"
    )
    tournament_size: int = option(3, whole(1, 1000), "Individuals in each tournament")
    crossing: str = option("blend", one_of("one-point", "uniform", "blend"), "How two parents' genes are mixed")
    crossover: float = option(0.8, SHARE, "The chance that a pair of parents is crossed")
    mutation: float = option(0.1, SHARE, "The chance that a bit flips, or that a real gene moves")
    mutation_spread: float = option(0.025, number(0, 1, above=True), "A real gene's typical move, over its range")
    elite: int = option(1, whole(0), "The best individuals that pass unchanged to the next generation")
    ga_stall: int = option(0, whole(0), "Stop the GA after this many generations without a 1% gain; 0 never does")

    def __post_init__(self) -> None:
        if self.elite >= self.population:
            raise UsageError(f"elite cannot be {self.elite}. It must be under the population, {self.population}.")
        if self.coding == "binary" and self.crossing == "blend":
            raise UsageError("Bits cannot be blended. With binary coding, crossing must be one-point or uniform.")


@dataclass(frozen=True)
class Published(Genetics):
    """The defaults are the paper's, with nnes's own choices where it is silent."""

    hidden: tuple[int, ...] | str = option((8,), HIDDEN, "The hidden layers")
    activation: str = option(
        "sigmoid", one_of("sigmoid", "bipolar", "softsign", "saturating", "relu"), "The hidden neurons' function"
    )
    output_activation: str = option("sigmoid", one_of("sigmoid", "identity", "exponential"), "The outputs' function")
    input_range: tuple[float, float] = option((0.0, 1.0), SPAN, "What each number's learned range is scaled to")
    target_range: tuple[float, float] = option((0.1, 0.9), SPAN, "What a value target is scaled to")
    cost_power: float = option(2.0, number(1, 10), "The p of the Lp cost; the error is the mean of |miss|^p")
    error_goal: float | None = option(
        None, number(0), "The error to stop at (default: 5% of the trivial guess's for classes, 1% for values)"
    )
    weight_limit: float = option(10.0, number(0, 100, above=True), "The GA keeps each weight within plus or minus this")
    first_population: str = option(
        "even", one_of("even", "laplace"), "The GA starts within 1 of zero, as BP does; or with density exp(-|w|)"
    )
    generations_per_weight: float | None = option(
        None, number(0, 1000, above=True), "In place of generations; the thesis suggests 5 to 10"
    )
    hand_over: float = option(0.0, SHARE, "The share of the GA's best that BP trains; at least one individual")
    first_weights: str = option(
        "even", one_of("even", "narrow"), "BP alone starts within 1 of zero; narrow keeps the first layer within 1/n"
    )
    epochs: int = option(2000, whole(1), "BP's limit")
    batch: int | str = option("all", BATCH, "Cases for each BP step; 1 is case by case, in random order")
    learning_rate: float = option(0.1, number(0, above=True), "BP's first learning rate")
    rate_rule: str = option("adaptive", one_of("fixed", "adaptive", "streak", "rprop", "adam"), "How BP's rate changes")
    momentum: float = option(0.0, number(0, 0.999), "The share of its last step that BP repeats")
    rate_growth: float = option(1.05, number(1, 10), "adaptive: the rate's factor when the error falls")
    rate_shrink: float = option(0.7, number(0, 1, above=True), "adaptive: the rate's factor when an epoch is undone")
    error_rise: float = option(0.04, SHARE, "adaptive: an epoch that raises the error by a larger share is undone")
    streak: int = option(1, whole(0), "streak: the rate grows once the error has fallen for more epochs running")
    rate_change: float = option(0.05, number(0, 0.999), "streak: what the rate gains, or the share that it loses")
    bp_stall: int = option(0, whole(0), "Stop BP after this many epochs without a 1% gain; 0 never does")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rate_rule == "rprop" and self.batch != "all":
            raise UsageError("Rprop needs the gradient of all the cases at once. Set batch=all.")
        if self.momentum and self.rate_rule in ("rprop", "adam"):
            raise UsageError(f"momentum cannot go with {self.rate_rule}. It needs rate_rule fixed, adaptive or streak.")
        low, high = self.target_range
        if (low < 0 and self.output_activation != "identity") or (high > 1 and self.output_activation == "sigmoid"):
            raise UsageError(
                f"{self.output_activation} outputs cannot span target_range {low:g},{high:g}. "
                "Narrow it, or add the setting output_activation=identity."
            )

    def hidden_sizes(self, inputs: int, outputs: int, cases: int) -> tuple[int, ...]:
        if isinstance(self.hidden, str):
            return (max(1, HIDDEN_RULES[self.hidden](inputs, outputs, cases)),)
        return self.hidden


# A setting, and the choice without which it has no effect.
NEEDS = {
    "bits": ("coding", "binary"),
    "mutation_spread": ("coding", "real"),
    "fitness": ("selection", "roulette"),
    "tournament_size": ("selection", "tournament"),
    **dict.fromkeys(["rate_growth", "rate_shrink", "error_rise"], ("rate_rule", "adaptive")),
    **dict.fromkeys(["streak", "rate_change"], ("rate_rule", "streak")),
}
GA_ONLY = {*declared(Genetics), "weight_limit", "first_population", "generations_per_weight"}
BP_ONLY = {"first_weights", "epochs", "batch", "learning_rate", "rate_rule", "momentum", "bp_stall"}
BP_ONLY |= {key for key, (choice, _) in NEEDS.items() if choice == "rate_rule"}

# For `maximise` and `minimise`: the classic binary GA.
FUNCTION_DEFAULTS = Genetics(
    coding="binary", selection="roulette", fitness="plain", crossing="one-point", crossover=0.9
)
CODINGS: dict[str, dict[str, Any]] = {
    "binary": {"coding": "binary", "crossing": "one-point", "mutation": 0.001},
    "real": {"coding": "real", "crossing": "blend", "mutation": 0.1},
}
PRESETS = {
    "paper": Published(ga_stall=10),
    "thesis": Published(
        **CODINGS["binary"],
        population=100,
        selection="roulette",
        crossover=0.7,
        elite=0,
        first_population="laplace",
        hidden=(4,),
        output_activation="identity",
        input_range=(0.1, 0.9),
        hand_over=0.05,
        first_weights="narrow",
        batch=1,
        learning_rate=0.3,
        rate_rule="streak",
        bp_stall=300,
    ),
}


def from_preset(name: str, method: str, given: Mapping[str, Any]) -> Published:
    """The preset as its source ran that method, then what the given settings imply, then those settings."""
    own = implied(checked(Published, given))
    alone: dict[str, Any] = {"generations": 800, "ga_stall": 0} if (name, method) == ("paper", "ga") else {}
    full_batch: dict[str, Any] = {"batch": "all"} if own.get("rate_rule") == "rprop" else {}
    return replace(PRESETS[name], **(alone | full_batch | CODINGS.get(own.get("coding", ""), {}) | own))


def implied(given: Mapping[str, Any]) -> dict[str, Any]:
    """The given settings, with the choice that each needs to have any effect, unless that is given too."""
    return dict(NEEDS[key] for key in given if key in NEEDS) | dict(given)


def in_force(settings: Published, method: str) -> dict[str, Any]:
    """The settings that bear on a method's result, as plain data."""
    unused = {"bp": GA_ONLY | {"hand_over"}, "ga": BP_ONLY | {"hand_over"}, "gabp": {"first_weights"}}[method]
    unused = unused | {key for key, (choice, needed) in NEEDS.items() if getattr(settings, choice) != needed}
    unused.add("generations" if settings.generations_per_weight else "generations_per_weight")
    return {key: value for key, value in values(settings).items() if key not in unused}
