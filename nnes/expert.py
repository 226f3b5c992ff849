"""`nnes.Expert` and `nnes.Answer`: thin methods over the model, its explanations and its interview.

Imports are late, so that a plain answer loads only the model.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.display import Displayed
from nnes.errors import UsageError
from nnes.model.answers import Answers
from nnes.model.inference import Inference
from nnes.model.model import Model
from nnes.model.outputs import interpret
from nnes.progress import Progress, silent

if TYPE_CHECKING:
    from nnes.consulting.consultation import Consultation
    from nnes.explaining.reasons import Reasons
    from nnes.explaining.rule_lists import Rules
    from nnes.model.series.forecasts import Forecasts


class Answer(Inference, Displayed):
    """The answer to one case."""

    expert: "Expert"

    @cached_property
    def most_helpful(self) -> str | None:
        """The unknown fact that an open rule needs, or else the most informative; None if none would help."""
        if not np.count_nonzero(np.isnan(self.facts)):
            return None
        from nnes.consulting.lookahead import Lookahead

        return Lookahead(self).most_helpful()

    @cached_property
    def reasons(self) -> "Reasons":
        from nnes.explaining.reasons import Reasons

        return Reasons(self)

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"most_helpful": self.most_helpful}


class Expert(Model, Displayed):
    """An expert never changes, and threads may share one."""

    def ask(self, facts: Mapping[str, Any] | None = None) -> Answer:
        """Answer one case from all or some of its facts. None is unknown, and "" is blank."""
        facts, ignored = facts or {}, self.record.ignored
        aside = [name for name in ignored if name in facts] if ignored else ()  # so that a whole row can be given
        known = self.parse({name: facts[name] for name in facts if name not in aside} if aside else facts)
        return Answer(self, known, aside, self.layout.cells(facts))

    def predict(self, table: Any, *, missing_ok: bool = False, **reading: Any) -> Answers:
        """Answer each row of a file, frame or dict of columns. `missing_ok` counts absent columns as unknown."""
        from nnes.model.facts import Cells  # late, because `ask` does not need polars
        from nnes.threads import one_thread

        table = self.read(table, **reading)
        with one_thread():
            cells = Cells(table, self.features, missing_ok)
            uncopied = cells.complete and not self.written and not self.widens_for_blanks
            verdicts = interpret(self.targets, self.believe(cells.by_column)) if uncopied else self.judge(cells.facts)
        return Answers(self, cells, verdicts)

    def forecast(self, table: Any = None, **reading: Any) -> "Forecasts":
        """The next steps of a series. Only a `Forecaster` has them."""
        raise UsageError(
            f"{self.name or 'This expert'} is no forecaster: it answers cases, with ask and predict. "
            "To forecast a series, learn its table with `horizon=1` or more."
        )

    def consult(self, facts: Mapping[str, Any] | None = None) -> "Consultation[Answer]":
        """Start an interview, from any facts that are known already."""
        from nnes.consulting.consultation import Consultation

        return Consultation(self.ask(), facts)

    def explain(self, facts: Mapping[str, Any]) -> "Reasons":
        """The reasons for the answer to one case."""
        return self.ask(facts).reasons

    def rules(self, most: int = 25, progress: Progress = silent) -> "Rules":
        """For each target, an ordered list of at most `most` IF-THEN rules that answers much as the network does."""
        from nnes.explaining.rule_lists import extract

        return extract(self, most, progress)

    def importance(self) -> dict[str, float]:
        """Each attribute's share of the influence on the answers, most important first."""
        totals = self.layout.totals(self.influence).tolist()
        shares = zip((attribute.name for attribute in self.attributes), totals, strict=True)
        return dict(sorted(shares, key=lambda pair: -pair[1]))
