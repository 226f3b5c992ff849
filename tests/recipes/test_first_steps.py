"""What a new user meets on the way from a fault log to a recipe. The log is made up."""

from pathlib import Path

import pytest
import yaml

from nnes.recipes.files import parse_recipe

RULE = """
columns:
  Burning: {values: [yes, no]}
rules:
  - {if: Burning = yes, then: Fault = Bearing wear}
"""


@pytest.fixture
def learned(cli, datasets):
    return cli(f"learn {datasets / 'pump-log.csv'} --name pumps --method linear --write-recipe pumps.yaml")


@pytest.mark.parametrize("question", ["Is it hot?", "Hot? Or cold?", "Est-il chaud ?", "¿Está caliente?"])
@pytest.mark.parametrize("form", ["{{question: {}}}", "{{question: {}, unit: C}}", '{{question: "{}"}}'])
def test_a_question_in_brackets_needs_no_quotes(form, question):
    recipe = parse_recipe(f"table: log.csv\ncolumns:\n  heat: {form.format(question)}")
    assert recipe.wording["heat"].question == question


def test_a_starter_offers_only_the_keys_that_suit_a_column(learned):
    columns = yaml.safe_load(Path("pumps.yaml").read_text())["columns"]
    assert [name for name, keys in columns.items() if "unit" in keys] == ["Vibration", "Pressure"]
    assert "order" not in columns["Symptoms"]  # it would make a category of the list


def test_an_interview_does_not_repeat_itself(learned, cli, monkeypatch):
    Path("replies").write_text("rattle\ndone\n")
    with Path("replies").open() as replies:
        monkeypatch.setattr("sys.stdin", replies)
        about_list = cli("consult pumps").out
        about_text = cli("consult pumps Pressure=3 Vibration=6").out
    assert "Symptoms = rattle" in about_list and "Taken as" not in about_list
    assert "Description?\n" in about_text


def test_the_reasons_list_rules_only_where_one_fired(learned, cli):
    Path("rule.yaml").write_text(RULE)
    assert cli("teach pumps rule.yaml").code == 0
    assert "The rules that fired" in cli("ask pumps Burning=yes --explain").out
    assert "The rules that fired" not in cli("ask pumps Burning=no Pressure=3 --explain").out


def test_a_slip_is_not_offered_as_a_class_to_find_more_of(learned):
    assert "'Bearing waer' for 'Bearing wear'" in learned.err
    assert "--recall" not in learned.err
