"""The managing commands, on a file and on a server."""

import io

import numpy as np
import polars as pl
import pumps
import pytest

from nnes.teaching.teach import teach


@pytest.fixture
def two(kb):
    """A second version that knows another class."""
    first = kb.save("pumps", pumps.expert())
    fires = [{"heat": 150 + step, "noise": "no", "oil": 0.5, "fault": "fire"} for step in range(8)]
    return first, kb.save("pumps", teach(first, fires).expert)


def test_list_and_versions(cli, two):
    assert [(each["expert"], each["version"], each["rows"]) for each in cli("list --json").json] == [("pumps", 2, 68)]
    assert cli("use pumps@1 --json").json == {"expert": "pumps", "version": 1}
    assert [each["current"] for each in cli("versions pumps --json").json] == [True, False]
    assert f"{two[0].record.held_out['fault']['accuracy']:.1%}" in cli("list").out
    assert "taught cases" in cli("versions pumps").out
    assert cli("use pumps").code == 2


def test_show(cli, two):
    shown = cli("show pumps@1 --weights --json").json
    weights = [weight for member in shown["weights"] for layer in member for neuron in layer for weight in neuron]
    assert np.array_equal(np.float32(weights), two[0].network.weights.ravel())
    assert (len(shown["inputs"]), shown["blank"]) == (two[0].network.shape.inputs, ["oil"])
    assert "weights" not in cli("show pumps --json").json
    text = cli("show pumps --weights").out
    assert all(part in text for part in ("or (blank)", "ticket (as asked)", "68 cases", "fire", "Output layer"))


def test_diff_finds_exactly_the_cases_on_which_versions_disagree(cli, two):
    cases = two[1].cases.table()
    before, after = (expert.predict(cases).values for expert in two)
    found = cli("diff pumps --json --most 100").json
    assert (found["old"], found["new"], found["cases"]) == ("pumps@1", "pumps@2", {"added": 8, "removed": 0})
    assert found["disagreements"] == np.sum(before != after) > 0
    assert [each["answers"]["fault"]["after"] for each in found["examples"]] == after[before != after].tolist()
    assert "adds fire" in cli("diff pumps@1").out
    assert "agree on all 60 cases" in cli("diff pumps@1 pumps@1").out


def test_diff_shows_settings_and_takes_a_table_where_there_are_no_cases(cli, kb):
    for options in ({"target": "heat"}, {"target": "heat", "class_weight": None, "time_limit": 99}):
        kb.save("source", pumps.expert(**options))
        cli("export source -o a.yaml --force")
        cli("import a.yaml --name heat")
    found = cli("diff heat --json").json
    assert (found["settings"], found["compared"], len(found["notes"])) == ({"time_limit": [None, 99]}, 0, 1)
    pl.DataFrame(pumps.log()).write_csv("log.csv")
    assert cli("diff heat --table log.csv --json").json["compared"] == 60
    assert cli("diff heat@1 --most -1").code == 2


@pytest.mark.parametrize(("reply", "left"), [("y\n", 1), ("\n", 2), ("", 2)])
def test_remove_asks_first(cli, kb, monkeypatch, reply, left):
    kb.save("pumps", kb.save("pumps", pumps.expert()))
    monkeypatch.setattr("sys.stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})(reply))
    assert "Remove pumps@2 for good?" in cli("remove pumps@2").out
    assert len(kb.versions("pumps")) == left


def test_a_script_must_say_yes(cli, kb):
    kb.save("pumps", pumps.expert())
    assert (cli("remove pumps").code, kb.names()) == (2, ["pumps"])
    assert cli("rename pumps old --json").json == {"expert": "old", "was": "pumps"}
    assert cli("remove old --yes --json").json == {"expert": "old", "removed": [1], "version": None}
    assert cli("list --json").json == []


def test_check_fails_on_damage(cli, kb, sql):
    kb.save("pumps", pumps.expert())
    assert cli("check --json").json == {"ok": True, "experts": 1, "versions": 1, "faults": []}
    sql("UPDATE attributes SET high = 1000")
    outcome = cli("check")
    assert (outcome.code, "pumps@1 is damaged" in outcome.out) == (1, True)
