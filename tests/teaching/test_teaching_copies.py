"""Teaching tables in which many cases are equal. All but the Titanic's are made up."""

from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pumps
import pytest

import nnes
from nnes.teaching.teach import teach

TITANIC = pl.read_csv(Path(__file__).parents[1] / "faults" / "titanic.csv")
SHUFFLED = TITANIC.sample(fraction=1, shuffle=True, seed=0)
FIRST, SECOND = SHUFFLED.head(1100), SHUFFLED.tail(1101)


def learn(table):
    return nnes.learn(table, method="linear", effort="quick")


def counts(taught):
    return taught.added, taught.changed, taught.unchanged


def rows(expert):
    return expert.cases.table().frame.rows()


def flipped(table, *places):
    other = pl.col("Survived").replace({"Yes": "No", "No": "Yes"})
    return table.with_columns(Survived=pl.when(pl.int_range(pl.len()).is_in(places)).then(other).otherwise("Survived"))


def test_one_passenger_is_one_more_case():
    taught = teach(learn(TITANIC), [{"Class": "Crew", "Sex": "Male", "Age": "Adult", "Survived": "Yes"}])
    assert counts(taught) == (1, 0, 0)
    assert rows(taught.expert) == [*TITANIC.rows(), ("Crew", "Male", "Adult", "Yes")]


def test_the_other_half_is_refused_until_it_is_appended(cli):
    nnes.KnowledgeBase().save("titanic", learn(FIRST))
    SECOND.write_csv("second.csv")
    refused = cli("teach titanic second.csv")
    assert refused.code == 1 and "--append" in refused.err and "--key" in refused.err
    assert cli("teach titanic second.csv --append --key Class").code != 0
    assert cli("teach titanic second.csv --append --json").json["rows"] == 2201
    assert cli("teach titanic second.csv --json").json["unchanged"] == 1101


@pytest.mark.parametrize(
    ("batch", "expected"),
    [
        (FIRST, (0, 0, 1100)),
        (FIRST.sort("Class"), (0, 0, 1100)),
        (SECOND.head(500).reverse(), (0, 0, 500)),
        (SECOND, (601, 0, 500)),
        (SHUFFLED, (601, 0, 1600)),
        (flipped(FIRST, 0, 40, 1099), (0, 3, 1097)),
        (flipped(SECOND, 7), (601, 1, 499)),
    ],
)
def test_a_copy_of_a_learned_or_taught_table_doubles_nothing(batch, expected):
    expert = teach(learn(FIRST), SECOND.head(500), append=True).expert
    assert counts(teach(expert, batch)) == expected


@pytest.mark.parametrize("batch", [TITANIC.head(5), TITANIC.tail(2), SECOND.head(3), flipped(SHUFFLED, 3)])
def test_rows_that_may_be_new_or_stored_are_refused(batch):
    TITANIC.write_csv("titanic.csv")
    with pytest.raises(nnes.Error, match="cannot tell"):
        teach(learn("titanic.csv"), batch)


def test_a_log_is_taught_again_as_it_grows():
    expert, taught_so_far, visits = learn(FIRST), 0, SECOND.slice(5)
    for length in (2, 2, 3, 8, 30, 30):
        log = visits.head(length).with_columns(Survived_predicted=pl.lit("No"), time=pl.lit("2026-01-05 10:00"))
        log.write_csv("log.csv")
        taught = teach(expert, "log.csv")
        assert counts(taught) == (length - taught_so_far, 0, taught_so_far)
        expert, taught_so_far = taught.expert, length
    assert rows(expert) == FIRST.rows() + visits.head(30).rows()


def test_one_more_row_counts_though_it_equals_the_case_before_its_table():
    expert = teach(learn(FIRST), SECOND, append=True).expert
    assert counts(teach(expert, pl.concat([SECOND, FIRST.tail(1)]))) == (1, 0, 1101)


def test_row_numbers_that_start_again_name_no_case():
    first, second = (half.with_row_index("id") for half in (FIRST, SECOND))
    expert = learn(first)
    assert counts(teach(expert, FIRST.reverse().with_row_index("id"))) == (0, 0, 1100)
    assert counts(teach(expert, SECOND.with_row_index("id", offset=1100))) == (1101, 0, 0)
    with pytest.raises(nnes.Error, match="cannot tell"):
        teach(expert, second)


def test_a_stored_id_with_a_corrected_fact_is_not_doubled():
    log = pumps.log()
    log["heat"][3] = 33.3
    with pytest.raises(nnes.Error, match="a stored ticket comes with other facts"):
        teach(pumps.expert(), log)


def test_the_same_trials_run_again_overwrite_nothing():
    doses = np.arange(20) * 1.5
    with pytest.raises(nnes.Error, match="cannot tell"):
        teach(learn({"dose": doses, "growth": doses * 2}), {"dose": doses, "growth": doses * 2 + 0.1})


@pytest.mark.parametrize("seed", [*range(18), 51, 223])
def test_counts_and_cases_agree_with_a_plain_list_of_rows(seed):
    """Each row of a file is the index of a case in the list, so what is new is known."""
    rng, truth = np.random.default_rng(seed), []
    values = [2, 3, 6, 40][seed % 4]

    def new_cases(count):
        drawn = rng.integers(0, [values, values, 2], (count, 3))
        truth.extend((f"a{a}", f"b{b}", f"c{c}") for a, b, c in drawn)
        return list(range(len(truth) - count, len(truth)))

    def written(number, cases):
        pl.DataFrame([truth[case] for case in cases], ["a", "b", "c"], orient="row").write_csv(f"{number}.csv")
        return f"{number}.csv"

    files = [new_cases(200)]
    expert = nnes.learn(written(0, files[0]), method="linear", effort="quick")
    for step in rng.permutation(["batch", "batch", "same", "re-sorted", "longer", "longer", "corrected"]):
        before, number = len(truth), int(rng.integers(len(files)))
        if step == "batch":
            number = len(files)
            files.append(new_cases(int(rng.integers(2, 80))))
        elif step == "longer":
            files[number] = files[number] + new_cases(int(rng.integers(10, 40)))
        cases = rng.permutation(files[number]) if step == "re-sorted" else files[number]
        was = truth[cases[0]]
        if step == "corrected":
            truth[cases[0]] = (*was[:2], "c1" if was[2] == "c0" else "c0")
        added, changed = len(truth) - before, int(step == "corrected")
        try:
            taught = teach(expert, written(number, cases))
            assert counts(taught) == (added, changed, len(cases) - added - changed), step
        except nnes.Error as refusal:
            assert "append=True" in str(refusal) and "key=" in str(refusal)
            truth[cases[0]] = was
            if not added:
                continue
            taught = teach(expert, written(number, cases[-added:]), append=True)
        expert = taught.expert
        assert Counter(rows(expert)) == Counter(truth), step
