"""Each of BP's rules, worked by hand."""

from dataclasses import replace

import numpy as np
import pytest

from nnes.model.network import Network, Shape
from nnes.training.gradient import Power
from nnes.training.published.backpropagation import Backpropagation, Gradients
from nnes.training.published.patterns import Patterns
from nnes.training.published.rates import RULES
from nnes.training.published.settings import Published
from nnes.training.stage import Stage


def rule(name, members=1, **settings):
    return RULES[name](np.zeros((members, 1)), Published(rate_rule=name, **settings))


def path(rule, gradients):
    """Where the one weight is after each gradient."""
    return [rule.step(np.array([[gradient]], float)) or rule.weights.item() for gradient in gradients]


def test_a_fixed_rate():
    assert path(rule("fixed"), [1, 2]) == pytest.approx([-0.1, -0.3])


def test_momentum_repeats_part_of_the_last_step():
    assert path(rule("fixed", momentum=0.5), [1, 1, 0]) == pytest.approx([-0.1, -0.25, -0.325])


def test_the_adaptive_rule_grows_keeps_or_undoes():
    adaptive = rule("adaptive", members=4)
    undone = adaptive.review(np.ones(4), np.array([0.9, 1.03, 1.05, np.nan]))
    assert undone.tolist() == [False, False, True, True]
    assert adaptive.rates.ravel() == pytest.approx([0.105, 0.1, 0.07, 0.07])


def test_the_streak_rule_adds_after_a_streak_and_multiplies_at_a_break():
    streak, rates = rule("streak", learning_rate=0.5, streak=2, rate_change=0.1), []
    for fell in [True, True, True, True, True, False, True, True, True]:
        assert not streak.review(np.ones(1), np.array([1 - fell / 2]))
        rates.append(streak.rates.item())
    assert rates == pytest.approx([0.5, 0.5, 0.6, 0.6, 0.6, 0.54, 0.54, 0.54, 0.64])


def test_rprop_heeds_only_the_sign():
    # Steps of 0.1 and 0.12; a turn halves the step and rests; then 0.06 and 0.072 back.
    assert path(rule("rprop"), [5, 0.01, -1, -1, -9]) == pytest.approx([-0.1, -0.22, -0.22, -0.16, -0.088])


def test_adam_follows_its_corrected_moments():
    mean, square = (0.9 * 0.1 * 2 + 0.1 * -1) / (1 - 0.9**2), (0.999 * 0.001 * 4 + 0.001 * 1) / (1 - 0.999**2)
    assert path(rule("adam"), [2, -1]) == pytest.approx([-0.1, -0.1 - 0.1 * mean / square**0.5])


def descend(seen=((True, True),), **settings):
    """A lone threshold, from 0, on two cases that want 1 and 3."""
    network = Network(Shape(0, (), 1), np.zeros((len(seen), 1), np.float32))
    patterns = Patterns(np.ones((1, 2), np.float32), np.array([[1, 3]], np.float32), Power())
    settings = replace(Published(rate_rule="fixed", epochs=1), **settings)
    bp = Backpropagation(Gradients(network, patterns, np.array(seen)), settings, np.random.default_rng(0))
    bp.run(Stage())
    return bp


def test_a_batch_epoch_follows_the_mean_squared_error():
    bp = descend()  # the slope of ((w - 1)² + (w - 3)²) / 2 at 0 is -4
    assert bp.best.item() == pytest.approx(0.4)
    assert bp.curve(0) == pytest.approx([5, 3.56])


def test_a_case_by_case_epoch_steps_after_each_case():
    # Halfway to 1 and then to 3, or the other way round.
    assert descend(batch=1, learning_rate=0.5).best.item() in (1.75, 1.25)


def test_an_undone_epoch_starts_again_more_slowly():
    bp = descend(rate_rule="adaptive", learning_rate=1.25, epochs=2)  # to 5, undone; then 4 * 0.875
    assert bp.best.item() == pytest.approx(3.5)
    assert bp.curve(0) == pytest.approx([5, 5, 3.25])


def test_each_member_learns_only_its_own_cases_and_stops_at_the_goal():
    bp = descend([[True, False], [False, True]], learning_rate=0.25, epochs=50, error_goal=0.1)  # halves each miss
    assert bp.best.ravel().tolist() == [0.75, 2.8125]
    assert bp.epochs.tolist() == [2, 4]


def test_saturation_stops_bp():
    assert descend(learning_rate=0.5, epochs=50, bp_stall=3).epochs.item() == 4  # the first epoch lands on the mean
