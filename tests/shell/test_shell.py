"""The shell and the command line: words, exit codes, completion and history."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import nnes
from nnes.shell import commands
from nnes.shell.command import Session
from nnes.shell.completion import LineCompleter
from nnes.shell.words import split

NNES = [sys.executable, "-m", "nnes"]
AWKWARD = ["<0", ">=7", "new car", "x|y;z", "[red]", "O'Brien", "a>b", "\x1b[31mred"]


@pytest.fixture(scope="session")
def echo():
    """It answers with the fact that it is given."""
    return nnes.learn({"my fact": AWKWARD * 4, "echo": AWKWARD * 4}, effort="quick")


@pytest.fixture(autouse=True)
def _stored(_own_folders, shipped, echo):
    nnes.KnowledgeBase().save("car", shipped("car"))
    nnes.KnowledgeBase().save("echo", echo)


def script(*lines):
    return subprocess.run(NNES, input="\n".join(lines), capture_output=True, text=True)


def terminal(*words):
    environment = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    return pexpect.spawn(NNES[0], [*NNES[1:], *words], encoding="utf-8", timeout=60, env=environment)


def test_a_fact_is_plain_text_in_the_shell():
    before = set(Path().iterdir())
    done = script(*(f'ask echo "my fact"={fact} --json'.replace("new car", '"new car"') for fact in AWKWARD))
    answers = json.loads("[" + done.stdout.replace("}\n{", "},{") + "]")
    assert [answer["value"] for answer in answers] == AWKWARD
    assert set(Path().iterdir()) == before


def test_a_label_cannot_command_the_terminal(cli):
    outcome = cli("ask echo 'my fact=\x1b[31mred'")
    assert "\\x1b[31mred" in outcome.out and "\x1b" not in outcome.out + outcome.err
    assert "echo: [red]" in cli("ask echo 'my fact=[red]'").out


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("ask cra", 1, "Did you mean 'car'"),
        ("ask car safety=top", 1, "low, med, high"),
        ("ask car safety", 2, "attr=value"),
        ("aks car", 2, "Did you mean 'ask'"),
        ("learn iris --effort hard", 2, "quick or normal or thorough"),
        ("learn nothing.csv", 1, "no file nothing.csv"),
    ],
)
def test_an_error_names_its_cause_and_fails(cli, line, code, cause):
    outcome = cli(line)
    assert (outcome.code, outcome.out) == (code, "")
    assert cause in outcome.err and len(outcome.err.splitlines()) <= 2


def test_a_script_goes_on_after_an_error_and_fails_in_the_end():
    done = script("# a comment", "ask nobody", "list")
    assert done.returncode == 1 and "car" in done.stdout
    assert not any(line.endswith(" ") for line in done.stdout.splitlines())
    assert script("list").returncode == 0


def test_learn_and_ask_print_their_json_fields(cli):
    learned = cli("learn flood --effort quick --json").json
    assert (learned["task"], learned["rows"], learned["version"]) == ("value", 18, 1)
    assert learned["attributes"] == {"rainfall_mm": "number", "base_level_cm": "number"}
    answer = cli("ask flood rainfall_mm=200 --json base_level_cm=3000").json
    assert 3500 <= answer["value"] <= 3650 and answer["interval"][0] < answer["value"] and answer["unknown"] == []
    assert cli("learn flood --effort quick --json").json["version"] == 2


@pytest.mark.parametrize("name", commands.MODULES)
def test_every_command_has_help_with_examples_that_parse(cli, name):
    command = commands.load(name)
    assert command.examples[0] in cli(f"help {name}").out
    for example in command.examples:
        assert command.parser().parse_intermixed_args(split(example)[1:])


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("con", ["consult"]),
        ("ask ", ["car", "echo"]),
        ("ask car safety=low b", ["buying="]),
        ("ask car safety=", ["safety=low", "safety=med", "safety=high"]),
        ('ask echo "my fact"=n', ['"my fact"="new car"']),
        ("ask car --ex", ["--explain"]),
        ("learn so", ["soybean"]),
        ("learn iris --effort q", ["quick"]),
        ("ask nobody a", []),
    ],
)
def test_tab_offers_commands_experts_attributes_and_values(line, offers):
    completions = LineCompleter(Session(), commands.MODULES).get_completions(Document(line), CompleteEvent())
    assert [each.text for each in completions] == offers


def test_history_outlives_the_shell():
    for typed in ("ask car safety=low\r", "\x1b[A\r"):
        shell = terminal()
        shell.expect("nnes>")
        shell.send(typed)
        shell.expect("unacc")
        shell.expect("nnes>")
        shell.sendeof()
        shell.expect(pexpect.EOF)


def test_ctrl_c_ends_a_wait_for_standard_input():
    waiting = terminal("learn", "-", "--name", "typed")
    waiting.expect("0:00:01")
    waiting.sendintr()
    waiting.expect("Interrupted")
    waiting.expect(pexpect.EOF)
    assert waiting.wait() == 130


def test_ask_loads_nothing_that_only_learning_needs():
    done = subprocess.run([NNES[0], "-X", "importtime", *NNES[1:], "ask", "car", "safety=low"], capture_output=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert done.returncode == 0 and "numpy" in loaded
    assert not loaded & {"polars", "cmd2", "sklearn", "onnx", "nnes.learning"}


def test_any_script_is_printed_in_an_ascii_locale(shipped):
    name = "گل\u200cها"  # Persian, with its half space
    nnes.KnowledgeBase().save(name, shipped("iris"))
    locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    listed = subprocess.run([*NNES, "list"], env=locale, capture_output=True, check=True)
    assert name in listed.stdout.decode()
