"""Cases are held out the way that new cases will differ: by subject, by copy or by time. The tables are made up."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.errors import UsageError
from nnes.evaluation.folds import Folding, plan_folds

FAULTS = Path(__file__).parents[1] / "faults"
LINEAR, QUICK = {"method": "linear"}, {"effort": "quick"}
RANDOM, BY_DATE = {"by": "random", "column": None}, {"by": "time", "column": "sold"}


def held_out(expert):
    return expert.record.held_out[expert.targets[0].name]


def sales(drift=6.0, rows=400, seed=0):
    """A price that follows the size, and rises by `drift` over the rows."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    price = 3 * size + drift * np.arange(rows) / rows + rng.normal(0, 0.5, rows)
    days = [date(2020, 1, 1) + timedelta(day) for day in range(rows)]
    return pl.DataFrame({"sold": days, "size": size, "noise": rng.normal(size=rows), "price": price})


def wandering(rows=400):
    """A price whose level jumps every twenty rows, which no straight line in time can follow."""
    levels = np.random.default_rng(1).normal(0, 2, rows // 20).cumsum().repeat(20)
    return sales(0, rows).with_columns(price=pl.col("price") + levels)


def patients(count=80, visits=5):
    """Each has steady readings, and an outcome chosen at random."""
    rng = np.random.default_rng(0)
    readings = rng.normal(size=(6, count)).repeat(visits, axis=1) + rng.normal(0, 0.02, (6, count * visits))
    table = {"patient": np.arange(count).repeat(visits)} | {f"x{index}": row for index, row in enumerate(readings)}
    return pl.DataFrame(table | {"ill": rng.choice(["yes", "no"], count).repeat(visits)})


def test_subjects_are_held_out_whole_unless_a_random_split_is_asked_for():
    grouped, mixed = nnes.learn(patients(), **QUICK), nnes.learn(patients(), split="random", **QUICK)
    assert (grouped.record.validation, mixed.record.validation) == ({"by": "group", "column": "patient"}, RANDOM)
    assert held_out(grouped)["accuracy"] < 0.65 < 0.8 < held_out(mixed)["accuracy"]


def test_rows_that_differ_only_in_their_batch_are_copies():
    assert held_out(nnes.learn(FAULTS / "batches.csv", **QUICK))["accuracy"] < 0.62


def test_copies_may_differ_in_two_idle_columns():
    table = pl.read_csv(FAULTS / "batches.csv")
    table = table.insert_column(0, pl.Series("humidity", np.random.default_rng(0).normal(size=len(table))))
    case = table.select(pl.struct("x0", "x1").hash()).to_series().to_numpy()
    assert not any(set(case[train]) & set(case[test]) for train, test in plan_folds(table, Folding(), {}).splits)


def test_copies_of_a_few_rows_of_figures_are_held_out_together():
    plan = plan_folds(FAULTS / "payroll.csv", Folding(), {})
    bonus = plan.prepared.dataset.truth[0]
    assert not any(set(bonus[train]) & set(bonus[test]) for train, test in plan.splits)


@pytest.mark.parametrize("layout", [None, "%Y-%m-%d", "%d/%m/%Y", "%b %d, %Y", "%Y%m%d"])
def test_drifting_rows_are_tested_on_later_ones(layout):
    table = wandering().with_columns(pl.col("sold").dt.strftime(layout)) if layout else wandering()
    assert nnes.learn(table.sample(fraction=1, shuffle=True, seed=0), **LINEAR).record.validation == BY_DATE


def test_a_year_dates_the_rows_but_a_birth_year_does_not():
    table = wandering().with_columns(sold=1990 + pl.int_range(400) // 20)
    assert nnes.learn(table.rename({"sold": "year"}), **LINEAR).record.validation["by"] == "time"
    assert nnes.learn(table.rename({"sold": "birth_year"}), **LINEAR).record.validation == RANDOM


def test_a_year_may_have_two_digits_but_a_school_year_is_no_date():
    table = wandering().rename({"sold": "year"})
    for first, rows_each, by in [(70, 20, "time"), (1, 40, "random")]:
        numbered = table.with_columns(year=first + pl.int_range(400) // rows_each)
        assert nnes.learn(numbered, **LINEAR).record.validation["by"] == by


def test_a_few_blank_or_mistyped_dates_do_not_hide_drift():
    table = wandering().cast({"sold": str})
    table[3, "sold"], table[300, "sold"] = None, "soon"
    assert nnes.learn(table, **LINEAR).record.validation == BY_DATE


@pytest.mark.parametrize("seed", range(5))
def test_dated_rows_that_do_not_drift_are_held_out_at_random(seed):
    assert nnes.learn(sales(0, seed=seed), **LINEAR).record.validation == RANDOM


def test_intervals_hold_on_later_rows_better_than_a_random_splits():
    table, options = sales(), {"ignore": "sold", **QUICK}
    dated, mixed = (nnes.learn(table[:320], split=split, **options) for split in ("auto", "random"))
    assert (
        nnes.evaluate(mixed, table[320:]).score["coverage"] < 0.5 < nnes.evaluate(dated, table[320:]).score["coverage"]
    )


def test_learn_and_evaluate_agree_on_ordered_rows():
    table, options = wandering(200), {"order_by": "sold", **QUICK}
    assert held_out(nnes.learn(table, **options))["r2"] == pytest.approx(
        nnes.evaluate(table, **options).score["r2"], abs=0.01
    )


@pytest.mark.parametrize("numbered", [False, True])
def test_naming_the_time_keeps_its_trend_and_gives_the_same_expert(numbered):
    table = sales(rows=200)
    if numbered:
        table = table.with_columns(sold=1990 + pl.int_range(200) // 8)
    named, found = (nnes.learn(table[:160], **options, **QUICK) for options in ({"order_by": "sold"}, {}))
    assert named.predict(table[160:]).values == pytest.approx(found.predict(table[160:]).values)
    assert nnes.evaluate(named, table[160:]).score["r2"] > 0.85


def test_a_case_with_no_date_is_learned_from_but_not_tested():
    table = sales(rows=120).cast({"sold": str})
    table[100, "sold"] = None
    expert = nnes.learn(table, order_by="sold", **LINEAR)
    taught = nnes.teach(expert, [{"size": 1, "noise": 0, "price": 9}]).expert
    assert (taught.record.rows, held_out(taught)["cases"], taught.record.validation) == (121, 60, BY_DATE)


def test_a_time_that_was_set_aside_still_orders_the_rows_after_teaching():
    expert = nnes.learn(sales(rows=120), order_by="sold", ignore="sold", **LINEAR)
    taught = nnes.teach(expert, [{"size": 1, "noise": 0, "price": 9}]).expert
    assert (list(taught.record.ignored), taught.record.validation) == (["sold"], BY_DATE)


def test_the_trend_between_blocks_does_not_count_as_explained():
    table = sales(drift=60, rows=700)
    table = table.with_columns(price=pl.col("price") + np.random.default_rng(2).normal(0, 5, 700))
    options = {"order_by": "sold", **LINEAR}
    expert = nnes.learn(table[:600], **options)
    printed = held_out(expert)["r2"]
    assert printed == pytest.approx(nnes.evaluate(expert, table[600:]).score["r2"], abs=0.15)
    assert nnes.evaluate(table[:600], **options).score["r2"] == pytest.approx(printed, abs=0.01)
    compared = nnes.compare(table[:600], order_by="sold", only="linear").ways["linear"]["scores"]["price"]
    assert compared["r2"] == pytest.approx(printed, abs=0.01)


def test_no_later_row_changes_an_earlier_test():
    table = sales(rows=180)
    changed = pl.concat([table[:150], table[150:].with_columns(pl.col("size") * 50, pl.col("price") * -9)])
    options = {"order_by": "sold", "types": {"sold": "date"}, **QUICK}  # which columns stay is judged on all the rows
    before, after = (nnes.learn(each, **options).cases.held_out()["price"] for each in (table, changed))
    assert after[1, :60] == pytest.approx(before[1, :60], abs=1e-3)


def test_evaluate_and_compare_choose_folds_as_learn_does():
    table, how = wandering(), "3 blocks of later sold, each learned from all before it"
    evaluation = nnes.evaluate(table, **LINEAR)
    assert evaluation.how == nnes.compare(table, only="linear").how == how
    assert evaluation.score["rmse"] == pytest.approx(held_out(nnes.learn(table, **LINEAR))["rmse"], rel=0.01)
    for split in ("random", "stratified"):
        assert nnes.evaluate(table, split=split, **LINEAR).how == "5 stratified folds"


def test_with_subjects_and_dates_a_test_is_both_later_and_of_someone_else():
    table = wandering().insert_column(0, pl.Series("customer", [f"c{row % 50}" for row in range(400)]))
    plan, who = plan_folds(table, Folding(), {}), table["customer"].to_numpy()
    assert plan.validation.as_dict() == BY_DATE | {"group": "customer"}
    assert all(train.max() < test.min() and not set(who[train]) & set(who[test]) for train, test in plan.splits)


def test_classes_that_first_appear_later_count_as_mistakes():
    table = sales(rows=120).with_columns(price=pl.Series(["old"] * 70 + ["new"] * 30 + ["newest"] * 20))
    score = held_out(nnes.learn(table, order_by="sold", **QUICK))
    assert (score["cases"], score["classes"]["newest"]["recall"]) == (60, 0)


def test_a_random_split_cannot_also_follow_an_order():
    with pytest.raises(UsageError, match="cannot also follow"):
        nnes.learn(sales(), split="random", order_by="sold")


def test_the_report_says_how_cases_were_held_out_and_what_the_answer_leans_on(cli):
    wandering().write_csv("sales.csv")
    report = cli("learn sales.csv --method linear").out
    assert "Tested on later cases, by sold" in report
    assert "leans most on size" in report
    assert cli("learn sales.csv --name mixed --method linear --split random --json").json["validation"] == RANDOM
