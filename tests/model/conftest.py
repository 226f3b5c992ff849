"""Experts on made-up tables whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest

import nnes
from nnes.model.network import Network


def _pumps(rows, seed=0):
    """A pump fails when it is hot and not oiled. `echo` follows the heat, and `noise` and `paint` tell nothing."""
    rng = np.random.default_rng(seed)
    heat, oiled = rng.uniform(20, 100, rows).round(1), rng.choice(["yes", "no"], rows)
    return {
        "ticket": [f"T-{row:04}" for row in range(rows)],
        "heat": heat,
        "echo": (heat + rng.normal(0, 4, rows)).round(1),
        "oiled": oiled.tolist(),
        "noise": rng.normal(size=rows).round(2),
        "paint": rng.choice(["red", "green", "blue"], rows).tolist(),
        "state": np.where((heat > 60) & (oiled == "no"), "failed", "fine").tolist(),
    }


@pytest.fixture(scope="session")
def pump_table():
    return _pumps


@pytest.fixture(scope="session")
def pumps():
    """The paper's network, which reads every attribute."""
    return nnes.learn(_pumps(600), name="pumps", ignore="ticket", preset="paper", method="bp")


@pytest.fixture(scope="session")
def pumps_ignoring_echo(pumps):
    """The same expert, with every weight from `echo` set to zero."""
    network = Network(pumps.network.shape, pumps.network.weights.copy())
    network.layers[0][..., np.flatnonzero(pumps.encoding.sources == pumps.index("echo"))] = 0
    return replace(pumps, network=network)


@pytest.fixture(scope="session")
def prices():
    rng = np.random.default_rng(0)
    area, rooms = rng.uniform(30, 200, 400).round(), rng.integers(1, 6, 400)
    table = {"area": area, "rooms": rooms, "price": 2 * area + 30 * rooms + rng.normal(0, 5, 400)}
    return nnes.learn(table, name="prices", effort="quick")
