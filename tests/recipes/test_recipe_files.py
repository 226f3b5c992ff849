import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnes.errors import Error, RecipeError
from nnes.model.wording import Wording
from nnes.recipes.files import find_recipe, read_recipe, shipped
from nnes.recipes.recipe import Recipe
from nnes.recipes.writing import write_recipe
from nnes.tables.categories import Categories
from nnes.tables.columns import type_column
from nnes.tables.read import read_table

FULL = """\
about: Pumps
table: data/pumps.csv
target: fault
ignore: [id, 01]
reading: {separator: ";", header: no}
settings:
  effort: quick
  class_weight: {yes: 10}
columns:
  noise:
    question: "Listen: is it loud?"
    cost: 2.5
    type: category
    order: [no, 01, 1e-3, yes]
    values:
      no: quiet
      01:
  fault:
    unit: null
    values:
      yes: {meaning: worn, advice: Replace it.}
"""


def recipe_of(text, encoding="utf-8"):
    Path("pumps.yaml").write_bytes(text.encode(encoding))
    return read_recipe("pumps.yaml")


def test_every_scalar_is_the_text_that_was_typed():
    assert recipe_of(FULL) == Recipe(
        table=Path("data/pumps.csv"),
        name="pumps",
        about="Pumps",
        target=("fault",),
        ignore=("id", "01"),
        reading={"separator": ";", "header": False},
        types={"noise": "category"},
        orders={"noise": ("no", "01", "1e-3", "yes")},
        values={"noise": ("no", "01"), "fault": ("yes",)},
        wording={
            "noise": Wording("Listen: is it loud?", cost=2.5, meanings={"no": "quiet"}),
            "fault": Wording(unit="null", meanings={"yes": "worn"}, advice={"yes": "Replace it."}),
        },
        settings={"effort": "quick", "class_weight": {"yes": "10"}},
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FULL.replace("\n", "\r\n"), "utf-8-sig"),
        (FULL, "utf-16"),
        (FULL.replace("  ", "\u00a0\u00a0"), "utf-8"),
        (FULL.replace("target", "Target").replace("data/", "data\\"), "utf-8"),
    ],
    ids=["windows", "utf-16", "pasted", "capitals and backslashes"],
)
def test_a_recipe_saved_another_way_reads_the_same(text, encoding):
    assert recipe_of(text, encoding) == recipe_of(FULL)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("target:", "taget:", "line 3: .*Did you mean 'target'"),
        ("    cost:", "    price:", "line 12: .*'price'"),
        ("about: Pumps", "target: x", "line 3: 'target' is also on line 1"),
        ("      01:", "      no:", "line 17: 'no' is also on line 16"),
        ("cost: 2.5", "cost: dear", "line 12: cost cannot be 'dear'"),
        ("type: category", "type: colour", "line 13: .*number or category"),
        ("effort: quick", "effort: huge", "line 7: .*quick or normal"),
        ("effort: quick", "efort: quick", "line 7: .*Did you mean 'effort'"),
        ("header: no", "header: maybe", "line 5: .*yes, no or"),
        ("1e-3, yes]", "no]", "line 14: 'no' is in 'order' twice"),
        ("    cost:", "   cost:", "line 12: .*indentation"),
        ("    cost:", "\tcost:", "line 12: .*tabs"),
        ("    unit: null", "  unit: null", "line 20: .*indentation"),
        ('"Listen: is it loud?"', "Listen: is it loud?", "line 11: .*quotes"),
        ('loud?"', "loud?", "line 11"),
        ("about: Pumps", "about: [a, b]", "line 1: .*one piece of text"),
        ("worn", "wo\x07rn", "line 21: .*control"),
        (FULL, "just words", "not a recipe"),
        (FULL, "", "not a recipe"),
        (FULL, "about: " + "[" * 600, "too deeply"),
        (FULL, "columns: &loop {a: *loop}", "limit"),
        (FULL, "columns: &loop {<<: *loop}", "limit"),
        (FULL, "columns: {<<: [a]}", "line 1: '<<' needs indented lines"),
    ],
    ids=range(23),
)
def test_a_fault_is_given_its_line(old, new, message):
    with pytest.raises(RecipeError, match=message):
        recipe_of(FULL.replace(old, new))


