"""An expert's knowledge, and the inference step from facts to beliefs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from nnes.arrays import Array
from nnes.errors import FactError, KnowledgeError, choices
from nnes.model.background.distribution import MOST_DRAWS, Background
from nnes.model.blanks import blank_variance
from nnes.model.columns import UNKNOWN, Attribute
from nnes.model.engine import Engine
from nnes.model.inputs import Encoding, FactRows
from nnes.model.kinds.layout import Layout, Told
from nnes.model.network import Network
from nnes.model.outputs import Verdicts, interpret
from nnes.model.ranges import Ranges
from nnes.model.rare_events import RareEvent, rare_event
from nnes.model.record import Cases, Record
from nnes.model.rules.written import Written
from nnes.model.targets import Target
from nnes.model.wording import Wording
from nnes.options import updated

if TYPE_CHECKING:
    from nnes.model.rules.inference import RuleEngine
    from nnes.model.rules.rulebook import Rulebook
    from nnes.model.solved import SolvedCases
    from nnes.tables.table import Table

MOST_SEARCHED = 60  # attributes, in a search for rules or counterfactuals
IMPORTANCE_BUDGET = 20_000  # synthetic cases times attributes


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The base of `nnes.Expert`. Explaining and consulting build on it, so it knows nothing of them."""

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
    written: Written = field(default_factory=Written)  # the rules and formulas of its recipe

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The user's columns."""
        return self.layout.columns

    @property
    def features(self) -> tuple[Attribute, ...]:
        """The rows of facts: one for a number or a category, and several for a column of another kind."""
        return self.encoding.attributes

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.features)

    @property
    def classes(self) -> Any:
        """The labels, in the order of the probabilities' columns; keyed by target where there are several."""
        labels = {target.name: list(target.labels) for target in self.targets}
        return labels if len(labels) > 1 else labels[self.targets[0].name]

    @property
    def has_network(self) -> bool:
        """False for an expert that has rules alone. Its network is an empty one, to which all classes are alike."""
        return len(self.background.bins) > 0

    @cached_property
    def rulebook(self) -> "Rulebook":
        from nnes.model.rules.rulebook import Rulebook  # late, because an expert with no rules never needs it

        return Rulebook(self.written, self.features, self.targets)

    @cached_property
    def rule_engine(self) -> "RuleEngine | None":
        if not self.written:
            return None
        from nnes.model.rules.inference import RuleEngine

        return RuleEngine(self.rulebook, self.engine, self.has_network)

    @cached_property
    def needed(self) -> Array:
        """(features,): the facts that an answer can depend on, through the network, a formula or a rule."""
        return self.rulebook.needed(self.encoding.used) if self.written else self.encoding.used

    @cached_property
    def mentioned(self) -> Array:
        """(features,): those that the network reads, that are declared, or that anything written names."""
        reads = self.rulebook.reads if self.written else {}
        names = set(reads).union(*reads.values())
        return self.encoding.used | [each.name in names or each.origin == "declared" for each in self.features]

    @cached_property
    def averaged(self) -> Array:
        """(features,): the needed facts that are averaged over when they are unknown. Only cases allow that."""
        return self.needed & (self.background.bins.sizes > 0) if self.written else self.needed

    @cached_property
    def rare_events(self) -> dict[str, RareEvent]:
        """By target, for those that have one."""
        scores, ruled = self.record.held_out, self.written.without_cases
        found = {
            each.name: rare_event(each, scores.get(each.name, {}), ruled.get(each.name, ())) for each in self.targets
        }
        return {name: event for name, event in found.items() if event}

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.features, self.record.rows)

    @cached_property
    def influence(self) -> Array:
        """(features,): permutation importance on synthetic cases, as shares of the total change in the beliefs."""
        used = np.flatnonzero(self.averaged)
        facts = self.background.sample(int(np.clip(IMPORTANCE_BUDGET // max(1, len(used)), 32, 1024)))
        beliefs, changes = self.believe(facts), np.zeros(len(facts))
        for index in used:
            original = facts[index].copy()
            facts[index] = np.roll(original, 1)
            changes[index] = abs(self.believe(facts) - beliefs).sum()
            facts[index] = original
        return changes / (changes.sum() or 1)

    def most_important(self, among: Array | bool = True) -> list[int]:
        """The indices of up to MOST_SEARCHED readable features marked in `among`, most important first."""
        shares = self.influence * among * self.layout.having("readable")
        return [index for index in np.argsort(-shares, kind="stable")[:MOST_SEARCHED].tolist() if shares[index]]

    @cached_property
    def solved(self) -> "SolvedCases":
        from nnes.model.solved import SolvedCases

        table = self.require_cases("Reasoning from similar cases").table()
        return SolvedCases(table, self.features, self.targets, self.record.ignored)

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
                f"{purpose} needs the cases, and this expert came without them. Ask for an export that has them."
            )
        return self.cases

    def index(self, name: str) -> int:
        """The row of a feature, or the first row of a column."""
        return self.layout.rows(self.attribute(name)).start

    def attribute(self, name: str) -> Attribute:
        """A column or a feature, however its name is typed."""
        if found := self.layout.find(name):
            return found
        if any(target.name == name for target in self.targets):
            raise FactError(f"{name} is what this expert answers, so it cannot be a fact.")
        if name in self.written.formulas:
            raise FactError(f"{name} is worked out as {self.rulebook.formulas[name]}, so give its parts instead.")
        if self.written and name in self.rulebook.values:
            raise FactError(f"{name} is concluded by rules, so give the facts that they read instead.")
        why = f" (it was set aside: {self.record.ignored[name]})" if name in self.record.ignored else ""
        raise FactError(
            f"There is no attribute '{name}'{why}. {choices(name, (each.name for each in self.attributes))}"
        )

    def parse(self, facts: Mapping[str, Any]) -> Array:
        """One case's values by name, to facts (features, 1)."""
        row, parsers = [UNKNOWN] * len(self.encoding.attributes), self._parsers
        try:  # a shortcut for the exact names of single features
            for name, given in facts.items():
                index, parse = parsers[name]
                row[index] = parse(given)
        except KeyError:
            for index, fact in self.told(facts).facts.items():
                row[index] = fact
        return np.array(row, float)[:, None]

    def told(self, facts: Mapping[str, Any], noticed: bool = False) -> Told:
        """Some values by name, to the rows that they give. With `noticed`, they are replies in an interview."""
        for name in facts:
            self.attribute(name)  # refuse a name that is not known
        return self.layout.told(facts, noticed)

    def believe(self, facts: FactRows) -> Array:
        """Beliefs (outputs, cases) of the network within the rules, from facts that leave nothing to average over."""
        return self.rule_engine.believe(np.asarray(facts, float)) if self.rule_engine else self.engine.believe(facts)

    def reason(self, facts: Array, draws: int = MOST_DRAWS) -> tuple[Array, Array | None]:
        """Beliefs from facts of which any may be unknown, and their variance over the unknown ones, if any."""
        gaps = np.isnan(facts)
        if not np.count_nonzero(gaps) or not (incomplete := gaps[self.averaged].any(axis=0)).any():
            return self.believe(facts), None
        if self.rule_engine:
            facts = self.rule_engine.circuit.marked(facts)
        beliefs, variance = np.zeros((2, self.network.shape.outputs, facts.shape[1]), np.float32)
        if not incomplete.all():
            beliefs[:, ~incomplete] = self.believe(facts[:, ~incomplete])
        averaged = self.background.average(self.believe, facts[:, incomplete], draws)
        beliefs[:, incomplete], variance[:, incomplete] = averaged
        return beliefs, variance

    def judge(self, facts: Array, draws: int = MOST_DRAWS) -> list[Verdicts]:
        """Each target's verdicts on facts (attributes, cases). Fewer Monte Carlo `draws` are faster but noisier."""
        if self.rule_engine is None:
            return interpret(self.targets, *self._moments(facts, draws))
        uncertain = self.widens_for_blanks or np.isnan(facts[self.averaged]).any()
        return self.rule_engine.judge(facts, self._moments(facts, draws) if uncertain else None)

    @cached_property
    def widens_for_blanks(self) -> bool:
        return any(target.blank_deviations for target in self.targets)

    def _moments(self, facts: Array, draws: int) -> tuple[Array, Array | None]:
        """As `reason`, with the variance that blanks add. An unknown fact adds its share, as it may be blank."""
        beliefs, variance = self.reason(facts, draws)
        if not self.widens_for_blanks:
            return beliefs, variance
        of_blanks = partial(blank_variance, self.features, self.targets)
        added = of_blanks(facts)
        rows = [index for target in self.targets for index, _ in target.blank_deviations]
        if (unknown := np.isnan(facts[rows]).any(axis=0)).any():
            added[:, unknown] = self.background.average(of_blanks, facts[:, unknown], draws)[0]
        return beliefs, added if variance is None else variance + added

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.encoding, self.network, self.targets)

    @cached_property
    def _parsers(self) -> dict[str, tuple[int, Callable[[Any], float]]]:
        return {each.name: (index, each.parse) for index, each in enumerate(self.features) if each.origin != "formula"}

    def __repr__(self) -> str:
        targets = ", ".join(target.name for target in self.targets)
        return f"<Expert {self.name}: {targets} from {len(self.attributes)} attributes, network {self.network.shape}>"
