"""Extracted rules say which columns they cannot name."""

import numpy as np
import polars as pl


def test_rules_name_the_code_that_they_leave_out(cli):
    rng = np.random.default_rng(0)
    place, size = rng.integers(0, 120, 900), rng.normal(size=900).round(2)
    price = rng.normal(100, 10, 120)[place] + 5 * size
    pl.DataFrame({"postcode": 10000 + 37 * place, "size": size, "price": price}).write_csv("homes.csv")
    cli("learn homes.csv --method linear")
    assert "The network also reads postcode, which no extracted rule can name." in cli("rules homes --most 2").out
