"""`consult` and `whatif`."""

import sys
from collections.abc import Sequence

from nnes.consulting.consultation import Consultation
from nnes.consulting.log import Log
from nnes.errors import UsageError
from nnes.expert import Answer, Expert
from nnes.shell.command import EXPERT, FACTS, Argument, Call, command, facts_of, work_out_reasons
from nnes.shell.final_prompt import final_prompt
from nnes.shell.interview import Interview
from nnes.views.blocks import Text
from nnes.views.consultation import whatif_view
from nnes.views.formats import identity


@command(
    "consult",
    EXPERT,
    FACTS,
    Argument("--log", metavar="FILE", completes="path", help="A CSV file to add the consultation to, for `teach`"),
    examples=["consult soybean", "consult iris petal_width=1.7 --log visits.csv"],
)
def consult(call: Call) -> None:
    """Reply to a few questions, and get an answer with its reasons.

    At any question you can say unknown, why, how, back, done or quit. The end of the input, or Ctrl-D, is done.
    """
    screen, expert = call.screen, call.expert()
    talk = expert.consult(facts_of(expert, call.args.facts))
    log = Log.checked(call.args.log, expert, call.kb.file) if call.args.log else None
    corrections = _hold(Interview(screen, talk, screen.read))
    if corrections is None:
        screen.result(identity(expert) | {"finished": False}, [Text("Left with no answer.")])
        return
    call.session.consultation = talk
    if log:
        log.add(talk.answer, corrections)
        screen.say((f"Added to {call.args.log}.", "faint"))
    screen.result(talk.as_dict() | {"finished": True, "reasons": work_out_reasons(screen, talk.answer)})
    if corrections:
        from nnes.operations.teaching import corrected_case  # late: most consultations learn nothing
        from nnes.shell.commands.teaching import teach_and_report

        teach_and_report(call, [corrected_case(talk.answer, corrections)])


def _hold(interview: Interview) -> dict[str, str] | None:
    """Hold the interview, and give the user's corrections by target; None if they quit."""
    interview.greet()
    while interview.run():
        if interview.screen.as_json:
            return {}
        interview.conclude()
        if interview.ended or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return {}
        if (corrections := final_prompt(interview)) is not None:
            return corrections
    return None


@command(
    "whatif",
    Argument("facts", metavar="[NAME] attr=value", nargs="+", completes="fact", help="The facts that are to differ"),
    examples=["whatif iris petal_length=4.8 petal_width=1.4 petal_width=1.9"],
)
def whatif(call: Call) -> None:
    """See how the last consultation's answer would change with other facts.

    Outside the shell there is no last consultation: give NAME, the facts as they are, and then again those that differ.
    """
    talk, words = call.session.consultation, call.args.facts
    if "=" not in words[0] and words[1:]:
        talk, words = _restated(call.kb.load(words[0]), words[1:])
    if talk is None or "=" not in words[0]:
        raise UsageError(
            "whatif needs a consultation, and a fact to change. In the shell, follow consult with: whatif attr=value\n"
            "Elsewhere, give the facts and then the change: whatif NAME attr=value ... attr=other"
        )
    facts = facts_of(talk.answer.expert, words)
    after = talk.whatif(facts)
    call.screen.result(after.as_dict() | {"before": talk.answer.as_dict()}, whatif_view(talk.answer, after, facts))


def _restated(expert: Expert, words: Sequence[str]) -> tuple[Consultation[Answer], Sequence[str]]:
    """A consultation from the words before the first that names an attribute again, or else before the last."""
    names = [word.partition("=")[0] for word in words]
    cut = next((place for place, name in enumerate(names) if name in names[:place]), len(words) - 1)
    return expert.consult(facts_of(expert, words[:cut])), words[cut:]
