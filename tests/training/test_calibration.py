"""Temperature scaling and conformal intervals, on made-up outputs whose right calibration is known."""

import numpy as np
import pytest

from nnes.learning.calibration import calibrated
from nnes.model.network import softmax
from nnes.model.targets import Target

CLASSES = Target("state", ("a", "b", "c"))


@pytest.mark.parametrize("sharpness", [0.25, 3])
def test_the_sharpness_that_drew_the_classes_is_recovered(sharpness):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2 / sharpness, (3, 20_000))
    truth = rng.multinomial(1, softmax(sharpness * scores).T).argmax(axis=1)
    (target,) = calibrated([CLASSES], scores, truth[None].astype(float))
    assert target.sharpness == pytest.approx(sharpness, rel=0.06)


def test_a_few_cases_all_right_do_not_give_certainty():
    truth = np.arange(6) % 3
    scores = np.eye(3)[truth].T
    (target,) = calibrated([CLASSES], scores, truth[None].astype(float))
    assert 0.85 < softmax(scores * target.sharpness).max() < 0.95


def test_the_margin_is_the_90th_percentile_of_the_errors_in_the_targets_unit():
    errors = np.random.default_rng(0).permutation(np.arange(1, 20) * (-1) ** np.arange(19))
    (target,) = calibrated([Target("price", centre=100, scale=5)], errors[None] / 5, np.full((1, 19), 100.0))
    assert target.margin == pytest.approx(18)  # a twentieth error has 18 chances in 20 of being smaller
