"""`demo`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from nnes.cells import spell
from nnes.consulting.consultation import Consultation
from nnes.expert import Answer, Expert
from nnes.knowledge.store import KnowledgeBase
from nnes.learning.acquire import acquire
from nnes.learning.sources import gather
from nnes.recipes.files import shipped
from nnes.shell.answers import show_answer, show_unknown
from nnes.shell.command import Argument, Call, command
from nnes.shell.formats import count
from nnes.shell.interview import Interview
from nnes.shell.questions import BLANK
from nnes.shell.reasons import facts_text
from nnes.shell.scores import show_scores
from nnes.shell.screen import Screen
from nnes.shell.words import quoted

MOST_GIVEN = 4  # facts, to `ask`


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
    table, recipe = gather(shipped()[name])
    case = {column: spell(cell) for column, cell in table.frame.row(0, named=True).items()}
    with tempfile.TemporaryDirectory() as folder:
        kb = KnowledgeBase(Path(folder) / "demo.db")
        _announce(screen, f"learn {name}")
        with screen.progress() as progress:
            expert = kb.save(name, acquire(table.take(range(1, table.rows)), recipe, progress))
        cases, seconds = count(expert.record.rows, "case"), expert.record.work["seconds"]
        screen.say(f"Learned from {cases} in {seconds:.1f} s. One more was kept back, to play the user below.")
        show_scores(screen, expert.record.held_out)
        _ask(screen, expert, case)
        talk = _consult(screen, expert, case)
    solution = facts_text(expert, {target.name: case[target.name] for target in expert.targets})
    screen.say()
    screen.say(f"In the case that was kept back, {', '.join(solution)}.")
    screen.say("Now try it yourself: ", (f"nnes learn {name}", "bold"), ", then ", (f"nnes consult {name}", "bold"))
    screen.result(talk.as_dict(), lambda: None)


def _announce(screen: Screen, line: str) -> None:
    screen.say(("$ ", "dim"), (f"nnes {line}", "bold cyan"))


def _ask(screen: Screen, expert: Expert, facts: dict[str, str]) -> None:
    names = list(expert.importance())[: min(MOST_GIVEN, len(expert.attributes) // 2)]
    screen.say()
    _announce(screen, " ".join(["ask", expert.name, *(f"{quoted(name)}={quoted(facts[name])}" for name in names)]))
    answer = expert.ask({name: facts[name] for name in names})
    show_answer(screen, answer)
    show_unknown(screen, answer)


def _consult(screen: Screen, expert: Expert, facts: dict[str, str]) -> Consultation[Answer]:
    talk, asides = expert.consult(), ["why"]

    def reply(prompt: str, completions: Sequence[str]) -> str:
        question = talk.next_question()
        assert question is not None
        typed = asides.pop() if talk.asked and asides else facts[question.attribute] or BLANK
        screen.say(prompt, (typed, "bold cyan"))
        return typed

    screen.say()
    _announce(screen, f"consult {expert.name}")
    interview = Interview(screen, talk, reply)
    interview.greet()
    interview.run()
    interview.conclude()
    return talk
