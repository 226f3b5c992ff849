"""`ask`."""

from nnes.shell.command import EXPERT, FACTS, Argument, Call, command, facts_of, work_out_reasons
from nnes.views.answers import answer_view
from nnes.views.blocks import Note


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
    data, views = answer.as_dict(), [answer_view(answer, reasons_follow=call.args.explain)]
    if call.args.explain:
        from nnes.views.reasons import reasons_view  # late, so that a plain answer starts quickly

        data["reasons"] = work_out_reasons(screen, answer)
        views.append(reasons_view(answer.reasons))
    screen.result(data, *views, map(Note, answer.notes))
