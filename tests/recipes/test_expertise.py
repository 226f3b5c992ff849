"""A recipe's rules, formulas and spellings, through learning, checking and teaching. The pumps are made up."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.learning.expertise.spellings import likely_slips
from nnes.model.outputs import interpret
from nnes.operations.checking import check_recipe
from nnes.recipes.adopting import adopted
from nnes.recipes.files import parse_recipe, read_recipe
from nnes.recipes.recipe import FindingsError, Recipe
from nnes.recipes.statements import statements
from nnes.teaching.revising import RevisionPlan, revise

HEAD = "table: pumps.csv\ntarget: fault\nsettings: {method: linear}\n"
GAS = """\
rules:
  - if: gas = yes
    then: fault = shut_down
    because: Gas can ignite.
columns:
  gas: {values: [yes, no]}
  fault:
    values:
      shut_down: {advice: Stop the pump.}
"""
CASE = {"volts": 200, "amps": 10, "noise": "hum"}


@pytest.fixture(autouse=True)
def pumps():
    """A pump is hot where its power is high, unless it rattles."""
    rng = np.random.default_rng(0)
    volts, amps = rng.uniform(10, 400, 200).round(), rng.uniform(1, 40, 200).round(1)
    noise = rng.choice(["hum", "quiet", "rattle"], 200)
    fault = np.where(noise == "rattle", "worn", np.where(volts * amps > 3000, "hot", "sound"))
    frame = pl.DataFrame({"volts": volts, "amps": amps, "noise": noise, "smoke": "no", "fault": fault})
    frame.write_csv("pumps.csv")
    return frame


def learn(text="", head=HEAD):
    Path("pumps.yaml").write_text(head + text)
    return nnes.learn("pumps.yaml")


def stored(expert):
    kb = nnes.KnowledgeBase()
    kb.save("pumps", expert)
    assert not kb.check().faults
    return kb.load("pumps")


def accuracy(expert):
    return expert.record.held_out["fault"]["accuracy"]


def test_a_rule_may_name_a_fact_and_a_class_that_no_case_has():
    expert = stored(learn(GAS))
    assert (expert.ask(CASE | {"gas": "yes"}).value, expert.ask(CASE | {"gas": "no"}).value) == ("shut_down", "sound")
    assert "gas" in expert.ask(CASE).provided_that
    assert accuracy(expert) == accuracy(learn())
    assert nnes.evaluate("pumps.yaml", folds=2).score["accuracy"] > 0.8


def test_a_rule_may_read_a_column_that_is_no_in_every_case():
    expert = stored(learn("rules: [{if: smoke = yes, then: fault = worn}]"))
    assert expert.ask(CASE | {"smoke": "yes"}).value == "worn"
    taught = stored(nnes.teach(expert, [CASE | {"smoke": "yes", "fault": "worn"}]).expert)
    assert [taught.ask(CASE | {"smoke": smoke}).value for smoke in ("yes", "no")] == ["worn", "sound"]


def test_a_rule_may_name_a_declared_value_in_its_order():
    text = "rules: [{if: noise > rattle, then: fault = hot}]\ncolumns: {noise: {order: [quiet, hum, rattle, roar]}}"
    assert stored(learn(text)).ask(CASE | {"noise": "roar"}).value == "hot"


def test_a_formula_feeds_the_network_and_is_averaged_through_its_parts():
    expert = stored(learn("formulas: {power: volts * amps}\nignore: [volts, amps]"))
    assert accuracy(expert) > 0.95
    assert [expert.ask(CASE | {"amps": amps}).value for amps in (5, 30)] == ["sound", "hot"]
    assert 0.05 < expert.ask({"volts": 150, "noise": "hum"}).probabilities["hot"] < 0.95
    taught = stored(nnes.teach(expert, [CASE | {"fault": "sound"}]).expert)
    assert accuracy(taught) > 0.95 and taught.attribute("volts").origin == "declared"


def test_held_out_scores_are_those_of_the_rules_and_the_network(pumps):
    wrong = "rules: [{if: noise = rattle, then: fault = sound}]"
    plain, ruled, rattling = learn(), learn(wrong), (pumps["noise"] == "rattle").mean()
    assert accuracy(ruled) == pytest.approx(accuracy(plain) - rattling)
    assert nnes.evaluate("pumps.yaml", folds=2).score["accuracy"] <= 1 - rattling
    revision = revise(stored(plain), parse_recipe(wrong))
    assert not revision.retrained and accuracy(revision.new) == accuracy(ruled)
    assert accuracy(revise(revision.new, parse_recipe("rules: []")).new) == accuracy(plain)


def test_raises_holds_against_the_cases_and_after_teaching():
    expert = nnes.teach(stored(learn("columns: {amps: {lowers: hot}}")), [CASE | {"amps": 39, "fault": "hot"}]).expert
    chances = [expert.ask(CASE | {"amps": amps}).probabilities["hot"] for amps in range(1, 60, 4)]
    assert (np.diff(chances) <= 1e-6).all()


@pytest.mark.parametrize(
    ("text", "line", "words", "is_error"),
    [
        ("rules:\n- if: voltz > 1\n  then: fault = hot", 5, "Did you mean 'volts'", True),
        ("rules:\n- if: volts > 1\n  then: fault = hott", 6, "Did you mean 'hot'", True),
        ("rules:\n- if: volts >\n  then: fault = hot", 5, "missing at the end", True),
        ("rules:\n- if: volts > 1\n  then: fault = hot\n  chance: 7", 7, "at most 1", True),
        ("rules:\n- if: a = yes\n  then: a = yes", 5, "depends on itself", True),
        ("rules: [{if: gas = yes, then: fault = hot}]\ncolumns:\n  gas:", 6, "has no values", True),
        ("columns:\n  voltz: {unit: V}", 5, "Did you mean 'volts'", True),
        ("columns:\n  volts:\n    raises: hott", 6, "Did you mean 'hot'", True),
        ("columns:\n  noise:\n    raises: hot", 6, "order", True),
        ("columns:\n  fault:\n    values:\n      wornn: Worn", 7, "Did you mean 'worn'", False),
        ("rules:\n- if: volts > 2 and volts < 1\n  then: fault = hot", 5, "never fire", False),
        ("rules:\n- {if: volts > 900, then: fault = hot}\n- {if: amps > 90, then: fault = worn}", 6, "conflict", False),
        ("rules:\n- if: noise = rattle\n  then: fault != worn", 5, "cases break", False),
    ],
)
def test_check_and_learn_report_with_the_line(text, line, words, is_error):
    Path("pumps.yaml").write_text(HEAD + text)
    (finding,) = check_recipe("pumps.yaml")
    assert (finding.line, finding.is_error) == (line, is_error) and words in finding.text
    if is_error:
        with pytest.raises(FindingsError, match=f"pumps.yaml, line {line}"):
            nnes.learn("pumps.yaml")
    else:
        assert finding.text in nnes.learn("pumps.yaml").record.notes


def test_a_taught_recipe_is_checked_against_the_expert():
    expert = learn()
    assert not RevisionPlan(expert, parse_recipe(GAS)).checked()
    with pytest.raises(FindingsError) as caught:
        RevisionPlan(expert, parse_recipe(GAS.replace("= shut_down", "= shutdwn"))).checked()
    assert [each.line for each in caught.value.flaws] == [3]


@pytest.mark.parametrize("text", ["", "rules: [", "- a", "rules: 3"])
def test_a_text_that_is_no_recipe_is_refused(text):
    Path("pumps.yaml").write_text(text)
    with pytest.raises(nnes.Error):
        nnes.learn("pumps.yaml")


def test_teaching_a_recipe_retrains_only_if_it_must(cli):
    old = stored(learn())
    Path("gas.yaml").write_text(GAS)
    assert cli("teach pumps gas.yaml --json").json["retrained"] is False
    new = nnes.KnowledgeBase().load("pumps")
    assert new.ask(CASE | {"gas": "no"}).confidence == pytest.approx(old.ask(CASE).confidence)
    assert "if gas = yes then fault = shut_down" in cli("diff pumps").out
    assert cli("teach pumps gas.yaml --json").json["version"] == 2
    Path("more.yaml").write_text("formulas: {power: volts * amps}\nsettings: {seed: 4}")
    result = cli("teach pumps more.yaml --json").json
    assert result["retrained"] and "settings (seed)" in result["notes"][-1]
    assert cli("ask pumps gas=yes --json").json["value"] == "shut_down"
    Path("none.yaml").write_text("rules: []")
    assert len(cli("teach pumps none.yaml --json").json["rules"]["removed"]) == 2  # the rule, and its fact
    assert cli("check pumps").code == cli("check").code == 0


def test_an_experts_recipe_learns_the_same_expert(cli):
    text = GAS + "      worn: {also: [used]}\n  amps: {raises: hot, ask_if: noise != quiet}\nformulas: {v: volts ^ 2}"
    expert = stored(learn(text))
    assert cli("recipe pumps -o again.yaml").code == 0
    again = nnes.learn("again.yaml")
    assert list(statements(again)) == list(statements(expert)) and again.wording == expert.wording
    assert np.array_equal(again.network.weights, expert.network.weights)
    assert revise(expert, read_recipe("again.yaml")).new is expert


@pytest.mark.parametrize("longest", [0, 2000])
def test_adopted_rules_answer_as_the_ordered_list_does(pumps, monkeypatch, longest):
    monkeypatch.setattr("nnes.recipes.adopting.LONGEST", longest)
    expert = learn(GAS)
    extracted = expert.rules()
    rules = (*expert.written.rules, *adopted(expert, extracted))
    ruled = revise(expert, Recipe(rules=rules)).new
    table = pumps.with_columns(gas=pl.lit("no"))
    listed = extracted.beliefs(expert.predict(table).facts).argmax(axis=0)
    assert ruled.predict(table).values.tolist() == [expert.classes[code] for code in listed]
    assert ruled.ask(CASE | {"gas": "yes"}).value == "shut_down"


def test_adopted_values_keep_to_a_written_bound():
    expert = nnes.learn("flood", method="linear")
    ruled = revise(expert, Recipe(rules=(*expert.written.rules, *adopted(expert, extracted := expert.rules())))).new
    usual = {"rainfall_mm": 200, "base_level_cm": 3000}
    listed = interpret(expert.targets, extracted.beliefs(expert.parse(usual)))[0].values.item()
    assert ruled.ask(usual).value == pytest.approx(listed, rel=1e-5)
    assert ruled.ask(usual | {"base_level_cm": 9000}).value >= 9000


def test_adopted_rules_for_a_rare_event_give_the_lists_risks():
    rng = np.random.default_rng(0)
    load = rng.random(600)
    table = {"load": load, "fault": np.where(rng.random(600) < 0.3 * load**3, "yes", "no")}
    expert = nnes.learn(table, method="linear")
    extracted = expert.rules()
    ruled = revise(expert, Recipe(rules=tuple(adopted(expert, extracted)))).new
    assert extracted.lists[0].by_risk
    assert pytest.approx(extracted.beliefs(load[None]), abs=1e-3) == ruled.predict(table).probabilities.T


def test_slips_are_pointed_out_and_also_merges_them_after_export(cli, pumps):
    slipped = pl.when(pl.int_range(200) % 12 == 0).then(pl.col("fault").replace("sound", "suond")).otherwise("fault")
    pumps.with_columns(fault=slipped).write_csv("pumps.csv")
    assert "'suond' for 'sound'" in " ".join(stored(learn()).record.notes)
    Path("also.yaml").write_text(
        "columns: {fault: {values: {sound: {also: suond}}}, noise: {values: {hum: {also: buzz}}}}"
    )
    assert cli("teach pumps also.yaml --json").json["retrained"]
    assert cli("teach pumps volts=9 amps=2 noise=Buzz fault=suond").code == 0
    assert cli("export pumps -o out.yaml").code == cli("import out.yaml --kb other.db").code == 0
    expert = nnes.KnowledgeBase("other.db").load("pumps")
    assert expert.classes == ["hot", "sound", "worn"]
    assert expert.ask(CASE | {"noise": "buzz"}).confidence == expert.ask(CASE).confidence
    assert nnes.evaluate(expert, "pumps.csv").score["accuracy"] > 0.9


@pytest.mark.parametrize(
    "labels",
    [("Iran", "Iraq"), ("Class A", "Class B"), ("Type I", "Type II"), ("A+", "A-"), ("high", "vhigh"), ("1.5", "15")],
)
def test_labels_that_only_look_alike_are_no_slips(labels):
    assert not likely_slips(dict(zip(labels, (100, 3), strict=True)))


def test_the_slips_of_a_fault_log():
    counts = {"Bearing wear": 137, "Bearing waer": 10, "Seal leak": 125, "Seal-leak": 7, "Worn bearing": 6}
    assert likely_slips(counts) == {"Bearing waer": "Bearing wear", "Seal-leak": "Seal leak"}


def test_an_expert_with_no_table_grows_a_network(pumps):
    columns = "  volts:\n  amps:\n  noise: {values: [hum, quiet]}\n  fault: {values: [sound, hot, shut_down]}\n"
    expert = stored(learn(GAS.split("  fault:")[0] + columns, head=""))
    assert (expert.ask({"gas": "yes"}).value, expert.ask(CASE | {"gas": "no"}).value) == ("shut_down", None)
    cases = pumps.drop("smoke").to_dicts()
    expert = stored(nnes.teach(expert, cases[:3]).expert)
    expert = stored(revise(expert, parse_recipe("about: Pumps\nsettings: {method: linear}")).new)
    assert (expert.has_network, expert.record.rows, expert.about) == (False, 3, "Pumps")
    expert = stored(nnes.teach(expert, cases[3:60]).expert)
    assert expert.has_network and expert.record.rows == 60
    assert [expert.ask(CASE | {"noise": "rattle", "gas": gas}).value for gas in ("no", "yes")] == ["worn", "shut_down"]


def test_the_shipped_expert_with_no_table(cli):
    assert cli("learn starting").code == cli("rules starting -o again.yaml").code == 0
    assert cli("ask starting fuel_leak=yes --json").json["value"] == "fuel_leak"
    assert cli("ask starting fuel_leak=no key_turned=engine_turns fuel_gauge=empty --json").json["value"] == "no_fuel"
    assert cli("check again.yaml --json").json == {"ok": True, "findings": []}
    assert all(cli(line).code == 2 for line in ("evaluate starting", "demo starting"))


def test_a_few_broken_rules_are_noted_and_the_rest_are_counted():
    rules = "".join(f"- if: volts > {low} and volts <= {low + 50}\n  then: fault = hot\n" for low in range(0, 300, 50))
    Path("plain.yaml").write_text(f"name: pumps\n{HEAD}")
    Path("ruled.yaml").write_text(f"{HEAD}rules:\n{rules}")
    notes = revise(nnes.learn("plain.yaml"), read_recipe(Path("ruled.yaml"))).notes
    assert sum("break the rule" in each for each in notes) == 3
    assert "There are 3 more warnings. To see them all, run: check pumps" in notes
