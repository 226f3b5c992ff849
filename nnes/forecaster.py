"""`nnes.Forecaster`: an expert on a series. Its attributes are lags, and its cases are the series' history.

Imports are late, so that `ask` loads no table library.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.arrays import Array, spaced
from nnes.cells import Labels
from nnes.errors import KnowledgeError, listing
from nnes.expert import Answer, Expert
from nnes.model.background.distribution import MOST_DRAWS
from nnes.model.columns import Column
from nnes.model.outputs import Verdicts
from nnes.model.ranges import Ranges
from nnes.model.series.engine import ForecastEngine
from nnes.model.series.series import Series
from nnes.model.series.widths import widened

if TYPE_CHECKING:
    from nnes.consulting.consultation import Consultation
    from nnes.model.series.forecasts import Forecasts
    from nnes.model.series.readings import Readings
    from nnes.model.solved import SolvedCases

MOST_SOLVED = 20_000  # lagged cases, for the reasons to cite
GROWTH = 0.5  # of its range, by which a series may pass that range before an answer says so


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecaster(Expert):
    series: Series

    def ask(self, facts: Mapping[str, Any] | None = None) -> Answer:
        """Answer from lagged facts. Given the time, it looks up in its history those that are not given."""
        facts, dated = self._with_lags(facts or {})
        answer = super().ask(facts)
        if dated is not None:  # a gap in the history widens the interval, and is noted
            answer.verdicts = [widened(answer.verdicts[0], self.series.widths(answer.facts) * dated.stretch)]
            answer.notes = [*(note for rows, note in dated.history_notes() if len(rows)), *answer.notes]
        return answer

    def judge(self, facts: Array, draws: int = MOST_DRAWS) -> list[Verdicts]:
        return [widened(super().judge(facts, draws)[0], self.series.widths(facts))]

    def consult(self, facts: Mapping[str, Any] | None = None) -> "Consultation[Answer]":
        return super().consult(self._with_lags(facts or {})[0])

    def _with_lags(self, facts: Mapping[str, Any]) -> tuple[Mapping[str, Any], "Forecasts | None"]:
        series = self.series
        finder = Labels([*series.keys, *series.columns])
        row = {finder.labels[at]: given for name, given in facts.items() if (at := finder.find(name)) is not None}
        if row.get(series.time) is None:
            return facts, None
        from nnes.model.series.forecasts import answer_time

        dated = answer_time(self, series, self.history_columns, self._stored("To answer for a time"), row)
        given = {name: fact for name, fact in facts.items() if finder.find(name) is None}
        lags = {name if name in self.record.ignored else self.attribute(name).name: given[name] for name in given}
        return dated.case(0) | lags, dated

    def predict(self, table: Any, *, missing_ok: bool = False, **reading: Any) -> "Forecasts":
        """Answer each row from the readings at least a horizon before it: the table's, and before those the stored."""
        from nnes.model.series.forecasts import answer_rows
        from nnes.threads import one_thread

        table = self.read(table, **reading)
        with one_thread():
            return answer_rows(self, self.series, self.history_columns, self.history, table, missing_ok)

    def forecast(self, table: Any = None, **reading: Any) -> "Forecasts":
        """The steps up to the horizon, after the stored history or after a table's."""
        from nnes.model.series.forecasts import joined, next_steps, unusable_note

        series, columns = self.series, self.history_columns
        if table is None:
            history = self._stored("To forecast")
            return next_steps(self, series, columns, history, history)
        table = self.read(table, **reading)
        rows, history, rejected = joined(series, columns, self.history, table)
        answers = next_steps(self, series, columns, history, rows)
        answers.table_notes = [*table.notes, *unusable_note(table, rejected)]
        return answers

    def _stored(self, purpose: str) -> "Readings":
        if self.history is None:
            raise KnowledgeError(
                f"{self.name or 'This forecaster'} came without its cases, so it holds no history. {purpose}, give "
                f"`forecast` a table of the latest readings, with {listing([*self.series.keys, *self.series.columns])}."
            )
        return self.history

    @cached_property
    def history_columns(self) -> tuple[Column, ...]:
        """The columns of the history, with the target first. Each reads its cells as its lags do."""
        lags = zip(self.series.lags[::-1], self.attributes[::-1], strict=True)
        first = {lag.column: attribute for lag, attribute in lags}
        return (self.targets[0], *(replace(first[name], name=name) for name in self.series.columns[1:]))

    @cached_property
    def history(self) -> "Readings | None":
        from nnes.model.series.readings import read_readings

        if self.cases is None:
            return None
        return read_readings(self.cases.table(), self.series, self.history_columns)[0].in_order(self.history_columns)

    @cached_property
    def solved(self) -> "SolvedCases":
        """The history as lagged cases, each under its time. They take turns at being each number of steps ahead."""
        from nnes.model.series.forecasts import lagged_table
        from nnes.model.series.lags import Lagger
        from nnes.model.solved import SolvedCases

        self.require_cases("Reasoning from similar cases")
        series, history = self.series, self.history
        assert history is not None
        readings = history.take(np.flatnonzero(history.solved)[spaced(int(history.solved.sum()), MOST_SOLVED)])
        ahead = 1 + np.arange(len(readings.keys)) % series.horizon
        facts = Lagger(series, self.history_columns, history).facts(readings.keys, ahead)
        whole = np.flatnonzero(~np.isnan(facts).any(axis=0))
        table = lagged_table([*self.attributes, *self.targets], np.vstack([facts, readings.cells[0]])[:, whole])
        places = readings.take(whole).as_table(series, self.history_columns, series.keys)
        return SolvedCases(
            replace(table, frame=places.frame.hstack(table.frame)), self.attributes, self.targets, series.keys
        )

    @cached_property
    def ranges(self) -> Ranges:
        """The target's lags are read less their level, so a forecast holds some way past their range."""
        room = [
            GROWTH * (each.high - each.low) * bool(lag.column)
            for lag, each in zip(self.series.lags, self.attributes, strict=True)
        ]
        wider = [
            replace(each, low=each.low - more, high=each.high + more)
            for each, more in zip(self.attributes, room, strict=True)
        ]
        return Ranges(wider, self.record.rows)

    @cached_property
    def engine(self) -> ForecastEngine:  # type: ignore[override]
        return ForecastEngine(self.series, self.encoding, self.network, self.targets[0])
