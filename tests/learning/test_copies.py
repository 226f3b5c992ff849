"""Equal facts are not always copies."""

import numpy as np

import nnes


def test_repeated_measurements_of_a_few_settings_are_not_copies():
    rng = np.random.default_rng(0)
    setting = rng.integers(4, size=400)
    table = {"mode": np.array(list("abcd"))[setting], "fan": np.where(setting < 2, "on", "off")}
    table |= {
        "valve": np.where(setting % 2, "open", "shut"),
        "heat": np.array([0, 30, 10, 90])[setting] + rng.random(400),
    }
    assert nnes.learn(table, method="linear").record.held_out["heat"]["r2"] > 0.99
