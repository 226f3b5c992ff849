"""Made-up series for the tests of forecasting."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl

import nnes

WEEK = np.array([0, 2, 3, 2, 5, -4, -8])


def times(count, step=timedelta(days=1), start=datetime(2024, 1, 1)):
    return [start + step * place for place in range(count)]


def days(count, start=datetime(2024, 1, 1)):
    return [each.date().isoformat() for each in times(count, start=start)]


def weekly(count=210, seed=0, level=50.0):
    """A wandering level, a weekly pattern and some noise. 1 January 2024 was a Monday."""
    rng = np.random.default_rng(seed)
    values = level + rng.normal(0, 0.5, count).cumsum() + np.resize(WEEK, count) + rng.normal(0, 0.5, count)
    return pl.DataFrame({"day": days(count), "sales": values.round(2)})


def shops(count=120):
    """Two shops of very different sizes. Yesterday's rain cuts sales, and today's offer lifts them."""
    parts = []
    for seed, (shop, size) in enumerate({"kiosk": 0.1, "store": 100.0}.items()):
        rng = np.random.default_rng(seed + 10)
        rain, offer = rng.exponential(3, count).round(1), rng.random(count) < 0.3
        sales = size * (weekly(count, seed)["sales"].to_numpy() - np.roll(rain, 1) + 10 * offer)
        columns = {
            "day": days(count),
            "shop": shop,
            "rain": rain,
            "offer": np.where(offer, "yes", "no"),
            "sales": sales,
        }
        parts.append(pl.DataFrame(columns))
    return pl.concat(parts)


def learn(table, **options):
    return nnes.learn(table, **{"method": "linear"} | options)
