"""Lists, in one cell or spread over several columns. All the cases here are made up."""

import io
import os
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import nnes
from nnes.exchange.export import read_expert, write_expert
from nnes.exchange.onnx import to_onnx
from nnes.sklearn import GABPClassifier

SIGNS = {"leak": ["drip", "wet floor"], "wear": ["rattle", "hot casing"], "air": ["hiss", "low flow"]}
OTHERS = ["dust", "smell", "rust"]
NAME = "Okonkwo-Baird"


def log(rows=240, seed=0):
    rng = np.random.default_rng(seed)
    faults = rng.choice(list(SIGNS), rows).tolist()
    lists = [
        [*(each for each in SIGNS[fault] if rng.random() < 0.8), *(each for each in OTHERS if rng.random() < 0.3)]
        for fault in faults
    ]
    lists = [rng.permutation(items).tolist() for items in lists]
    for row in range(3):
        lists[row].append(NAME)
    return {"signs": lists, "load": rng.normal(size=rows).round(3), "fault": faults}


def joined(table, separator="; "):
    return table | {"signs": [separator.join(items) for items in table["signs"]]}


def spread(table):
    columns = {f"Sign_{at + 1}": [[*items, *[""] * 6][at] for items in table["signs"]] for at in range(6)}
    return columns | {"load": table["load"], "fault": table["fault"]}


def kinds(table, **options):
    return {each.name: each.kind for each in nnes.learn(table, method="linear", **options).attributes}


@pytest.fixture(scope="module")
def expert():
    return nnes.learn(joined(log()), method="linear")


def test_a_fault_log_needs_no_flags():
    path = Path(__file__).parent.parent / "faults" / "pump_log.csv"
    assert kinds(path, target="Fault")["Symptoms"] == "list"


@pytest.mark.parametrize("separator", ["|", ", ", "/", " + ", "\n", "、", None])
def test_any_usual_separator_gives_the_same_expert(expert, separator):
    table = joined(log(), separator) if separator else pl.DataFrame(log())
    other = nnes.learn(table, method="linear")
    assert other.attributes[0].labels == expert.attributes[0].labels
    assert np.array_equal(other.predict(table).probabilities, expert.predict(joined(log())).probabilities)


@pytest.mark.parametrize(
    "labels",
    [
        [f"{town}, {state}" for town in ("Salem", "Dover", "Troy", "Avon") for state in ("OR", "MA", "NY")],
        [f"{one}/{other}" for one in "ACGT" for other in "ACGT"],
        ["Farming/fishing", "Sales", "Craft/repair", "Transport/moving", "Clerical"],
    ],
)
def test_labels_that_merely_have_a_separator_stay_a_category(labels):
    rng = np.random.default_rng(0)
    table = {"what": rng.choice(labels, 300), "x": rng.normal(size=300), "y": rng.normal(size=300)}
    assert kinds(table)["what"] == "category"


def test_a_list_may_always_begin_with_its_main_item():
    signs = [
        main + rest for main in ("drip", "rattle") for rest in ("", "; hot", "; slow", "; hot; slow", "; slow; hot")
    ]
    table = {"signs": signs * 4, "fault": ["seal" if "drip" in cell else "bearing" for cell in signs * 4]}
    assert nnes.learn(table, method="linear").ask({"signs": "hot; drip"}).value == "seal"


def test_numbered_questions_with_shared_answers_are_no_list():
    rng = np.random.default_rng(0)
    table = {f"Q{number}": rng.choice(["agree", "disagree", "unsure", ""], 200) for number in range(1, 5)}
    assert set(kinds(table | {"y": rng.normal(size=200)}).values()) == {"category"}


def test_a_new_combination_is_answered_however_it_is_written(expert):
    ways = ["rust; wet floor; drip; smell; dust", "Drip,dust, Wet_Floor,rust,smell", ["drip", "wet floor", *OTHERS]]
    answers = [expert.ask({"signs": way, "load": 0}) for way in ways]
    table = expert.predict({"signs": ways[:2], "load": [0, 0]})
    assert [(each.value, each.confidence, each.notes) for each in answers] == [("leak", answers[0].confidence, [])] * 3
    assert table.confidences == pytest.approx(answers[0].confidence)


def test_an_item_never_seen_is_pointed_out(expert):
    answer, table = expert.ask({"signs": "hiss; ratle", "load": 0}), {"signs": ["hiss; ratle"], "load": [0]}
    assert answer.confidence == expert.ask({"signs": "hiss", "load": 0}).confidence
    assert "Did you mean rattle?" in answer.notes[0] and "ratle" in expert.predict(table).notes[0]


def test_an_empty_list_is_known_and_an_absent_one_is_not(expert):
    assert expert.ask({"signs": "", "load": 0}).unknown == []
    assert expert.ask({"signs": None, "load": 0}).unknown == ["signs"]
    assert "signs is unknown" in expert.predict({"load": [0.0]}).notes[0]


def test_the_reasons_share_a_lists_push_among_its_items(expert):
    reasons = expert.explain({"signs": "drip; dust", "load": 0})
    assert list(reasons.pushes) == ["signs", "load"] and next(iter(reasons.details["signs"])) == "drip"
    assert sum(reasons.details["signs"].values()) == pytest.approx(reasons.pushes["signs"])
    assert reasons.start + sum(reasons.pushes.values()) == pytest.approx(reasons.answer.confidence)


