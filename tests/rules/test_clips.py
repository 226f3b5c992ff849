"""A small run of the comparison with CLIPS."""

import pytest


def test_random_chained_rule_sets_conclude_as_clips_does():
    pytest.importorskip("clips")
    from benchmarks.rules import compare

    differing, answered = map(sum, zip(*(compare(seed, rows=6) for seed in range(20)), strict=True))
    assert differing == 0 and answered > 10