def test_a_bare_tilde_is_left_out():
    recipe = recipe_of(
        "target: ~\nsettings: {seed: ~}\ncolumns:\n  a: ~\n  b: {cost: ~, unit: '~', values: {~: about}}"
    )
    assert recipe == Recipe(
        name="pumps", values={"a": (), "b": ("~",)}, wording={"b": Wording(unit="~", meanings={"~": "about"})}
    )


def test_merged_keys_yield_to_those_typed_and_to_earlier_merges():
    columns = ["a: &a {unit: bar, cost: 2}", "b: &b {cost: 3, <<: *a}", "c: {<<: [*b, *a], values: {<<: far less}}"]
    wording = recipe_of("\n  ".join(["columns:", *columns])).wording
    assert wording["b"] == Wording(unit="bar", cost=3)
    assert wording["c"] == Wording(unit="bar", cost=3, meanings={"<<": "far less"})


def test_finding_a_recipe(tmp_path):
    assert find_recipe("iris").table.samefile(shipped()["iris"].parent.parent / "datasets" / "iris.csv")
    assert [find_recipe(other) for other in ("iris.csv", "-", {"a": [1]})] == [None] * 3
    (tmp_path / "iris").write_text("a,b\n1,2\n")
    assert find_recipe("iris") is None
    with pytest.raises(RecipeError, match=r"Cannot read missing\.yml"):
        find_recipe("missing.yml")


@pytest.mark.parametrize("name", ["car", "flood", "iris", "robot", "soybean", "wine"])
def test_a_shipped_recipe_fits_its_table(name):
    recipe = find_recipe(name)
    table = read_table(recipe.table)
    assert set(recipe.wording) == set(table.names)
    for name, wording in recipe.wording.items():
        column = type_column(table, name, "category" if wording.meanings else None)
        labels = set(column.labels if isinstance(column, Categories) else ())
        assert set(wording.meanings) <= labels
        assert set(recipe.orders.get(name, labels)) == labels
        if name in recipe.target:
            assert set(wording.meanings) == set(wording.advice) == labels
        else:
            assert wording.question.endswith("?")


def test_a_written_recipe_reads_back_from_another_folder(tmp_path):
    recipe = recipe_of(FULL)
    (tmp_path / "kb").mkdir()
    write_recipe(recipe, {"speed": (), "noise": ("no", "yes", ""), "fault": ("no", "yes")}, "kb/new.yaml")
    again = read_recipe("kb/new.yaml")
    assert again.table.resolve() == recipe.table.resolve()
    assert replace(again, table=recipe.table, values=recipe.values) == recipe
    assert "  speed:\n    question:\n    unit:\n    cost:\n" in Path("kb/new.yaml").read_text()
    with pytest.raises(Error, match="force=True"):
        write_recipe(recipe, {}, "kb/new.yaml")


TEXTS = st.text(st.sampled_from("ab 01:#-?'\"\\,[]{}&*!|>%@`~=<./é温\n\t\x1b\x85\u00a0"), min_size=1, max_size=6)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(text=TEXTS.filter(lambda text: text == text.strip()))
def test_any_name_or_label_reads_back(text, tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "any.yaml"
    wording = Wording(text, text, meanings={text: text}, advice={text: text})
    recipe = Recipe(name=text, about=text, target=(text,), orders={text: (text,)}, wording={text: wording})
    write_recipe(recipe, {text: [text]}, path)
    assert read_recipe(path) == replace(recipe, values={text: (text,)})


def test_the_manual_s_recipe_can_be_read():
    manual = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    recipe = recipe_of(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    assert recipe.orders == {"vibration": ("none", "slight", "strong")}
