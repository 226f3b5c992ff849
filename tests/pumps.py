"""A small made-up maintenance log, with private columns, blanks and awkward text."""

import functools
from dataclasses import replace

import numpy as np

import nnes
from nnes.exchange.parts import take_apart
from nnes.exchange.plain import spelt

AWKWARD = ['said "no", twice', "two\nlines\r\n", "back\\n\\slash", "油泵 \x85 🙂", "'; DROP TABLE cases; --", None]


def log(rows=60, seed=0):
    rng = np.random.default_rng(seed)
    heat, noise = rng.uniform(20, 90, rows).round(1), rng.choice(["no", "yes", "01"], rows)
    return {
        "ticket": [f"T-{seed}-{row:04}" for row in range(rows)],
        "heat": heat.tolist(),
        "noise": noise.tolist(),
        "oil": [None if row % 7 == 0 else row % 5 / 4 for row in range(rows)],
        "remark": [AWKWARD[row % len(AWKWARD)] for row in range(rows)],
        "fault": np.where(heat > 60, "seal", np.where(noise == "yes", "bearing", "fine")).tolist(),
    }


@functools.cache
def expert(seed=0, **options):
    return nnes.learn(log(seed=seed), name="pumps", ignore=["ticket", "remark"], effort="quick", **options)


def nudged(original):
    """Another version, over the same cases."""
    return replace(original, network=replace(original.network, weights=original.network.weights * np.float32(1.01)))


def knowledge(of):
    """All that an expert knows, in a form that == compares."""

    def comparable(data):
        if isinstance(data, dict):
            return {key: comparable(item) for key, item in data.items()}
        return repr(spelt(data)) if isinstance(data, np.ndarray) else data

    return comparable(take_apart(of))
