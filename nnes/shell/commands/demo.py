"""`demo`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nnes.cells import spell
from nnes.encoding.columns import named
from nnes.knowledge.store import KnowledgeBase
from nnes.learning.learn import learn
from nnes.learning.recipe_files import shipped
from nnes.reasoning.consultation import Consultation
from nnes.reasoning.expert import Expert
from nnes.shell.answers import show_answer, show_unknown
from nnes.shell.command import Argument, Call, command
from nnes.shell.formats import count
from nnes.shell.interview import Interview
from nnes.shell.questions import BLANK
from nnes.shell.reasons import facts_text
from nnes.shell.scores import show_scores
from nnes.shell.screen import Screen
from nnes.shell.words import quoted


@command(
    "demo",
    Argument(
        "name",
        metavar="NAME",
        nargs="?",
        default="soybean",
        choices=list(shipped()),
        help="A shipped recipe (default: soybean)",
    ),
    examples=["demo", "demo flood"],
)
def demo(call: Call) -> None:
    """Learn a shipped expert, and watch it answer and consult.

    It uses a temporary knowledge base, so yours is left as it is.
    """
    screen, name = call.screen, call.args.name
    with tempfile.TemporaryDirectory() as folder:
        kb = KnowledgeBase(Path(folder) / "demo.db")
        _announce(screen, f"learn {name} --effort quick")
        with screen.progress() as progress:
            expert = kb.save(name, learn(shipped()[name], effort="quick", progress=progress))
        screen.say(f"Learned from {count(expert.record.rows, 'case')} in {expert.record.work['seconds']:.1f} s.")
        show_scores(screen, expert.record.held_out)
        facts, solution = _a_case(expert)
        _ask(screen, expert, facts)
        talk = _consult(screen, expert, facts)
    screen.say()
    screen.say(f"The replies came from a stored case, in which {', '.join(facts_text(expert, solution))}.")
    screen.say("Now try it yourself: ", (f"nnes learn {name}", "bold"), ", then ", (f"nnes consult {name}", "bold"))
    screen.result(talk.answer.as_dict() | {"asked": talk.asked, "facts": talk.answer.known}, lambda: None)


def _announce(screen: Screen, line: str) -> None:
    screen.say(("$ ", "dim"), (f"nnes {line}", "bold cyan"))


def _a_case(expert: Expert) -> tuple[dict[str, Any], dict[str, Any]]:
    """The facts and the solution of the first stored case."""
    solved = expert.solved
    return named(expert.attributes, solved.facts[:, 0]), named(expert.targets, solved.truth[:, 0])


def _ask(screen: Screen, expert: Expert, facts: dict[str, Any]) -> None:
    name = next(iter(expert.importance()))
    screen.say()
    _announce(screen, f"ask {expert.name} {quoted(name)}={quoted(spell(facts[name]))}")
    answer = expert.ask({name: facts[name]})
    show_answer(screen, answer)
    show_unknown(screen, answer)


def _consult(screen: Screen, expert: Expert, facts: dict[str, Any]) -> Consultation:
    talk, asides = expert.consult(), ["why"]

    def reply(prompt: str, completions: Sequence[str]) -> str:
        question = talk.next_question()
        assert question is not None
        typed = asides.pop() if talk.asked and asides else spell(facts[question.attribute]) or BLANK
        screen.say(prompt, (typed, "bold cyan"))
        return typed

    screen.say()
    _announce(screen, f"consult {expert.name}")
    interview = Interview(screen, talk, reply)
    interview.greet()
    interview.run()
    interview.conclude()
    return talk
