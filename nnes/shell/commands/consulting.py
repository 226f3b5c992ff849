"""`consult` and `whatif`."""

import sys
from collections.abc import Sequence
from typing import Any

from nnes.encoding.columns import Attribute
from nnes.errors import FactError, UsageError, choices
from nnes.reasoning.consultation import Consultation
from nnes.reasoning.expert import Expert
from nnes.reasoning.log import Log
from nnes.shell.command import EXPERT, FACTS, Argument, Call, command, pairs
from nnes.shell.interview import Interview, facts_of, show_whatif
from nnes.shell.reasons import work_out
from nnes.shell.words import quoted, split


@command(
    "consult",
    EXPERT,
    FACTS,
    Argument("--log", metavar="FILE", completes="path", help="A CSV file to add the consultation to, for `teach`"),
    examples=["consult soybean", "consult iris petal_width=1.7 --log visits.csv"],
)
def consult(call: Call) -> None:
    """Be interviewed: answer a few questions, and get an answer with its reasons.

    At any question you can say unknown, why, how, back, done or quit. The end of the input, or Ctrl-D, is done.
    """
    screen, expert = call.screen, call.expert()
    talk = expert.consult(pairs(call.args.facts, (attribute.name for attribute in expert.attributes)))
    log = Log.checked(call.args.log, expert) if call.args.log else None
    interview = Interview(screen, talk, screen.read)
    interview.greet()
    correction = _hold(call, interview)
    if correction is None:
        screen.result(
            {"expert": expert.name, "version": expert.version, "finished": False},
            lambda: screen.say("Left with no answer."),
        )
        return
    call.session.consultation = talk
    if log:
        log.add(talk.answer, correction)
    screen.result(_as_data(call, talk), lambda: log and screen.say((f"Added to {call.args.log}.", "dim")))
    if correction:
        from nnes.shell.commands.teaching import teach_and_report  # late: most consultations learn nothing

        answered = {verdict.target.name: verdict.values.item() for verdict in talk.answer.verdicts}
        teach_and_report(call, expert, [talk.answer.known | answered | correction])


def _hold(call: Call, interview: Interview) -> dict[str, str] | None:
    """Hold the interview, and give the user's corrections by target; None if they quit."""
    while interview.run():
        if not call.screen.as_json:
            interview.conclude()
        if interview.ended or call.screen.as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return {}
        try:
            if (correction := _discuss(interview)) is not None:
                return correction
        except (EOFError, KeyboardInterrupt):  # the consultation is over already, so it is kept
            return {}
    return None


def _discuss(interview: Interview) -> dict[str, str] | None:
    """What may follow the answer on a terminal. Gives the corrections, or None to go back to the questions."""
    screen, talk = interview.screen, interview.talk
    hint = "Press Enter to finish. Or: whatif attr=value, back, or correct ANSWER to teach the right one."
    screen.say()
    screen.say((hint, "dim"))
    while True:
        try:
            match split(screen.read("> ", _offers(talk))):
                case [] | ["done" | "quit" | "exit"]:
                    return {}
                case ["back"]:
                    return interview.back()
                case ["how"]:
                    interview.conclude()
                case ["whatif", *facts] if facts:
                    show_whatif(screen, talk, facts_of(talk, facts))
                case ["correct", *words] if words:
                    return _correction(interview, words)
                case _:
                    screen.say((hint, "dim"))
        except (FactError, UsageError) as error:
            screen.say((f"  {error}", "yellow"))


def _offers(talk: Consultation) -> list[str]:
    targets = talk.expert.targets
    answers = [
        f"{each.name}=" * (len(targets) > 1) + quoted(label) for each in targets for label in each.labels or [""]
    ]
    facts = [f"{quoted(each.name)}={quoted(label)}" for each in talk.expert.attributes for label in each.labels or [""]]
    return ["back", *(f"correct {answer}" for answer in answers), *(f"whatif {fact}" for fact in facts)]


def _correction(interview: Interview, words: Sequence[str]) -> dict[str, str]:
    """The right answers by target. A class that is new may be a slip of the finger, so it is confirmed."""
    targets = {target.name: target for target in interview.talk.expert.targets}
    named = len(targets) > 1 or (words[0].partition("=")[0] in targets and "=" in words[0])
    given = pairs(words, targets, "target=value") if named else dict.fromkeys(targets, " ".join(words))
    for name, text in given.items():
        if name not in targets:
            raise FactError(f"There is no target '{name}'. {choices(name, targets)}")
        target = targets[name]
        if target.is_number:
            Attribute(name, (), target.low, target.high).parse(text)
        elif target.finder.find(text) is None and interview.read(
            f"Is '{text}' a new class? [y/N] ", ()
        ).lower() not in ("y", "yes"):
            raise FactError(f"Nothing was taught. {choices(text, target.labels)}")
    return given


def _as_data(call: Call, talk: Consultation) -> dict[str, Any]:
    course = {"finished": True, "asked": talk.asked, "facts": talk.answer.known, "risk": talk.risk}
    return talk.answer.as_dict() | course | {"reasons": work_out(call.screen, talk.answer.reasons)}


@command(
    "whatif",
    Argument("facts", metavar="[NAME] attr=value", nargs="+", completes="fact", help="The facts that are to differ"),
    examples=["whatif iris petal_length=4.8 petal_width=1.6 petal_width=1.9"],
)
def whatif(call: Call) -> None:
    """See how the last consultation's answer would change with other facts.

    Outside the shell there is no last consultation: give NAME, the facts as they are, and then again those that differ.
    """
    talk, words = call.session.consultation, call.args.facts
    if "=" not in words[0]:
        talk, words = _restated(call.kb.load(words[0]), words[1:])
    if talk is None or not words:
        raise UsageError(
            "whatif needs a consultation, and facts to change. Use it after consult in the shell,\n"
            "or give a fact twice, as it is and as it might be: whatif NAME attr=value ... attr=other"
        )
    facts = facts_of(talk, words)
    data = talk.whatif(facts).as_dict() | {"before": talk.answer.as_dict()}
    call.screen.result(data, lambda: show_whatif(call.screen, talk, facts))


def _restated(expert: Expert, words: Sequence[str]) -> tuple[Consultation, Sequence[str]]:
    """A consultation from the words up to the first that names an attribute again, or else up to the last."""
    names = [word.partition("=")[0] for word in words]
    cut = next((place for place, name in enumerate(names) if name in names[:place]), len(words) - 1)
    return expert.consult(pairs(words[:cut], (attribute.name for attribute in expert.attributes))), words[cut:]
