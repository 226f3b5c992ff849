"""`ask`."""

from nnes.shell.answers import show_answer
from nnes.shell.command import EXPERT, FACTS, Call, command, pairs


@command("ask", EXPERT, FACTS, examples=["ask iris petal_length=1.4", "ask flood rainfall_mm=200 base_level_cm=3000"])
def ask(call: Call) -> None:
    """Answer one case, from all or some of its facts."""
    expert = call.expert()
    answer = expert.ask(pairs(call.args.facts, (attribute.name for attribute in expert.attributes)))

    def show() -> None:
        show_answer(call.screen, answer)
        call.screen.note(*answer.notes)

    call.screen.result(answer.as_dict(), show)
