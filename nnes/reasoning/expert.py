"""The expert: frozen knowledge, and the way from facts to answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.cells import Labels
from nnes.encoding.columns import UNKNOWN, Attribute, Target
from nnes.encoding.inputs import Encoding
from nnes.encoding.outputs import Verdicts, interpret
from nnes.errors import FactError, KnowledgeError, choices
from nnes.network import Array, Network
from nnes.options import updated
from nnes.reasoning.answers import Answer, Answers
from nnes.reasoning.background import MOST_DRAWS, Background
from nnes.reasoning.engine import Engine
from nnes.reasoning.record import Cases, Record
from nnes.reasoning.withheld import is_withheld, parse_any
from nnes.reasoning.wording import Wording

if TYPE_CHECKING:
    from nnes.reasoning.consultation import Consultation
    from nnes.reasoning.reasons import Reasons
    from nnes.reasoning.rules import Rules
    from nnes.reasoning.solved import Solved
    from nnes.tables.table import Table


@dataclass(frozen=True, eq=False, repr=False)
class Expert:
    encoding: Encoding
    network: Network
    targets: tuple[Target, ...]
    background: Background
    record: Record = field(default_factory=Record)
    wording: Mapping[str, Wording] = field(default_factory=dict)  # by column
    about: str = ""
    cases: Cases | None = None
    name: str = ""
    version: int | None = None  # set by a knowledge base

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        return self.encoding.attributes

    @property
    def classes(self) -> Any:
        """The labels, in the order of the probabilities' columns; keyed by target where there are several."""
        labels = {target.name: list(target.labels) for target in self.targets}
        return labels if len(labels) > 1 else labels[self.targets[0].name]

    def ask(self, facts: Mapping[str, Any] | None = None) -> Answer:
        """Answer one case from all or some of its facts. None is unknown, and "" is blank."""
        facts, ignored = facts or {}, self.record.ignored
        aside = [name for name in ignored if name in facts] if ignored else ()  # so that a whole row can be given
        known = self.parse({name: facts[name] for name in facts if name not in aside} if aside else facts)
        return Answer(self, known, *self.reason(known), aside)

    def predict(self, table: Any, *, missing_ok: bool = False, **reading: Any) -> Answers:
        """Answer each row of a file, frame or dict of columns. `missing_ok` counts absent columns as unknown."""
        from nnes.reasoning.facts import Cells  # late, because `ask` does without polars
        from nnes.threads import one_thread

        cells = Cells(self.read(table, **reading), self.attributes, missing_ok)
        with one_thread():
            if cells.rows and self.encoding.size and (beliefs := self._engine.believe_columns(cells.cells)) is not None:
                return Answers(self, cells, beliefs, None)
            return Answers(self, cells, *self.reason(cells.checked[0]))

    def consult(self, facts: Mapping[str, Any] | None = None) -> "Consultation":
        """Start an interview, from any facts that are known already."""
        from nnes.reasoning.consultation import Consultation

        return Consultation(self, facts)

    def explain(self, facts: Mapping[str, Any]) -> "Reasons":
        """The reasons for the answer to one case."""
        return self.ask(facts).reasons

    def rules(self, most: int = 25, progress: Callable[[str, None], None] = lambda *_: None) -> "Rules":
        """For each target, an ordered list of at most `most` IF-THEN rules that answers much as the network does."""
        from nnes.reasoning.rules import extract

        return extract(self, most, progress)

    def importance(self) -> dict[str, float]:
        """Each attribute's share of the influence on the answers, most important first."""
        shares = zip((attribute.name for attribute in self.attributes), self.influence.tolist(), strict=True)
        return dict(sorted(shares, key=lambda pair: -pair[1]))

    @cached_property
    def influence(self) -> Array:
        """(attributes,): the shares of `importance`, in the attributes' order."""
        from nnes.reasoning.importance import importance

        return importance(self)

    @cached_property
    def solved(self) -> "Solved":
        from nnes.reasoning.solved import Solved

        return Solved.of(self)

    def read(self, table: Any, **reading: Any) -> "Table":
        """Read a table that should have this expert's columns."""
        from nnes.tables.read import read_table
        from nnes.tables.reading import Reading

        return read_table(table, updated(Reading(), reading) if reading else Reading(), self.record.columns)

    def words(self, column: str) -> Wording:
        return self.wording.get(column) or Wording()

    def require_cases(self, purpose: str) -> Cases:
        if self.cases is None:
            raise KnowledgeError(
                f"{purpose} needs the cases, and this expert came without them. Ask for an export made --with-cases."
            )
        return self.cases

    def index(self, name: str) -> int:
        """The position of an attribute, however its name is typed."""
        index = self._names.find(name)
        if index is not None:
            return index
        if any(target.name == name for target in self.targets):
            raise FactError(f"{name} is what this expert answers, so it cannot be a fact.")
        why = f" (it was set aside: {self.record.ignored[name]})" if name in self.record.ignored else ""
        raise FactError(
            f"There is no attribute '{name}'{why}. {choices(name, (each.name for each in self.attributes))}"
        )

    def parse(self, facts: Mapping[str, Any]) -> Array:
        """One case's values by name, to facts (attributes, 1)."""
        row, parsers = [UNKNOWN] * len(self.encoding.attributes), self._parsers
        for name, given in facts.items():
            index, parse = parsers.get(name) or parsers[self.attributes[self.index(name)].name]
            row[index] = parse(given)
        return np.array(row, float)[:, None]

    def believe(self, facts: Array) -> Array:
        """The network's beliefs (outputs, cases), from facts (attributes, cases) that lack nothing it uses."""
        return self._engine.believe(facts)

    def reason(self, facts: Array, draws: int = MOST_DRAWS) -> tuple[Array, Array | None]:
        """Beliefs from facts of which any may be unknown, and their variance over the unknown ones, if any."""
        gaps = np.isnan(facts)
        if not np.count_nonzero(gaps) or not (partial := gaps[self.encoding.used].any(axis=0)).any():
            return self._engine.believe(facts), None
        beliefs, variance = np.zeros((2, self.network.shape.outputs, facts.shape[1]), np.float32)
        beliefs[:, ~partial] = self.believe(facts[:, ~partial])
        beliefs[:, partial], variance[:, partial] = self.background.average(self.believe, facts[:, partial], draws)
        return beliefs, variance

    def judge(self, facts: Array, draws: int = MOST_DRAWS) -> list[Verdicts]:
        """Each target's verdicts on facts (attributes, cases). Fewer `draws` give a rougher average, sooner."""
        return interpret(self.targets, *self.reason(facts, draws))

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.encoding, self.network, self.targets)

    @cached_property
    def _names(self) -> Labels:
        return Labels([attribute.name for attribute in self.attributes])

    @cached_property
    def _parsers(self) -> dict[str, tuple[int, Callable[[Any], float]]]:
        return {
            each.name: (index, partial(parse_any, each) if is_withheld(each) else each.parse)
            for index, each in enumerate(self.attributes)
        }

    def __repr__(self) -> str:
        targets = ", ".join(target.name for target in self.targets)
        return f"<Expert {self.name}: {targets} from {len(self.attributes)} attributes, network {self.network.shape}>"
