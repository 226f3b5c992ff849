"""After training: join a recipe's rules, declared facts and classes, and spellings to the network."""

from dataclasses import replace

import numpy as np

from nnes.arrays import Array
from nnes.expert import Expert
from nnes.learning.expertise.effects import effects_as_given
from nnes.learning.expertise.spellings import knowing_spellings
from nnes.learning.expertise.stored import with_cells
from nnes.learning.expertise.vocabulary import TOO_FEW, Vocabulary
from nnes.learning.screening import CONSTANT
from nnes.learning.splits import strata
from nnes.model.background.distribution import Background
from nnes.model.background.fitting import fit_background
from nnes.model.columns import UNKNOWN, Attribute
from nnes.model.network import Network
from nnes.model.record import CasesInMemory, Record
from nnes.model.rounding import rounded_range
from nnes.model.rules.written import Written
from nnes.model.with_rules import with_rules
from nnes.training.dataset import Dataset


def as_trained(expert: Expert) -> Expert:
    """The expert with no rules, and without the outputs for the classes that have no cases."""
    unlearned, shape = expert.written.without_cases, expert.network.shape
    kept = np.array(
        [label not in unlearned.get(each.name, ()) for each in expert.targets for label in each.labels or [""]]
    )
    layers = [layer[0] if at < len(shape.hidden) else layer[0][kept] for at, layer in enumerate(expert.network.layers)]
    network = Network(replace(shape, outputs=int(kept.sum())), np.concatenate([each.ravel() for each in layers])[None])
    counts = [len(each.labels) - len(unlearned.get(each.name, ())) for each in expert.targets]  # they come last
    targets = tuple(
        replace(each, labels=each.labels[:count], class_weights=each.class_weights[:count])
        for each, count in zip(expert.targets, counts, strict=True)
    )
    return replace(expert, network=network, targets=targets, written=Written())


def joined(expert: Expert, vocabulary: Vocabulary) -> Expert:
    """The expert with the recipe's rules. It keeps its network, its background and its scores."""
    recipe = vocabulary.recipe
    declared = [column for column, _ in vocabulary.declared if isinstance(column, Attribute)]
    expert = with_rules(_with_declared(expert, declared), Written(), declared, vocabulary.classes)
    features = tuple(knowing_spellings(each, recipe) for each in expert.features)
    targets = tuple(knowing_spellings(each, recipe) for each in expert.targets)
    expert = replace(_with_features(expert, features, dict(expert.background.arrays)), targets=targets)
    return with_rules(_with_record(expert, vocabulary), recipe.written)


def _with_declared(expert: Expert, declared: list[Attribute]) -> Expert:
    """The declared facts that it had, as they are declared now. Those that are no longer declared go."""
    now = {each.name: each for each in declared}
    kept = [at for at, each in enumerate(expert.features) if each.origin != "declared" or each.name in now]
    arrays = dict(expert.background.arrays)
    arrays |= {name: arrays[name][kept] for name in ("sizes", "steps")}
    return _with_features(expert, tuple(now.get(expert.features[at].name, expert.features[at]) for at in kept), arrays)


def _with_features(expert: Expert, features: tuple[Attribute, ...], arrays: dict[str, Array]) -> Expert:
    encoding = replace(expert.encoding, attributes=features)
    return replace(expert, encoding=encoding, background=Background(features, arrays))


def _with_record(expert: Expert, vocabulary: Vocabulary) -> Expert:
    """A set-aside column that rules read is a fact now, and is stored as one."""
    recipe, record, names = vocabulary.recipe, expert.record, {column.name for column, _ in vocabulary.declared}
    ignored = {name: why for name, why in record.ignored.items() if name not in names}
    aside = kept_from_network(record, expert)
    record = replace(record, ignored=ignored, guidance=effects_as_given(recipe) | ({"aside": aside} if aside else {}))
    if (cases := expert.cases) and names:
        cases = CasesInMemory(
            with_cells(cases.table(), vocabulary.declared), cases.held_out(), cases.filled(), cases.beliefs()
        )
    return replace(expert, record=record, cases=cases)


def kept_from_network(before: Record, expert: Expert) -> list[str]:
    """The facts that only rules may read, however many cases have them, since the user set their columns aside."""
    on_request = [name for name, why in before.ignored.items() if why not in (CONSTANT, TOO_FEW)]
    declared = {each.name for each in expert.features if each.origin == "declared"}
    return [name for name in (*before.guidance.get("aside", ()), *on_request) if name in declared]


def with_needed_background(expert: Expert, dataset: Dataset) -> Expert:
    """The expert with bins for every fact that an answer needs and the cases have, and none for a formula.

    `dataset` has the cases' facts for its first features.
    """
    facts = dataset.facts  # uncopied, unless the recipe has added features
    if added := len(expert.features) - len(facts):
        facts = np.vstack([facts, np.full((added, len(dataset)), UNKNOWN)])
    declared = np.array([each.origin == "declared" for each in expert.features])
    if declared.any():
        facts[declared] = expert.solved.given[declared]
    is_formula = np.array([each.origin == "formula" for each in expert.features])
    known, binned = ~np.isnan(facts).any(axis=1) & ~is_formula, expert.background.bins.sizes > 0
    wanted = expert.needed & known
    if not (wanted & ~binned).any() and not (binned & is_formula).any():
        return expert
    rng, classes = np.random.default_rng(expert.record.settings.get("seed", 0)), not expert.targets[0].is_number
    wanted = wanted if wanted.any() else known
    features = tuple(
        _with_range(each, row, dataset.individuals) if is_wanted else each
        for each, row, is_wanted in zip(expert.features, facts, wanted & declared, strict=True)
    )
    expert = _with_features(expert, features, dict(expert.background.arrays))
    found = fit_background(
        expert.encoding, np.nan_to_num(facts, posinf=np.inf), strata(dataset), dataset.individuals, rng, classes, wanted
    )
    return replace(expert, background=found)


def _with_range(attribute: Attribute, row: Array, individuals: Array) -> Attribute:
    """A number's bins lie within its range, which a declared one does not have yet."""
    low, high = rounded_range(row, individuals) if attribute.is_number else (0.0, 0.0)
    return replace(attribute, low=low, high=high)
