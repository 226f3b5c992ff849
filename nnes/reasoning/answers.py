"""An expert's answers. Each field is worked out when first read; with several targets, it is keyed by target."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.encoding.outputs import Verdicts, interpret
from nnes.network import Array
from nnes.reasoning.cautions import cautions

if TYPE_CHECKING:
    from nnes.reasoning.expert import Expert


def by_target(verdicts: Sequence[Verdicts], read: Callable[[Verdicts], Any]) -> Any:
    return read(verdicts[0]) if len(verdicts) == 1 else {each.target.name: read(each) for each in verdicts}


@dataclass(eq=False, repr=False)
class _Reasoned:
    expert: "Expert"
    facts: Array  # (attributes, cases)
    beliefs: Array  # (outputs, cases)
    variance: Array | None

    @cached_property
    def verdicts(self) -> list[Verdicts]:
        return interpret(self.expert.targets, self.beliefs, self.variance)


class Answer(_Reasoned):
    """The answer to one case."""

    @property
    def value(self) -> Any:
        """A label as the user wrote it, or a number in its own units."""
        return by_target(self.verdicts, lambda each: each.values.item())

    @property
    def confidence(self) -> Any:
        return by_target(self.verdicts, lambda each: None if each.confidences is None else each.confidences.item())

    @property
    def probabilities(self) -> Any:
        """By label, likeliest first. None for a value."""
        return by_target(self.verdicts, ranking)

    @property
    def interval(self) -> Any:
        """(low, high), which holds nine true values in ten. None for a class."""
        return by_target(self.verdicts, lambda each: None if each.intervals is None else (*each.intervals[0].tolist(),))

    @property
    def unknown(self) -> list[str]:
        return [self.expert.attributes[index].name for index in np.flatnonzero(np.isnan(self.facts))]

    @cached_property
    def notes(self) -> list[str]:
        return [note for _, note in cautions(self.expert, self.facts, self.verdicts)]

    def as_dict(self) -> dict[str, Any]:
        fields = ("value", "confidence", "probabilities", "interval", "unknown", "notes")
        return {"expert": self.expert.name, "version": self.expert.version} | {
            key: getattr(self, key) for key in fields
        }

    def __repr__(self) -> str:
        return f"Answer(value={self.value!r}, confidence={self.confidence!r}, interval={self.interval!r})"


def ranking(verdict: Verdicts) -> dict[str, float] | None:
    """The first case's probabilities by label, likeliest first."""
    pairs = zip(verdict.target.labels, verdict.beliefs[:, 0].tolist(), strict=False)
    return dict(sorted(pairs, key=lambda pair: -pair[1])) or None


@dataclass(eq=False, repr=False)
class Answers(_Reasoned):
    """The answers to a table, as NumPy arrays with a row for each of its rows."""

    rejected: Mapping[int, Mapping[int, str]] = field(default_factory=dict)  # unusable cells, by attribute and row

    @property
    def values(self) -> Any:
        return by_target(self.verdicts, lambda each: each.values)

    @property
    def confidences(self) -> Any:
        return by_target(self.verdicts, lambda each: each.confidences)

    @property
    def probabilities(self) -> Any:
        """(rows, classes); the columns follow `expert.classes`."""
        return by_target(self.verdicts, lambda each: each.probabilities)

    @property
    def intervals(self) -> Any:
        """(rows, 2): low and high."""
        return by_target(self.verdicts, lambda each: each.intervals)

    @cached_property
    def notes(self) -> Array:
        """Text for each row; empty where there is nothing to say."""
        notes = np.full(len(self), "", object)
        for rows, note in [*self._cell_notes(), *cautions(self.expert, self.facts, self.verdicts)]:
            earlier = notes[rows]
            notes[rows] = np.where(earlier == "", np.array(note, object), earlier + (" " + note))
        return notes

    def _cell_notes(self) -> list[tuple[Array, str]]:
        notes = []
        for index, attribute in enumerate(self.expert.attributes):
            unknown = np.isnan(self.facts[index])
            rows_by_text: dict[str, list[int]] = {}
            for row, text in self.rejected.get(index, {}).items():
                rows_by_text.setdefault(text, []).append(row)
            fault = "is not a usable number" if attribute.is_number else "was never seen"
            for text, rows in rows_by_text.items():
                unknown[rows] = False
                notes.append((np.array(rows), f"{attribute.name} '{text}' {fault}, so it counts as unknown."))
            if unknown.any():
                notes.append((np.flatnonzero(unknown), f"{attribute.name} is unknown."))
        return notes

    def __len__(self) -> int:
        return self.facts.shape[1]

    def __repr__(self) -> str:
        return f"Answers(values={self.values!r})"
