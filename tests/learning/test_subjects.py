"""An expert knows nobody: it reads no subject's code, and keeps no individual's figures. The tables are made up."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.evaluation.folds import Folding, plan_folds
from nnes.learning.preparation import prepare
from nnes.learning.screening import IDENTIFIES_SUBJECT
from nnes.learning.sources import gather
from nnes.model.rounding import rounded_range

FAULTS = Path(__file__).parent.parent / "faults"


def prepared(source, **options):
    table, recipe = gather(source, **options)
    return prepare(table, recipe)


def visits(name, values, each, trait=True):
    """A few rows for each value, whose age is constant if it is a `trait`."""
    rng, rows = np.random.default_rng(0), len(values) * each
    age = rng.integers(20, 80, len(values)).repeat(each) if trait else rng.integers(20, 80, rows)
    level = rng.normal(size=rows).round(2)
    return pl.DataFrame({name: np.repeat(values, each), "age": age, "level": level, "ill": level > 0})


def codes(count):
    return [f"K{number * 7}" for number in range(count)]


def numbers(count):
    return np.random.default_rng(1).choice(np.arange(10_000, 99_999), count, replace=False)


def staff(people, each, seed=0):
    rng = np.random.default_rng(seed)
    salary, debt = (rng.choice(np.arange(21_001, 99_999, 2), people, replace=False) for _ in range(2))
    figures = {"salary": salary, "debt": debt, "bonus": (salary * 0.3 - debt * 0.1 + 9000).astype(int) | 1}
    return pl.DataFrame({name: column.repeat(each) for name, column in figures.items()})


def exported(expert, tmp_path):
    base = nnes.KnowledgeBase(tmp_path / "experts.db")
    base.save("people", expert)
    base.export("people", tmp_path / "people.yaml")
    return (tmp_path / "people.yaml").read_text()


def figures_kept(expert, tmp_path):
    """The numbers in the export, and those that a sum or two would give."""
    kept = [float(text) for text in re.findall(r"\d+(?:\.\d+)?", exported(expert, tmp_path))]
    bins = expert.background.bins
    kept += [*bins.centres, *(bins.centres - bins.spreads), *(bins.centres + bins.spreads)]
    kept += [ramp.origin + end / ramp.gain for ramp in expert.encoding.ramps for end in (0, 1, ramp.low, ramp.high)]
    return set(np.round(kept, 1))


@pytest.mark.parametrize(
    ("name", "values", "each", "trait"),
    [
        ("patient", codes(12), 30, False),
        ("CustomerID", numbers(60), 4, False),
        ("id", np.arange(80), 6, True),
        ("file no", numbers(60), 4, True),
        ("Kürzel", codes(60), 3, False),
        ("Kürzel", codes(60), 10, True),
        ("Kürzel", np.arange(60), 5, True),
        ("n° dossier", codes(20), 15, False),
        ("Nº de expediente", numbers(20), 15, False),
        ("Fallnummer", numbers(8), 30, True),
        ("病历号", codes(20), 8, False),
        ("tunnus", [f"D-{number}" for number in numbers(20)], 15, True),
    ],
)
def test_a_subject_is_set_aside(name, values, each, trait):
    found = prepared(visits(name, values, each, trait))
    assert (found.ignored, found.subject) == ({name: IDENTIFIES_SUBJECT}, name)
    assert np.bincount(found.dataset.subjects).tolist() == [each] * len(values)


@pytest.mark.parametrize(
    ("name", "values", "each", "trait"),
    [
        ("city", codes(15), 4, True),
        ("Stadt", codes(15), 4, True),
        ("Farbe", codes(40), 5, False),
        ("machine_id", codes(20), 5, True),
        ("n° machine", codes(20), 5, True),
        ("Maschinen-Nr.", numbers(30), 5, True),
        ("kone", [f"M-{1001 + number}" for number in range(20)], 15, True),
        ("variété", codes(60), 3, True),
        ("postcode", codes(200), 4, True),
        ("year", np.arange(1980, 2020), 5, True),
        ("salary", numbers(60), 4, True),
        ("staff", np.arange(5, 200, 3), 4, False),
        ("customer", ["trade", "retail", "export"], 40, False),
    ],
)
def test_lasting_categories_and_repeated_measurements_stay(name, values, each, trait):
    found = prepared(visits(name, values, each, trait))
    assert (found.ignored, found.subject) == ({}, None)


SURNAMES = ["Aho", "Eskola", "Halla", "Ilves", "Kari", "Laine", "Niemi", "Oja", "Palo", "Salo", "Tuomi", "Vuori"]


@pytest.mark.parametrize(
    ("name", "values", "trait", "is_subject"),
    [
        ("tunnus", codes(6), False, True),
        ("n° inscription", numbers(12), False, True),
        ("nimi", SURNAMES, True, True),
        ("joukkue", SURNAMES, False, False),  # a team has a sex, but not one age
        ("palkka", numbers(12), True, False),  # a salary is constant too, but nothing says that it is a code
    ],
)
def test_values_that_each_have_one_sex_may_be_people(name, values, trait, is_subject):
    table = visits(name, values, 20, trait).insert_column(
        1, pl.Series("sp", np.resize(["M", "F"], len(values)).repeat(20))
    )
    assert (prepared(table).subject == name) == is_subject


def test_a_table_sorted_by_sex_does_not_make_people_of_its_groups():
    table = visits("tunnus", codes(6), 60).insert_column(1, pl.Series("sex", np.tile(np.repeat(["M", "F"], 30), 6)))
    assert prepared(table).subject is None


def test_one_subject_may_have_far_more_visits_than_the_rest():
    table = visits("n° dossier", [*codes(20), *codes(1) * 7], 1, trait=False)
    assert prepared(table).subject == "n° dossier"


def test_a_few_file_numbers_stay_out_of_the_export(tmp_path):
    expert = nnes.learn(visits("n° dossier", [f"D-{number}" for number in numbers(20)], 15), method="linear")
    assert not re.search(r"D-\d{5}", exported(expert, tmp_path))


def test_a_postcode_is_not_a_subject():
    assert prepared(FAULTS / "zip.csv").ignored == {}


def test_a_name_on_copies_of_one_record_is_a_subject():
    table = staff(12, 12).insert_column(0, pl.Series("Mitarbeiter", np.repeat(codes(12), 12)))
    assert prepared(table).subject == "Mitarbeiter"


def test_giving_its_type_keeps_a_subject():
    found = prepared(FAULTS / "clinic.csv", types={"patient": "category"})
    assert (found.ignored, found.subject) == ({}, None)


@pytest.mark.parametrize("options", [{}, {"ignore": ["patient"]}])
def test_a_subjects_rows_stay_in_one_fold(options):
    plan = plan_folds(FAULTS / "clinic.csv", Folding(), options)
    patients = plan.prepared.table.column("patient").to_numpy()
    assert plan.how == "5 folds that keep each patient together"
    assert all(not set(patients[train]) & set(patients[test]) for train, test in plan.splits)


def test_the_clinics_export_names_no_patient(tmp_path):
    expert = nnes.learn(FAULTS / "clinic.csv", effort="quick")
    assert not re.search(r"P-\d{4}", exported(expert, tmp_path))


def test_no_row_of_the_payroll_can_be_read_back(tmp_path):
    table = pl.read_csv(FAULTS / "payroll.csv")
    expert = nnes.learn(table, effort="quick")
    assert not figures_kept(expert, tmp_path) & set(table.select("salary", "debt", "bonus").to_numpy().ravel())
    assert len(expert.background.mixture) == 1


@pytest.mark.parametrize("method", ["linear", None])
@pytest.mark.parametrize(("people", "each"), [(4, 1), (4, 30), (10, 1), (25, 8), (150, 1)])
def test_no_individuals_figure_is_kept(people, each, method, tmp_path):
    table = staff(people, each, seed=people)
    expert = nnes.learn(table, effort="quick", **({"method": method} if method else {}))
    assert not figures_kept(expert, tmp_path) & set(table.to_numpy().ravel())


def test_a_salary_is_rounded_though_no_column_names_its_owner(tmp_path):
    table = staff(12, 12)
    hours = pl.Series("hours", np.random.default_rng(0).normal(size=len(table)))
    expert = nnes.learn(table.clone().insert_column(0, hours), effort="quick")
    assert not figures_kept(expert, tmp_path) & set(table.to_numpy().ravel())


def test_groups_and_bins_count_a_subject_once():
    table = visits("patient", codes(24), 20).with_columns(ill=pl.col("age") > 50)
    background = nnes.learn(table, method="linear").background
    assert len(background.mixture) <= 2
    assert background.mixture.counts.sum(axis=0)[background.bins.of(0)].min() >= 5 * 20


@pytest.mark.parametrize("seed", range(40))
def test_a_range_holds_every_number_and_ends_on_none(seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(rng.choice([0, 9, -1e4]), size=rng.integers(1, 60)) * 10.0 ** rng.integers(-9, 9)).repeat(3)
    low, high = rounded_range(values, np.arange(len(values)) // 3)
    assert low < values.min() <= values.max() < high


def test_a_range_ends_on_values_that_many_share():
    assert rounded_range(np.repeat([2.0, 3.0, 4.0], 5), np.arange(15)) == (2, 4)
