"""`ask`, `consult`, `whatif`, `rules` and `demo`, through pipes and on a real terminal."""

import csv
import io
import itertools
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pexpect
import pytest

import nnes

MODES = {"back": "reverse", "unknown": "stuck", "=1+1": "sums", "ahead": "forward"}


@pytest.fixture(scope="session")
def gearbox():
    """Its one telling attribute has values that are spelt like commands, and like a formula."""
    rows = list(itertools.product(MODES, range(1, 16)))
    table = {"mode": [mode for mode, _ in rows], "load": [load - 8.5 for _, load in rows]}
    return nnes.learn(table | {"motion": [MODES[mode] for mode, _ in rows]}, preset="paper", method="bp")


@pytest.fixture(autouse=True)
def _stored(_own_folders, shipped, gearbox):
    kb = nnes.KnowledgeBase(os.environ["NNES_KB"])
    for name in ("iris", "flood", "robot"):
        kb.save(name, shipped(name))
    kb.save("gearbox", gearbox)


@pytest.fixture
def piped(cli, monkeypatch):
    def run(line, *replies):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{reply}\n" for reply in replies)))
        return cli(line)

    return run


def logged(path="log.csv"):
    with Path(path).open(newline="") as file:
        return list(csv.DictReader(file))


def test_ask_names_the_fact_that_would_help_most(cli):
    assert cli("ask gearbox load=2 --json").json["most_helpful"] == "mode"
    assert "It would help most to know mode" in cli("ask gearbox load=2").out
    assert "help most" not in cli("ask gearbox load=2 mode=ahead").out


def test_ask_loads_only_what_answering_needs():
    script = "import sys; from nnes.shell.main import main; main(['ask', 'iris', 'petal_width=1']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "nnes.consulting.lookahead" in loaded
    assert not {"polars", "cmd2", "yaml", "nnes.training", "nnes.operations"} & set(loaded)


def test_explain_gives_every_kind_of_reason(cli):
    line = "ask flood rainfall_mm=200 base_level_cm=3000 --explain"
    for part in ("rainfall_mm = 200 mm", "█", "IF", "Support:", "smallest change", "similar stored cases"):
        assert part in cli(line).out
    data = cli(f"{line} --json").json
    assert data["reasons"]["start"] + sum(data["reasons"]["pushes"].values()) == pytest.approx(data["value"])


def test_an_expert_without_cases_says_what_needs_them(cli, shipped):
    nnes.KnowledgeBase(os.environ["NNES_KB"]).save("bare", replace(shipped("iris"), cases=None))
    out = cli("ask bare petal_length=1.4 petal_width=0.2 --explain").out
    assert "support needs the stored cases" in out and "came without them" in out
    assert "synthetic cases" in cli("rules bare").out


def test_an_interview_uses_the_recipes_words_and_ends_with_its_advice(piped):
    outcome = piped("consult iris petal_width=0.2 petal_length=?", *["unknown"] * 2)
    assert outcome.code == 0 and "Meaning: Beachhead iris" in outcome.out and "Advice:" in outcome.out
    out = piped("consult flood base_level_cm=3000", "lots", "", "help", "why", "how", "200").out
    for part in ("How much rain has fallen?", "55 to 300 mm", "needs a number", "Type a reply", "is about", "So far"):
        assert part in out


def test_an_interview_gives_the_answer_that_ask_does(piped, cli):
    data = piped("consult robot --json", 1, 0, "unknown", "no").json
    assert list(data["facts"].values()).count("0") == 2 and len(data["asked"]) == 4
    facts = " ".join(f"{name}={value}" for name, value in data["facts"].items())
    assert data["probabilities"] == cli(f"ask robot {facts} --json").json["probabilities"]


@pytest.mark.parametrize(
    ("reply", "mode"),
    [("back", "back"), ("Unknown", "unknown"), ("=1+1", "=1+1"), ("ah", "ahead"), ("mode=ahead", "ahead")]
    + [(reply, None) for reply in ("/unknown", "?", "not listed", "5")],
)
def test_a_choice_can_be_given_however_it_is_spelt(piped, reply, mode):
    data = piped("consult gearbox --json", "banana", reply, "done").json
    assert data["asked"] == ["mode"] and data["facts"].get("mode") == mode


def test_a_number_outside_the_range_is_queried_at_once(piped):
    assert "If it was a slip" in piped("consult flood base_level_cm=3000", 2000).out


def test_a_shortened_choice_is_confirmed_and_no_is_not_taken_for_not_listed(piped):
    out = piped("consult gearbox", "no", "ah").out
    assert "'no' is not one of the choices" in out and "Taken as ahead." in out


def test_back_takes_a_reply_back(piped):
    assert piped("consult flood --json", "back", 111, "back", "done").json["facts"] == {}


