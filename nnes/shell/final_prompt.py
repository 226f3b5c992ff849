"""What may follow a consultation's answer on a terminal: giving or trying other facts, going back, or correcting it."""

from collections.abc import Sequence

from nnes.errors import FactError, UsageError, choices
from nnes.expert import Expert
from nnes.model.targets import Target
from nnes.shell.command import pairs
from nnes.shell.interview import Interview
from nnes.shell.words import quoted, split
from nnes.views.answers import summary
from nnes.views.consultation import whatif_view


def final_prompt(interview: Interview) -> dict[str, str] | None:
    """Gives the user's corrections by target, or None to go back to the questions."""
    screen, talk = interview.screen, interview.talk
    teachable = talk.answer.expert.cases is not None or not talk.expert.has_network
    hint = "Press Enter to finish. Or type attr=value, whatif attr=value, back"
    hint += ", or correct ANSWER to teach it" * teachable
    screen.say("\nAnswer: ", (summary(talk.answer), "result"))  # the reasons may have pushed it off the screen
    screen.say((f"{hint}.", "faint"))
    while True:
        try:
            match split(screen.read("> ", _offers(talk.answer.expert))):
                case [] | ["done" | "quit" | "exit"]:
                    return {}
                case ["back"]:
                    interview.back()
                    return None
                case ["how" | "why"]:
                    interview.conclude()
                case ["whatif", *words] if words:
                    facts = interview.facts(words)
                    screen.draw(whatif_view(talk.answer, talk.whatif(facts), facts))
                case ["correct", *words] if words and teachable:
                    return _corrections(interview, words)
                case [first, *_] as words if "=" in first:
                    interview.tell(words)
                    return None
                case _:
                    screen.say((f"{hint}.", "faint"))
        except (FactError, UsageError) as error:
            screen.say((f"  {error}", "warning"))
        except (EOFError, KeyboardInterrupt):  # the consultation is over already, so it is kept
            return {}


def _offers(expert: Expert) -> list[str]:
    several = len(expert.targets) > 1
    answers = [f"{each.name}=" * several + quoted(label) for each in expert.targets for label in each.labels or [""]]
    facts = [f"{quoted(each.name)}={quoted(label)}" for each in expert.attributes for label in each.labels or [""]]
    return ["back", *facts, *(f"correct {answer}" for answer in answers), *(f"whatif {fact}" for fact in facts)]


def _corrections(interview: Interview, words: Sequence[str]) -> dict[str, str]:
    targets = {target.name: target for target in interview.talk.answer.expert.targets}
    named = len(targets) > 1 or words[0].startswith(tuple(f"{name}=" for name in targets))
    given = pairs(words, targets, "target=value") if named else dict.fromkeys(targets, " ".join(words))
    for name in given.keys() - targets:
        raise FactError(f"There is no target '{name}'. {choices(name, targets)}")
    return {name: _checked(interview, targets[name], text) for name, text in given.items()}


def _checked(interview: Interview, target: Target, text: str) -> str:
    """A class that is new may be a slip of the keys, so it has to be confirmed."""
    try:
        fact = target.parse(text)
    except FactError:
        if target.labels and interview.read(f"Is '{text}' a new class? [y/N] ", ()).strip().lower() in ("y", "yes"):
            return text
        raise
    if fact != fact:
        raise FactError(f"Give the right {target.name}, or press Enter to finish.")
    return target.spell(fact)
