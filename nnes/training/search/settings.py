"""The settings of the default learner. Each one left unset follows from the effort and the table's size."""

from dataclasses import dataclass

from nnes.options import number, option


@dataclass(frozen=True)
class Search:
    learning_rate: float = option(0.02, number(0, above=True), "Adam's peak rate")
