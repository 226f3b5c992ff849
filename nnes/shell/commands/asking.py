"""`ask`."""

from nnes.shell.answers import show_answer, show_unknown
from nnes.shell.command import EXPERT, FACTS, Argument, Call, command, facts_of


@command(
    "ask",
    EXPERT,
    FACTS,
    Argument("--explain", action="store_true", help="Add the reasons"),
    examples=["ask iris petal_length=1.4", "ask flood rainfall_mm=200 base_level_cm=3000 --explain"],
)
def ask(call: Call) -> None:
    """Answer one case, from all or some of its facts."""
    screen, expert = call.screen, call.expert()
    answer = expert.ask(facts_of(expert, call.args.facts))
    data = answer.as_dict()
    if call.args.explain:
        from nnes.shell.reasons import show_reasons, work_out  # late, so that a plain answer starts quickly

        data["reasons"] = work_out(screen, answer.reasons)

    def show() -> None:
        show_answer(screen, answer)
        show_unknown(screen, answer)
        if call.args.explain:
            show_reasons(screen, answer.reasons)
        screen.note(*answer.notes)

    screen.result(data, show)