def test_the_interview_takes_what_was_noticed_and_then_asks_for_single_items(expert):
    talk, truth = expert.consult(), {"dust", "hiss", "low flow"}
    first = talk.next_question()
    assert (first.attribute, first.kind) == ("signs", "list")
    talk.tell("signs", ["dust"])
    assert talk.next_question().attribute in [f"signs: {item}" for items in SIGNS.values() for item in items]
    while question := talk.next_question():
        talk.tell(question.attribute, 0 if question.range else question.attribute.removeprefix("signs: ") in truth)
    assert talk.answer.value == "air"
    assert expert.ask(talk.answer.known).probabilities == talk.answer.probabilities
    while talk.asked:
        talk.back()
    assert talk.next_question() == first


def test_an_interview_in_the_shell_can_be_logged_and_taught(expert, cli, monkeypatch):
    nnes.KnowledgeBase(os.environ["NNES_KB"]).save("pump", expert)
    monkeypatch.setattr(sys, "stdin", io.StringIO("why\ndri, wet floor\ndone\n"))
    said = cli("consult pump --log log.csv")
    assert "Taken as drip; wet floor." in said.out + said.err
    pl.read_csv("log.csv").with_columns(fault=pl.lit("leak")).write_csv("checked.csv")
    taught = nnes.teach(expert, "checked.csv")
    assert taught.added == 1 and taught.expert.cases.table().column("signs")[-1] == "drip; wet floor; ?"


def test_a_spread_list_is_one_attribute_everywhere(expert):
    table = spread(log())
    other = nnes.learn(table, method="linear")
    assert [(each.name, each.kind) for each in other.attributes] == [("Sign", "list"), ("load", "number")]
    assert np.array_equal(other.predict(table).probabilities, expert.predict(joined(log())).probabilities)
    row = {"Sign_1": "hiss", "Sign_2": "rust", "Sign_3": None, "load": 0}
    assert other.ask(row).confidence == other.ask({"Sign": "rust; hiss", "load": 0}).confidence
    assert nnes.teach(other, table).unchanged == 240
    assert nnes.teach(other, [row | {"fault": "air"}]).added == 1


def test_teaching_adds_a_new_item_and_knows_a_reordered_list(expert):
    table = log()
    assert nnes.teach(expert, joined(table | {"signs": [each[::-1] for each in table["signs"]]})).unchanged == 240
    taught = nnes.teach(expert, [{"signs": ["sparks"], "load": load / 9, "fault": "wear"} for load in range(9)]).expert
    assert taught.ask({"signs": "sparks", "load": 0}).value == "wear"


def test_an_export_gives_the_same_answers_without_naming_a_rare_item(expert, tmp_path):
    kb = nnes.KnowledgeBase(os.environ["NNES_KB"])
    kb.save("pump", expert)
    held = kb.export("pump", path := tmp_path / "pump.yaml")
    assert "rare items of signs (1)" in held.disclosures[0]
    assert NAME in kb.load("pump").attributes[0].labels and "okonkwo" not in path.read_text().lower()
    table = joined(log())
    assert np.array_equal(read_expert(path).predict(table).probabilities, expert.predict(table).probabilities)


def test_one_subjects_many_rows_do_not_make_an_item_common(tmp_path):
    table = log() | {"patient": [f"p{row // 12}" for row in range(240)]}
    for row in range(3, 12):
        table["signs"][row].append(NAME)
    write_expert(nnes.learn(joined(table), target="fault", method="linear"), path := tmp_path / "shared.yaml")
    assert "rattle" in path.read_text() and NAME not in path.read_text()


def test_an_export_with_cases_can_be_taught(expert, tmp_path):
    write_expert(expert, path := tmp_path / "whole.yaml", with_cases=True)
    assert nnes.teach(read_expert(path), joined(log(20, seed=1))).expert.record.rows == 260


def test_onnx_refuses_a_list_by_name(expert):
    with pytest.raises(nnes.Error, match=r"signs \(a list\).*ignore='signs'"):
        to_onnx(expert)


def test_evaluation_and_scikit_learn_read_lists(expert):
    table = pl.DataFrame(joined(log()))
    assert nnes.evaluate(table, method="linear", folds=3).score["accuracy"] > 0.9
    model = GABPClassifier(method="linear").fit(table.drop("fault"), table["fault"])
    assert model.predict(pl.DataFrame({"signs": ["low flow|hiss"], "load": [0.0]})).tolist() == ["air"]


def test_the_commands_show_score_and_compare_an_expert_with_a_list(cli):
    pl.DataFrame(joined(log())).write_csv("pump.csv")
    pl.DataFrame(joined(log(60, seed=2))).write_csv("more.csv")
    assert cli("learn pump.csv --method linear --json").json["attributes"] == {"signs": "list", "load": "number"}
    assert "any of drip, dust" in cli("show pump").out
    for line in (
        "evaluate pump more.csv",
        "teach pump more.csv --append",
        "diff pump",
        "predict pump more.csv -o out.csv",
    ):
        assert (outcome := cli(line)).code == 0, outcome.err
