"""A forecast's interval: the target's own reach at that level, times a factor for volatility and the steps ahead."""

from dataclasses import dataclass, fields, replace

from nnes.arrays import Array
from nnes.model.outputs import Verdicts
from nnes.model.targets import Target


@dataclass(frozen=True, eq=False)
class _Widened(Target):
    factors: Array | float = 1.0  # (cases,)

    def reach(self, values: Array) -> tuple[Array | float, Array | float]:
        below, above = super().reach(values)
        return below * self.factors, above * self.factors


def widened(verdicts: Verdicts, factors: Array) -> Verdicts:
    """The factors replace any that the verdicts had."""
    own = {each.name: getattr(verdicts.target, each.name) for each in fields(Target)}
    return replace(verdicts, target=_Widened(**own, factors=factors))
