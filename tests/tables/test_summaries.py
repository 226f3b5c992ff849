"""Rows that sum up others are left out, and rows that only look so are kept. All the tables are made up."""

import numpy as np
import pytest

from nnes.tables.read import read_batches

STATISTICS = {
    "Total": np.sum,
    "Average": np.mean,
    "Std. dev.": lambda rows, axis: np.std(rows, axis, ddof=1),
    "Median": np.median,
    "Max": np.max,
    "Minimum": np.min,
}


def line(labels, numbers):
    return ",".join([*labels, *(f"{number:.2f}" for number in numbers)])


def pumps(seed=0, sites=("north", "south", "east"), each=8):
    """The lines of each site's cases, and their numbers."""
    rng = np.random.default_rng(seed)
    numbers = {site: rng.normal([50, 900, 4], [12, 200, 1], (each, 3)).round(1) for site in sites}
    lines = {site: [line([f"{site[0]}{at}", site], row) for at, row in enumerate(numbers[site])] for site in sites}
    return lines, numbers


def text(lines):
    return "\n".join(["pump,site,temp,cost,vib", *lines]) + "\n"


def joined(lines):
    return [each for group in lines.values() for each in group]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("at_top", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        *([(name, "", name)] for name in STATISTICS),
        [(name, "", name) for name in STATISTICS],
        [("", "", "Total")],
        [("", "", "Average"), ("", "", "Std. dev.")],
        [("Kokku", "north", "Total")],
        [("Keskmine", "", "Average"), ("Hälve", "", "Std. dev.")],
        [("", "合计", "Total"), ("", "平均值", "Average")],
    ],
    ids=lambda rows: "+".join(row[0] or row[2].lower() for row in rows),
)
def test_summaries_at_either_end(rows, at_top, seed, read):
    lines, numbers = pumps(seed)
    summaries = [line(labels, STATISTICS[name](np.vstack(list(numbers.values())), axis=0)) for *labels, name in rows]
    table = read(text(summaries + joined(lines) if at_top else joined(lines) + summaries))
    assert table.frame.equals(read(text(joined(lines))).frame)
    assert f"line {2 if at_top else 26}" in table.notes[-1]


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("grand", [False, True])
@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["Subtotal", ""], "Total"),
        (["", "{} Total"], "Total"),
        (["", "{}"], "Total"),
        (["", ""], "Average"),
        (["Mean", "{}"], "Average"),
        (["Kokku", "{}"], "Total"),
    ],
)
def test_subtotals(labels, name, grand, above, read):
    lines, numbers = pumps()
    content = []
    for site in lines:
        summary = [line([label.format(site) for label in labels], STATISTICS[name](numbers[site], axis=0))]
        content += summary + lines[site] if above else lines[site] + summary
    if grand:
        content.append(line(["Grand total", ""], np.vstack(list(numbers.values())).sum(axis=0)))
    assert read(text(content)).frame.equals(read(text(joined(lines))).frame)


def test_means_of_groups_below_mixed_rows(read):
    lines, numbers = pumps()
    means = [line(["mean", site], numbers[site].mean(axis=0)) for site in lines]
    assert read(text(sorted(joined(lines), key=lambda each: each[1]) + means)).rows == 24


def test_a_total_among_nothing_but_numbers(read):
    rows = np.random.default_rng(0).integers(10, 99, (20, 2))
    assert read("a,b\n" + "\n".join(f"{a},{b}" for a, b in [*rows, rows.sum(axis=0)])).rows == 20


def test_a_total_with_later_cases_below_it(read):
    lines, numbers = pumps()
    total = line(["Total", ""], numbers["north"].sum(axis=0) + numbers["south"].sum(axis=0))
    assert read(text([*lines["north"], *lines["south"], total, *lines["east"]])).rows == 24


@pytest.mark.parametrize(
    "case",
    [
        "Total,north,52.1,880,4.2",
        "Max,south,49,1010,3.3",
        "flood,east,5000,90000,400",
        ",,50,900,4",
        "x,average,50,900,4",
    ],
)
@pytest.mark.parametrize("at", [0, 11, 24])
def test_a_case_that_only_looks_like_a_summary_stays(case, at, read):
    lines = joined(pumps()[0])
    assert read(text([*lines[:at], case, *lines[at:]])).rows == 25


def test_a_label_whose_numbers_disagree_is_named(read):
    table = read(text([*joined(pumps()[0]), "Average,north,61.5,700.5,5.5"]))
    assert table.rows == 25
    assert "Kept line 26" in table.notes[0]


@pytest.mark.parametrize("seed", range(20))
def test_small_counts_are_not_taken_for_totals(seed, read):
    rng = np.random.default_rng(seed)
    rows = rng.poisson(rng.choice([0.3, 2, 9]), (rng.integers(4, 60), rng.integers(1, 4)))
    names = ",".join("abc"[: rows.shape[1]])
    lines = [",".join([*map(str, row), rng.choice(["poor", "average", "good", ""])]) for row in rows]
    assert read("\n".join([f"{names},rating", *lines])).rows == len(rows)


@pytest.mark.parametrize("labels", [["Total", ""], ["", ""]])
def test_a_long_table_whole_and_in_batches(labels, read, saved):
    lines, numbers = pumps(each=4000)
    content = text([*joined(lines), line(labels, np.vstack(list(numbers.values())).sum(axis=0))])
    assert read(content).rows == sum(batch.rows for batch in read_batches(saved(content))) == 12_000
