import json
import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pumps
import pytest

import nnes
from nnes.errors import KnowledgeError, UsageError
from nnes.knowledge.schema import PARTS, metadata
from nnes.knowledge.store import ConflictError
from nnes.teaching.teach import teach


def stored_lines(sql):
    return [line for (block,) in sql("SELECT lines FROM cases") for line in block.split("\n") if line]


@pytest.mark.parametrize("options", [{}, {"target": ("fault", "heat")}, {"class_weight": "balanced"}])
def test_an_expert_comes_back_as_it_went_in(kb, options):
    expert = pumps.expert(**options)
    assert kb.save("pumps", expert).version == 1
    loaded = pickle.loads(pickle.dumps(kb.load("pumps")))
    assert pumps.knowledge(loaded) == pumps.knowledge(expert)
    assert loaded.cases.table().frame.equals(expert.cases.table().frame)
    assert loaded.cases.held_out().keys() == expert.cases.held_out().keys()
    assert loaded.ask({"noise": "yes"}).probabilities == expert.ask({"noise": "yes"}).probabilities


def test_any_weights_come_back_bit_for_bit(kb):
    expert = pumps.expert()
    bits = np.random.default_rng(0).integers(0, 2**32, expert.network.weights.shape, np.uint32) & 0xBFFFFFFF
    bits[0, :3] = 0x80000000, 1, 0x15AE43FD  # -0.0, the least, and one whose shortest digits round twice
    kb.save("wild", replace(expert, network=replace(expert.network, weights=bits.view(np.float32))))
    assert kb.load("wild").network.weights.tobytes() == bits.tobytes()


def test_plain_sql_reads_the_knowledge(kb, sql):
    expert = kb.save("pumps", pumps.expert())
    weights = sql("SELECT weight FROM weights WHERE expert = 'pumps' ORDER BY member, layer, neuron, source")
    assert np.array_equal(np.array(weights, np.float32).ravel(), expert.network.weights.ravel())
    assert [label for (label,) in sql("SELECT label FROM classes ORDER BY position")] == expert.classes
    ((accuracy,),) = sql("SELECT value FROM scores WHERE measure = 'accuracy'")
    assert json.loads(accuracy) == expert.record.held_out["fault"]["accuracy"]


def test_versions_add_up_roll_back_and_never_share_a_number(kb):
    first, second = pumps.expert(), pumps.nudged(pumps.expert())
    assert [kb.save("pumps", each).version for each in (first, second, second)] == [1, 2, 3]
    kb.use("pumps@1")
    assert np.array_equal(kb.load("pumps").network.weights, first.network.weights)
    assert kb.remove("pumps@3") == 1
    assert kb.save("pumps", first).version == 4
    assert kb.remove("pumps@4") == 2
    assert [(each.version, each.current) for each in kb.versions("pumps")] == [(1, False), (2, True)]


def test_a_save_can_insist_on_the_version_that_it_follows(kb):
    kb.save("pumps", pumps.expert())
    kb.save("pumps", pumps.expert(), replacing=1)
    with pytest.raises(ConflictError, match="now at version 2"):
        kb.save("pumps", pumps.expert(), replacing=1)


def test_renaming_keeps_versions_and_cases(kb):
    name = "Bơm 'A'; -- %s"
    kb.save("pumps", pumps.expert())
    kb.save("other", pumps.expert(1))
    held = kb.load("pumps")
    with pytest.raises(KnowledgeError, match="already an expert"):
        kb.rename("pumps", "other")
    kb.rename("pumps", name)
    assert kb.names() == [name, "other"]
    assert held.cases.table().rows == 60
    assert not kb.check().faults


def test_removing_leaves_no_row(kb, sql):
    kb.save("pumps", pumps.expert())
    held = kb.load("pumps")
    assert kb.remove("pumps") is None
    assert not any(sql(f"SELECT * FROM {table}") for table in [*PARTS, "versions", "cases", "case_sets"])
    with pytest.raises(KnowledgeError, match="have been removed"):
        held.cases.table()


def test_a_case_is_stored_once_and_goes_with_its_last_version(kb, sql):
    first = kb.save("pumps", pumps.expert())
    kb.save("pumps", teach(first, [{"ticket": "T-0-0007", "remark": "mended"} | {"fault": "seal"}], "ticket").expert)
    backwards = {name: cells[::-1] for name, cells in pumps.log().items()}
    kb.save("pumps", nnes.learn(backwards, ignore=["ticket", "remark"], effort="quick"))
    assert len(stored_lines(sql)) == 61
    kb.remove("pumps@2")
    assert len(stored_lines(sql)) == 60
    assert kb.load("pumps@3").cases.table().frame["ticket"].to_list() == backwards["ticket"]
    assert not kb.check().faults


