from pathlib import Path

import numpy as np
import polars as pl
import pumps
import pytest

import nnes
from nnes.model.wording import Wording
from nnes.recipes.recipe import Recipe
from nnes.teaching.copies import unpaired
from nnes.teaching.revising import revise
from nnes.teaching.teach import teach


def counts(taught):
    return taught.added, taught.changed, taught.unchanged


def cases(expert):
    return expert.cases.table().frame


def case(row, **changes):
    """A stored case as a person would tell it: without its ticket."""
    log = pumps.log()
    return {name: "" if log[name][row] is None else log[name][row] for name in ("heat", "noise", "oil")} | changes


def test_new_classes_and_values_are_learned_and_pointed_out():
    fires = [{"heat": 150 + step, "noise": "roar", "oil": 1, "fault": "fire"} for step in range(8)]
    taught = teach(pumps.expert(), fires)
    assert (counts(taught), taught.before.right, taught.after.right) == ((8, 0, 0), 0, 8)
    assert taught.expert.ask({"heat": 153, "noise": "roar"}).value == "fire"
    assert [note.split(".")[0] for note in taught.notes[:2]] == ["New for noise: roar", "New for fault: fire"]
    assert taught.expert.record.ignored == pumps.expert().record.ignored
    assert taught.expert.record.given == {"effort": "quick"}


def test_another_answer_to_the_same_facts_replaces_the_old_one():
    taught = teach(pumps.expert(), [case(7, fault="BEARING")])
    assert counts(taught) == (0, 1, 0)
    assert cases(taught.expert).row(7) == (*cases(pumps.expert()).row(7)[:-1], "bearing")


def test_what_is_known_already_trains_nothing():
    for key in (None, "ticket"):
        taught = teach(pumps.expert(), pumps.log(), key)
        assert (counts(taught), taught.expert) == ((0, 0, 60), pumps.expert())


def test_next_months_log_updates_by_key():
    log = {name: cells + pumps.log(5, seed=1)[name] for name, cells in pumps.log().items()}
    log["heat"][3], log["fault"][4], log["remark"][0] = 33.3, "worn", None
    taught = teach(pumps.expert(), pl.DataFrame(log).reverse(), "Ticket")
    assert counts(taught) == (5, 3, 57)
    assert cases(taught.expert).sort("ticket").equals(pl.DataFrame(log))


def test_a_key_and_an_answer_are_enough_to_correct_a_case():
    taught = teach(pumps.expert(), [{"ticket": "T-0-0002", "fault": "worn"}], "ticket")
    assert cases(taught.expert).row(2) == (*cases(pumps.expert()).row(2)[:-1], "worn")


def test_the_same_facts_under_another_ticket_are_another_case():
    assert counts(teach(pumps.expert(), [case(7, fault="worn", ticket="new")])) == (1, 0, 0)


def test_a_table_does_not_overwrite_cases_that_its_facts_do_not_settle():
    table = {"sex": ["f", "m"] * 20, "lived": ["yes", "no", "yes", "no", "no", "yes", "yes", "no"] * 5}
    expert = nnes.learn(table, effort="quick")
    assert counts(teach(expert, table)) == (0, 0, 40)
    batch = {"sex": ["f"] * 6, "lived": ["no"] * 6}
    with pytest.raises(nnes.Error, match=r"append=True.*key="):
        teach(expert, batch)
    taught = teach(expert, batch, append=True)
    assert counts(taught) == (6, 0, 0)
    assert cases(taught.expert).head(40).equals(cases(expert))


def test_unknown_facts_are_filled_in_and_the_case_can_still_be_corrected():
    kb = nnes.KnowledgeBase()
    first = teach(pumps.expert(), [{"noise": "yes", "heat": None, "fault": "seal"}])
    assert [each.blank for each in first.expert.attributes] == [False, False, True]
    assert cases(first.expert)["heat"][-1] > 60  # lent by another case of a seal
    assert "filled in" in first.notes[0]
    kb.save("pumps", first.expert)
    second = teach(kb.load("pumps"), [{"noise": "yes", "fault": "bearing"}])
    assert counts(second) == (0, 1, 0)
    assert cases(second.expert).head(60).equals(cases(pumps.expert()))


