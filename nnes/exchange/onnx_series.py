"""A forecaster's own steps in ONNX, before and after its network. They mirror `nnes.model.series.engine`.

The graph takes the lagged attributes. It cannot carry the step from a history to those lags.
"""

from collections.abc import Callable

import numpy as np

from nnes.arrays import Array
from nnes.exchange.onnx_graph import DOUBLE, FIRST_AXIS, FLOAT, Graph, Tensor
from nnes.forecaster import Forecaster
from nnes.model.columns import Attribute
from nnes.model.series.engine import HARMONICS, relative_parts
from nnes.model.series.series import AHEAD, Lag


class SeriesGraph:
    def __init__(self, node: Graph, expert: Forecaster, read: Callable[[Attribute], Tensor]) -> None:
        """`read` gives an attribute's facts (cases,) as doubles."""
        self.node, self.series, self.attributes = node, expert.series, expert.attributes
        self.target, self.rows = expert.targets[0], [read(each) for each in self.attributes]
        self.facts = node("Concat", *map(self._as_row, self.rows), axis=0)  # (attributes, cases)
        self.volatility = self._mixed(self.series.volatility)
        starts = np.array([each.start for each in self.series.regressions], float)[:, None]
        ends = np.append(starts[1:], np.inf)[:, None] - 0.5
        starts = np.append(-np.inf, starts[1:])[:, None] - 0.5
        ahead = self.rows[self.series.lags.index(Lag(AHEAD)) if self.series.horizon > 1 else 0]
        within = node("And", node("Greater", ahead, starts), node("LessOrEqual", ahead, ends))
        self.chosen = node("Cast", within, to=DOUBLE)  # (regressions, cases): 1 for each case's own

    def relative_facts(self) -> dict[str, Tensor]:
        """By attribute, for those that the network does not read as they are."""
        node, base = self.node, self.series.base
        changes = {
            index: node("Sub", self.rows[index], self.rows[base]) for index in self.series.levels if index != base
        }
        changes |= {index: self.rows[index] for index in self.series.yearly}
        return {self.attributes[index].name: node("Div", change, self.volatility) for index, change in changes.items()}

    def outputs(self, network: Tensor) -> Tensor:
        """(1, cases): the forecast in the target's scale, from the network's outputs (1, cases)."""
        node, series = self.node, self.series
        slopes, relative = (
            np.array([getattr(each, part) for each in series.regressions]) for part in ("slopes", "relative")
        )
        learned = node("Mul", node("Cast", network, to=DOUBLE), np.array(series.network_gain))
        units = node("Add", node("Add", learned, np.array(series.network_shift)), self._own(relative, self._inputs()))
        value = node("Add", self._own(slopes, self.facts), node("Mul", units, self.volatility))
        return node("Div", node("Sub", value, np.array(float(self.target.centre))), np.array(float(self.target.scale)))

    def widths(self) -> Tensor:
        own = self.node("MatMul", np.array([each.width for each in self.series.regressions], float), self.chosen)
        return self.node("Mul", own, self._mixed(self.series.spread))

    def _inputs(self) -> Tensor | None:
        node, rows = self.node, []
        for index, coding in relative_parts(self.series, self.attributes):
            row = self._as_row(self.rows[index])
            if coding == "labels":
                codes = np.arange(len(self.attributes[index].labels), dtype=np.float32)[:, None]
                rows.append(node("Cast", node("Equal", node("Cast", row, to=FLOAT), codes), to=DOUBLE))
            elif coding == "harmonics":  # in floats, since some runtimes have no cosine of a double
                angles = node("Cast", node("Mul", row, HARMONICS[:, None]), to=FLOAT)
                rows += [node("Cast", node(wave, angles), to=DOUBLE) for wave in ("Sin", "Cos")]
            else:
                rows.append(row)
        return node("Concat", *rows, axis=0) if rows else None

    def _own(self, weights: Array, inputs: Tensor | None) -> Tensor:
        """(1, cases): each case's own regression. `weights` is (regressions, inputs + 1), with the constant last."""
        node = self.node
        every = node("Add", node("MatMul", weights[:, :-1], inputs), weights[:, -1:]) if inputs else weights
        return node("ReduceSum", node("Mul", every, self.chosen), FIRST_AXIS)

    def _mixed(self, weights: tuple[float, ...]) -> Tensor:
        sizes = self.node("MatMul", np.array(weights[:-1], float), self.node("Abs", self.facts))
        return self.node("Add", sizes, np.array(float(weights[-1])))

    def _as_row(self, cells: Tensor) -> Tensor:
        return self.node("Unsqueeze", cells, FIRST_AXIS)