def test_quit_gives_no_answer_and_logs_nothing(piped):
    assert piped("consult iris --log log.csv --json", "quit").json["finished"] is False
    assert not Path("log.csv").exists()


def test_the_end_of_the_input_answers_and_says_what_is_at_stake(piped):
    assert "the chance that more facts would change the answer" in piped("consult iris").out


def test_a_log_can_be_checked_and_taught(piped, cli):
    piped("consult gearbox --log log.csv", "=1+1")
    piped("consult gearbox load=-2.5 --log log.csv", "ahead")
    first, second = logged()
    assert (first["mode"], first["load"], first["motion"], first["motion_predicted"]) == ("'=1+1", "?", "", "sums")
    assert (second["load"], second["expert"]) == ("-2.5", "gearbox@1")
    Path("log.csv").write_text(Path("log.csv").read_text().replace(",?,,", ",?,sums,"))
    assert cli("teach gearbox log.csv --json").json["added"] == 1


def test_a_log_keeps_to_the_columns_that_its_user_gave_it(piped):
    piped("consult gearbox --log log.csv", "back")
    header, row = Path("log.csv").read_text().splitlines()
    Path("log.csv").write_text(f"checked_by,{header}\nme,{row}")
    piped("consult gearbox --log log.csv", "ahead")
    assert [(row["checked_by"], row["mode"]) for row in logged()] == [("me", "back"), ("", "ahead")]


@pytest.mark.parametrize("path", ["cases.csv", "missing/log.csv", "log.xlsx"])
def test_an_unfit_log_is_refused_before_any_question(piped, path):
    Path("cases.csv").write_text("a,b\n1,2\n")
    outcome = piped(f"consult gearbox --log {path}", "back")
    assert (outcome.code, outcome.out, Path("cases.csv").read_text()) == (1, "", "a,b\n1,2\n")


def test_whatif_follows_a_consultation_in_a_script():
    script = "consult gearbox\nahead\nwhatif mode=back\n"
    done = subprocess.run([sys.executable, "-m", "nnes"], input=script, capture_output=True, text=True, check=True)
    assert "motion: reverse" in done.stdout and "Before, it was forward" in done.stdout


def test_whatif_alone_takes_the_facts_or_says_how(cli):
    data = cli("whatif gearbox mode=ahead load=1 mode=back --json").json
    assert (data["before"]["value"], data["value"]) == ("forward", "reverse")
    outcome = cli("whatif mode=back")
    assert outcome.code == 2 and "whatif NAME" in outcome.err


def test_rules_are_printed_with_their_agreement(cli):
    assert "obstacle_north is" in cli("rules robot").out
    data = cli("rules gearbox --json").json
    assert data["agreement"] == 1 and {rule["then"] for rule in data["rules"]} == set(MODES.values())


def test_the_demo_plays_a_consultation_and_leaves_nothing_behind(piped, cli):
    before = cli("list --json").json
    outcome = piped("demo")
    assert outcome.code == 0 and all(part in outcome.out for part in ("Q2.", "> why", "Advice:", "kept back"))
    assert cli("list --json").json == before
    assert piped("demo flood --json").json["asked"]


def terminal(*words):
    env = os.environ | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"}
    return pexpect.spawn(sys.executable, ["-m", "nnes", *words], env=env, encoding="utf-8", dimensions=(50, 120))


def reply(child, after, keys):
    child.expect_exact(after)
    child.expect_exact("\x1b[?2004h")  # the prompt turns bracketed paste on once it is reading keys
    child.send(keys)


def exit_code(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_on_a_terminal_tab_completes_and_the_answer_can_be_corrected(cli):
    child = terminal("consult", "gearbox", "load=0.25", "--log", "log.csv")
    reply(child, "Q1.", "unk\t")
    child.expect_exact("nown")
    child.send("\r")
    reply(child, "Press Enter", "back\r")
    reply(child, "Q1.", "ahead\r")
    reply(child, "Press Enter", "whatif mode=back\r")
    reply(child, "Before, it was forward", "correct stuk\r")
    reply(child, "", "n\r")
    reply(child, "Did you mean 'stuck'", "correct stuck\r")
    assert exit_code(child) == 0 and "gearbox@2" in child.before
    assert [(row["motion"], row["motion_predicted"]) for row in logged()] == [("stuck", "forward")]


def test_ctrl_d_answers_from_what_is_known():
    child = terminal("consult", "iris")
    reply(child, "Q1.", "\x04")
    assert exit_code(child) == 0 and "species:" in child.before


def test_ctrl_c_leaves_the_interview_and_not_the_shell():
    child = terminal()
    reply(child, "", "consult iris --log log.csv\r")
    reply(child, "Q1.", "\x03")
    reply(child, "Interrupted", "quit\r")
    assert exit_code(child) == 0 and "Traceback" not in child.before and not Path("log.csv").exists()