@pytest.mark.parametrize("name", ["", "a@1", "-x", " a", "a\nb", "a\0", "x" * 101, None])
def test_a_bad_name_is_refused(name):
    with pytest.raises(UsageError, match="cannot be called"):
        nnes.KnowledgeBase().save(name, pumps.expert())


def test_what_is_not_there_is_named(kb):
    kb.save("pumps", pumps.expert())
    for reference, message in {"pump": "Did you mean 'pumps'", "pumps@9": "It has: 1", "pumps@x": "no version"}.items():
        with pytest.raises(nnes.Error, match=message):
            kb.load(reference)


def test_an_expert_with_nan_weights_is_not_stored(kb):
    network = pumps.expert().network
    with pytest.raises(KnowledgeError, match="NaN"):
        kb.save("pumps", replace(pumps.expert(), network=replace(network, weights=network.weights * np.nan)))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE neurons SET weights = replace(weights, '1', '2') WHERE version = 2",
        "DELETE FROM neurons WHERE version = 2 AND position = 0",
        "UPDATE classes SET position = 9 WHERE version = 2 AND position = 0",
        "UPDATE ramps SET gain = gain * 2 WHERE version = 2",
        "UPDATE arrays SET dtype = 'object' WHERE version = 2",
    ],
)
def test_damage_is_found_and_never_used(kb, sql, damage):
    for _ in range(2):
        kb.save("pumps", pumps.expert())
    sql(damage)
    with pytest.raises(KnowledgeError, match=r"pumps@2 .* is damaged"):
        kb.load("pumps")
    assert [fault.split()[0] for fault in kb.check().faults] == ["pumps@2"]
    with pytest.raises(KnowledgeError, match="no copy was made"):
        kb.backup("copy.db")
    kb.remove("pumps@2")
    assert kb.load("pumps").version == 1
    assert not kb.check().faults


def test_damaged_cases_are_found_and_answers_do_without_them(kb, sql):
    kb.save("pumps", pumps.expert())
    sql("UPDATE cases SET lines = replace(lines, 'seal', 'fine')")
    assert "cases do not match" in kb.check().faults[0]
    assert kb.load("pumps").ask({"heat": 85}).value == "seal"
    with pytest.raises(KnowledgeError, match="damaged"):
        kb.load("pumps").cases.table()


def test_check_notices_when_the_same_weights_give_other_answers(kb, monkeypatch):
    kb.save("pumps", pumps.expert())
    believe = nnes.Expert.believe
    monkeypatch.setattr(nnes.Expert, "believe", lambda self, facts: believe(self, facts)[::-1])
    assert "known answers" in kb.check().faults[0]


def test_a_newer_format_is_refused(kb, sql):
    kb.save("pumps", pumps.expert())
    sql("UPDATE nnes SET format = 99")
    for attempt in (kb.names, lambda: kb.save("pumps", pumps.expert())):
        with pytest.raises(KnowledgeError, match="Upgrade nnes"):
            attempt()


def test_another_programs_database_is_refused(kb, sql):
    sql("CREATE TABLE orders (id INTEGER)")
    for attempt in (kb.names, lambda: kb.save("pumps", pumps.expert())):
        with pytest.raises(KnowledgeError, match="another program's database"):
            attempt()


def test_a_backup_goes_there_and_back(kb, location):
    kb.save("pumps", pumps.expert())
    kb.save("pumps", pumps.expert(1))
    kb.use("pumps@1")
    before = kb.versions("pumps")
    kb.backup("copy.db")
    kb.rename("pumps", "later")
    copy = nnes.KnowledgeBase("copy.db")
    with pytest.raises(nnes.Error, match="force=True"):
        copy.backup(location)
    assert copy.backup(location, force=True).versions == 2
    assert kb.names() == ["pumps"]
    assert kb.versions("pumps") == before
    assert pumps.knowledge(kb.load("pumps@2")) == pumps.knowledge(pumps.expert(1))


def test_the_manual_names_every_column_and_its_query_runs(kb, sql):
    page = (Path(__file__).parents[2] / "docs/formats.md").read_text()
    for table in metadata.tables.values():
        (row,) = [line for line in page.splitlines() if f"`{table.name}`" in "".join(line.split("|")[1:2])][:1]
        assert all(f"`{column.name}`" in row for column in table.columns if not column.primary_key), table.name
    kb.save("pumps", pumps.expert())
    assert "heat" in dict(sql(page.partition("```sql")[2].partition("```")[0]))
