"""The settings of the published methods, and the presets that reproduce each source."""

from dataclasses import dataclass

from nnes.options import number, option


@dataclass(frozen=True)
class Published:
    learning_rate: float = option(0.1, number(0, above=True), "BP's first learning rate")


PRESETS = {"paper": Published(), "thesis": Published()}