def test_a_consultation_log_is_taught_as_far_as_it_was_checked():
    Path("log.csv").write_text(
        "heat,noise,oil,fault,fault_predicted,confidence,time\n"
        "85,?,?,fine,seal,0.9,2026-01-05 10:00\n"
        "30,no,?,,fine,0.9,2026-01-05 11:00\n"
        "31,no,,fine,fine,0.9,2026-01-05 12:00\n"
    )
    taught = teach(pumps.expert(), "log.csv")
    assert counts(taught) == (2, 0, 0)
    assert {name: rows.tolist() for name, rows in taught.expert.cases.filled().items()} == {"noise": [60], "oil": [60]}
    assert "Left out 1 of 3 rows" in taught.notes[0]
    assert counts(teach(taught.expert, "log.csv")) == (0, 0, 2)


def test_values_keep_their_decimal_mark_and_their_order_in_time():
    rows = "".join(f"2026-01-{day:02};{day},5;{2 * day},25\n" for day in range(1, 29))
    Path("flow.csv").write_text(f"day;rain;flow\n{rows}")
    expert = nnes.learn("flow.csv", order_by="day", effort="quick")
    taught = teach(expert, [{"rain": "3,25", "flow": 6.75}])
    assert cases(taught.expert).row(-1)[1:] == (3.25, 6.75)
    assert taught.expert.record.validation == {"by": "time", "column": "day"}
    assert taught.expert.attribute("rain").notation.decimal == expert.attribute("rain").notation.decimal == ","


@pytest.mark.parametrize(
    ("batch", "key", "message"),
    [
        ([{"heat": 5}], None, "needs the right answer"),
        ([{"haet": 5, "fault": "seal"}], None, "Did you mean 'heat'"),
        ([{"heat": "hot", "fault": "seal"}], None, "needs a number"),
        ([{"fault": "seal"}], None, "nothing to teach"),
        ({"heat": [5], "fault": ["seal"]}, None, "lacks noise, oil"),
        ([{"heat": 5, "fault": "seal"}], "id", "no column 'id'"),
        ([{"heat": 5, "fault": "seal"}], "ticket", "There is no ticket"),
        ([{"ticket": "x", "fault": "seal"}], "ticket", "No stored case"),
        ([{"ticket": "x", "heat": 5, "fault": "seal"}] * 2, "ticket", "several cases"),
    ],
)
def test_what_cannot_be_taught_is_refused(batch, key, message):
    with pytest.raises(nnes.Error, match=message):
        teach(pumps.expert(), batch, key)


def test_marks_pair_off_one_to_one():
    rng = np.random.default_rng(0)
    for _ in range(50):
        these, those = rng.integers(0, 5, (2, 12))
        surplus = np.maximum(np.bincount(these, minlength=5) - np.bincount(those, minlength=5), 0)
        assert np.array_equal(np.bincount(these[unpaired(these, those)], minlength=5), surplus)


def test_the_command_reports_before_and_after(cli):
    nnes.KnowledgeBase().save("pumps", pumps.expert())
    text = cli("teach pumps heat=85 noise=no oil= fault=seal").out
    assert all(part in text for part in ("pumps@2", "1 added, 0 changed", "held-out accuracy", "1 of 1"))
    assert cli("teach pumps heat=85 noise=no oil= fault=seal --json").json["version"] == 2
    branched = cli("teach pumps@1 heat=86 fault=seal --json").json
    assert (branched["version"], branched["taught_from"], branched["rows"]) == (3, 1, 61)


def test_a_starter_recipe_rewords_without_training_and_learns_the_same(cli):
    pl.DataFrame(pumps.log()).write_csv("pumps.csv")
    assert cli("learn pumps.csv --ignore remark --effort quick --write-recipe pumps.yaml").code == 0
    recipe = Path("pumps.yaml")
    recipe.write_text(recipe.read_text().replace("question:\n", "question: How hot?\n", 1))
    assert (
        cli("teach pumps pumps.yaml --json").json.items()
        >= {"version": 2, "reworded": True, "retrained": False}.items()
    )
    assert cli("learn pumps.yaml --json").json["version"] == 3
    first, second, third = (nnes.KnowledgeBase().load(f"pumps@{version}") for version in (1, 2, 3))
    assert (second.words("heat").question, second.record.work) == ("How hot?", first.record.work)
    assert first.network.weights.tobytes() == second.network.weights.tobytes() == third.network.weights.tobytes()
    assert cli("learn pumps.csv --write-recipe pumps.yaml").code == 1


def test_rewording_leaves_other_columns_alone_and_refuses_a_stranger(shipped):
    worded = revise(shipped("iris"), Recipe(wording={"Petal length": Wording("How long?")})).new
    assert worded.words("petal_length").question == "How long?"
    assert (worded.words("species"), worded.about) == (shipped("iris").words("species"), shipped("iris").about)
    with pytest.raises(nnes.Error, match="no column 'stem'"):
        revise(worded, Recipe(wording={"stem": Wording("How long?")}))
