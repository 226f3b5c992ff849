"""`demo`."""

from collections.abc import Sequence

from nnes.consulting.consultation import Consultation
from nnes.expert import Answer, Expert
from nnes.forecaster import Forecaster
from nnes.operations.forecasting import outlook
from nnes.operations.learning import learn_demo
from nnes.recipes.files import shipped
from nnes.shell.command import Argument, Call, command
from nnes.shell.interview import Interview
from nnes.shell.questions import BLANK
from nnes.shell.screen import Screen
from nnes.shell.words import quoted
from nnes.views.answers import answer_view
from nnes.views.forecasts import forecast_view
from nnes.views.formats import count, facts_text
from nnes.views.scores import scores_view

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
    _announce(screen, f"learn {name}")
    with screen.progress() as progress:
        expert, case = learn_demo(name, progress)
    cases, seconds = count(expert.record.rows, "case"), expert.record.work["seconds"]
    screen.say(f"Learned from {cases} in {seconds:.1f} s. One more was kept back, to play the user below.")
    screen.draw(scores_view(expert.record.held_out))
    if isinstance(expert, Forecaster):
        screen.say()
        _announce(screen, f"forecast {name}")
        screen.draw(forecast_view(outlook(expert)))
    _ask(screen, expert, case)
    talk = _consult(screen, expert, case)
    solution = facts_text(expert, {target.name: case[target.name] for target in expert.targets})
    screen.say()
    screen.say(f"In the case that was kept back, {', '.join(solution)}.")
    screen.say("Now try it yourself: ", (f"nnes learn {name}", "strong"), ", then ", (f"nnes consult {name}", "strong"))
    screen.result(talk.as_dict())


def _announce(screen: Screen, line: str) -> None:
    screen.say(("$ ", "faint"), (f"nnes {line}", "command"))


def _ask(screen: Screen, expert: Expert, facts: dict[str, str]) -> None:
    names = list(expert.importance())[: min(MOST_GIVEN, len(expert.attributes) // 2)]
    screen.say()
    _announce(screen, " ".join(["ask", expert.name, *(f"{quoted(name)}={quoted(facts[name])}" for name in names)]))
    screen.draw(answer_view(expert.ask({name: facts[name] for name in names})))


def _consult(screen: Screen, expert: Expert, facts: dict[str, str]) -> Consultation[Answer]:
    talk, asides = expert.consult(), ["why"]

    def reply(prompt: str, completions: Sequence[str]) -> str:
        question = talk.next_question()
        assert question is not None
        typed = asides.pop() if talk.asked and asides else facts[question.attribute] or BLANK
        screen.say(prompt, (typed, "command"))
        return typed

    screen.say()
    _announce(screen, f"consult {expert.name}")
    interview = Interview(screen, talk, reply)
    interview.greet()
    interview.run()
    interview.conclude()
    return talk
