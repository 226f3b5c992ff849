"""Make corrections stick: a case that was taught by hand is answered rightly, unless its like outvote it.

One case among hundreds hardly moves a network. So the network is fine-tuned on the corrections that it gets wrong,
while distillation holds its beliefs about other cases in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from nnes.arrays import Array, spaced
from nnes.expert import Expert
from nnes.learning.cases import TypedCases
from nnes.learning.expertise.effects import monotone_effects
from nnes.learning.expertise.joining import with_needed_background
from nnes.learning.expertise.stored import solved_dataset
from nnes.model.network import Network
from nnes.model.outputs import desired_outputs, spans, to_beliefs
from nnes.model.rules.inference import with_formulas
from nnes.model.targets import Target
from nnes.recipes.from_expert import recipe_of
from nnes.teaching.widening import reading_everything
from nnes.threads import one_thread
from nnes.training.adam import Adam
from nnes.training.dataset import Dataset
from nnes.training.gradient import Gradient, Likelihood
from nnes.training.monotone import MonotoneWeights

MOST_CORRECTIONS = 200  # the latest; forcing more would be learning the noise
NEAR = 0.25  # standard deviations
ANCHORS = 600  # stored cases, and as many synthetic ones, whose beliefs are held in place
DRAWS = 64  # completions of a correction that has unknown facts
ROUNDS, STEPS = 30, 10
SETTLING = 3  # rounds after all are right, in which the other beliefs recover
RATE = 0.004
FIRST_WEIGHT = 0.3  # of a missed correction, where each anchor has 1
GROWTH = 1.5  # of a correction's weight, in each round that it is still wrong
LEAD = 1.3  # how many times as likely as the next class the taught one must be, so that the answer is no toss-up


def same_facts(cases: TypedCases, case: int) -> Array:
    """The indices of the cases that have all of one case's known facts, itself among them.

    A case with unknown facts stands for many, and no network can part those from the cases with nearly its numbers.
    So for such a case a near number counts as the same.
    """
    known, same = ~np.isnan(cases.facts[:, case]), np.ones(cases.facts.shape[1], bool)
    for attribute, row in compress(cases, known):
        loose = attribute.is_number and np.isfinite(row[case]) and not known.all()
        same &= abs(row - row[case]) <= NEAR * row[np.isfinite(row)].std() if loose else row == row[case]
    return np.flatnonzero(same)


def upheld(cases: TypedCases, corrections: Sequence[int]) -> Array:
    """(targets, corrections): whether no other class has more cases with the same facts. The latest breaks a tie."""
    found, facts = np.zeros((len(cases.targets), len(corrections)), bool), cases.fingerprints(answers=False)
    latest = {facts[case]: case for case in corrections}
    for place, case in enumerate(corrections):
        alike = same_facts(cases, case)
        for row, (target, truth) in enumerate(zip(cases.targets, cases.truth, strict=True)):
            if target.labels:
                votes = np.bincount(truth[alike].astype(int)).astype(float)
                votes[int(truth[latest[facts[case]]])] += 0.5
                found[row, place] = votes[int(truth[case])] == votes.max()
    return found


def with_corrections(expert: Expert, cases: TypedCases, corrections: Sequence[int]) -> Expert:
    """The expert, fine-tuned if it must be. `corrections` are indices among its `cases`, the latest last."""
    kept = list(dict.fromkeys(reversed(corrections)))[:MOST_CORRECTIONS][::-1]
    if not (kept and expert.has_network):
        return _recording(expert, kept)
    own = cases.take(np.array(kept))
    truth = np.where(upheld(cases, kept), own.recoded(expert.targets), np.nan)
    with one_thread():
        goal = _Goal(own.recoded(expert.features), truth).within_rules(expert)
        if not goal.missed(expert).any():
            return _recording(expert, kept)
        expert = _recording(expert, kept)
        dataset = solved_dataset(expert)
        dataset = replace(dataset, monotone=monotone_effects(recipe_of(expert), expert.features, expert.targets))
        return _best_attempt(expert, goal, dataset)


def _best_attempt(expert: Expert, goal: "_Goal", dataset: Dataset) -> Expert:
    """A pruned network may lack the inputs that set a correction apart, and then reaches it only by moving others."""
    others = _other_cases(expert, dataset)
    before = [each.beliefs.argmax(axis=0) for each in expert.judge(others)]

    def harm(tuned: Expert) -> tuple[int, int]:
        after = [each.beliefs.argmax(axis=0) for each in tuned.judge(others)]
        return int(goal.missed(tuned).sum()), int(np.count_nonzero(np.not_equal(before, after)))

    tried = [expert, _fine_tuned(expert, goal, dataset)]
    if any(harm(tried[-1])) and (wider := reading_everything(expert, dataset)) is not expert:
        tried.append(_fine_tuned(with_needed_background(wider, dataset), goal, dataset))
    return min(tried, key=harm)


def _recording(expert: Expert, corrections: list[int]) -> Expert:
    return replace(expert, record=replace(expert.record, corrections=tuple(corrections)))


@dataclass(frozen=True, eq=False)
class _Goal:
    facts: Array  # (features, corrections), of which any may be unknown
    truth: Array  # (targets, corrections): the class to give, or NaN where any will do

    def within_rules(self, expert: Expert) -> "_Goal":
        """Without what a certain rule forbids, since no network can overturn that."""
        truth = self.truth.copy()
        for row, ruling in zip(
            truth, expert.rule_engine.rulings(self.facts) if expert.rule_engine else (), strict=False
        ):
            if (allowed := getattr(ruling, "allowed", None)) is not None:
                row[~allowed[np.nan_to_num(row).astype(int), np.arange(len(row))]] = np.nan
        return replace(self, truth=truth)

    def missed(self, expert: Expert, lead: float = 1) -> Array:
        """(targets, corrections): whether the taught class fails to lead the others by that factor."""
        found = np.zeros(self.truth.shape, bool)
        for missed, verdicts, truth in zip(found, expert.judge(self.facts), self.truth, strict=True):
            weighted = verdicts.beliefs * np.array(verdicts.target.class_weights or [1])[:, None]
            is_taught = np.arange(len(weighted))[:, None] == truth
            own, best_other = (weighted * is_taught).sum(axis=0), (weighted * ~is_taught).max(axis=0)
            missed[:] = ~np.isnan(truth) & (own <= lead * best_other)
        return found


@dataclass(frozen=True)
class _Calibrated(Likelihood):
    """The same cost, on the beliefs that the expert gives."""

    targets: tuple[Target, ...]

    def beliefs(self, outputs: Array) -> Array:
        return to_beliefs(self.targets, outputs.copy())


def _fine_tuned(expert: Expert, goal: _Goal, dataset: Dataset) -> Expert:
    """The network that misses the fewest corrections, in some rounds of Adam with rising weights on those it misses."""
    network = Network(expert.network.shape, expert.network.weights.astype(np.float32))
    anchors = _inputs(expert, np.hstack([_other_cases(expert, dataset), expert.background.sample(ANCHORS)]))
    draws = DRAWS if np.isnan(goal.facts[expert.averaged]).any() else 1
    completions = _inputs(expert, expert.background.draw(goal.facts, draws).reshape(len(goal.facts), -1))
    cost = _Calibrated((), expert.targets)
    held = cost.beliefs(network.forward(anchors)[0])
    holding, pulling = Gradient(network, cost, anchors.shape[1]), Gradient(network, cost, completions.shape[1])
    adam, monotone = Adam(network.weights), MonotoneWeights(network, dataset, expert.encoding)
    weights = FIRST_WEIGHT * goal.missed(expert, LEAD)  # (targets, corrections)
    best, fewest, settled = expert, goal.missed(expert).sum(), 0
    for _ in range(ROUNDS):
        for _ in range(STEPS):
            beliefs = cost.beliefs(network.forward(completions)[0])
            gradient = holding(anchors, held) + pulling(completions, _desired(expert, goal, beliefs, weights, draws))
            adam.step(gradient, RATE)
            monotone.project()
        tuned = replace(expert, network=Network(network.shape, network.weights.copy()))
        if (count := goal.missed(tuned).sum()) <= fewest:
            best, fewest = tuned, count
        missed = goal.missed(tuned, LEAD)
        weights = np.where(missed, np.maximum(weights * GROWTH, FIRST_WEIGHT), weights)
        if not missed.any() and (settled := settled + 1) > SETTLING:
            break
    return best


def _other_cases(expert: Expert, dataset: Dataset) -> Array:
    """A sample of the stored facts. The corrections are left out, as their old beliefs are the ones to change."""
    return dataset.facts[:, np.setdiff1d(spaced(len(dataset), ANCHORS), expert.record.corrections)]


def _inputs(expert: Expert, facts: Array) -> Array:
    return expert.encoding.encode(with_formulas(expert.rulebook, facts) if expert.written else facts)


def _desired(expert: Expert, goal: _Goal, beliefs: Array, weights: Array, draws: int) -> Array:
    """Desired outputs (outputs, corrections * draws), such that the error is the gradient of -log(mean belief).

    Each completion is pulled in proportion to its share of the taught class's belief, so the likeliest move first.
    """
    desired = beliefs.copy()
    for target, span, truth, weight in zip(expert.targets, spans(expert.targets), goal.truth, weights, strict=True):
        if target.labels:
            right = desired_outputs([target], truth.repeat(draws)[None])
            shares = (beliefs[span] * right).sum(axis=0).reshape(-1, draws) + 1e-12
            pull = (weight[:, None] * shares / shares.sum(axis=1, keepdims=True)).ravel()
            desired[span] += pull * (right - beliefs[span])
    return desired
