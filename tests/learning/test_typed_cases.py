from dataclasses import dataclass, replace

import numpy as np
import polars as pl

import nnes
from nnes.learning.acquire import acquire
from nnes.learning.cases import TypedCases
from nnes.learning.preparation import prepare
from nnes.learning.sources import gather
from nnes.model.columns import BLANK, Attribute
from nnes.model.targets import Target
from nnes.recipes.recipe import Recipe
from nnes.tables.notation import Notation
from nnes.tables.table import Table

LINEAR = Recipe(settings={"method": "linear"})


@dataclass(frozen=True)
class Measured(Attribute):
    """An attribute with a convention that learning knows nothing of."""

    instrument: str = ""


def made_up_cases():
    columns = (
        Measured("depth", notation=Notation(","), instrument="sonar"),
        Attribute("size", ("small", "medium", "large"), ordered=True),
        Target("yield", notation=Notation(",")),
    )
    depth = np.arange(20) / 4
    cells = np.array([[*depth[:-1], BLANK], np.arange(20) % 3, 2 * depth])
    return TypedCases(columns, cells, {}, Table(pl.DataFrame(schema=["depth", "size", "yield"])))


def test_typed_cases_give_the_same_expert_as_their_table():
    table, recipe = gather("flood", method="linear")
    direct, typed = acquire(table, recipe), acquire(prepare(table, recipe).typed_cases(), LINEAR)
    assert (typed.attributes, typed.targets) == (direct.attributes, direct.targets)
    assert np.array_equal(typed.network.weights, direct.network.weights)


def test_conventions_survive_learning_and_teaching():
    taught = nnes.teach(acquire(made_up_cases(), LINEAR), [{"depth": "9,5", "size": "large", "yield": 19}]).expert
    depth = taught.attributes[0]
    assert (depth.instrument, depth.notation.decimal, taught.targets[0].notation.decimal) == ("sonar", ",", ",")
    assert depth.high > acquire(made_up_cases(), LINEAR).attributes[0].high


def test_labels_and_blanks_are_those_of_the_cases_in_hand():
    cases = made_up_cases()
    cases = replace(cases, columns=(replace(cases.columns[0], blank=True), *cases.columns[1:]))
    depth, size = acquire(cases.take(np.flatnonzero(cases.facts[1] != 1)), LINEAR).attributes
    assert (depth.blank, size.labels, size.ordered) == (False, ("small", "large"), True)
    recoded = cases.take(np.array([1, 2, 19])).recoded([depth, size])
    assert np.array_equal(recoded, [[0.25, 0.5, np.nan], [np.nan, 1, np.nan]], equal_nan=True)
