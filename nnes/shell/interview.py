"""A consultation as a dialogue."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nnes.consulting.consultation import Consultation, Question
from nnes.errors import FactError, UsageError
from nnes.expert import Answer
from nnes.shell.answers import headline, leaders, show_answer, show_most_helpful
from nnes.shell.command import facts_of
from nnes.shell.formats import chance, count, title
from nnes.shell.questions import BLANK, Menu
from nnes.shell.reasons import facts_text, show_reasons, value_text
from nnes.shell.screen import Screen
from nnes.shell.words import split

COMMANDS = {
    "unknown": "you cannot find this out; ? says the same",
    "why": "what this fact would decide",
    "how": "the reasons for the answer so far",
    "back": "take back your last reply",
    "done": "answer now, from what is known",
    "quit": "leave with no answer",
    "help": "this list. You can also give or correct any fact, as attr=value",
}
ALIASES = {"?": "unknown", "exit": "quit"}


@dataclass
class Interview:
    screen: Screen
    talk: Consultation[Answer]
    read: Callable[[str, Sequence[str]], str]  # as `Screen.read`
    ended: bool = False  # the input, so that nothing more can be asked

    def greet(self) -> None:
        expert = self.talk.answer.expert
        self.screen.say("Consulting ", (title(expert), "bold green"), f". {expert.about}".rstrip())
        self.screen.say((f"At any question you can also say: {', '.join(COMMANDS)}.", "dim"))
        if self.talk.answer.known:
            self._show_leaders()

    def run(self) -> bool:
        """Ask until the answer settles or the user stops. False if they quit."""
        while question := self.talk.next_question():
            if word := self._put(question):
                return word == "done"
        return True

    def conclude(self) -> None:
        talk, screen = self.talk, self.screen
        asked = f"After {count(len(talk.asked), 'question')}, of {len(talk.answer.expert.attributes):,} attributes"
        outlook = "further questions are unlikely to change the answer" if talk.risk else "the answer has settled"
        if not talk.settled:
            outlook = f"the chance that more facts would change the answer is {chance(talk.risk)}"
        show_reasons(screen, talk.answer.reasons)
        screen.say()
        screen.say((f"{asked}, {outlook}.", "dim"))
        show_answer(screen, talk.answer)
        if not talk.settled or talk.answer.most_helpful in talk.asked:
            show_most_helpful(screen, talk.answer)
        screen.note(*talk.answer.notes)

    def _put(self, question: Question) -> str | None:
        """Put one question until it is dealt with. Gives "done" or "quit" if the user stops here."""
        menu, asked = Menu(question), len(self.talk.asked)
        menu.show(self.screen, asked + 1, COMMANDS)
        while len(self.talk.asked) == asked:
            try:
                typed = self.read("> ", [*menu.replies, *COMMANDS]).strip()
            except EOFError:
                self.ended = True
                return "done"
            word = "" if menu.offers(typed) else ALIASES.get(typed, typed.lower().removeprefix("/"))
            if word in ("done", "quit"):
                return word
            try:
                self._obey(word, menu) if word in COMMANDS else self._take(typed, menu)
            except (FactError, UsageError) as error:
                self.screen.say((f"  {error}", "yellow"))
        self._show_leaders()
        return None

    def _obey(self, word: str, menu: Menu) -> None:
        match word:
            case "unknown":
                self.talk.tell(menu.question.attribute, None)
            case "back":
                self.back()
            case "why":
                self._show_why(menu.question.attribute)
            case "how":
                show_reasons(self.screen, self.talk.answer.reasons)
                menu.show(self.screen, len(self.talk.asked) + 1, COMMANDS)
            case _:
                self.screen.table(None, [((f"  {name}", "cyan"), meaning) for name, meaning in COMMANDS.items()])

    def back(self) -> None:
        self.screen.say(f"  Took back {self.talk.back()}.")

    def _take(self, typed: str, menu: Menu) -> None:
        if not typed:
            raise FactError("Type a reply, or unknown if you cannot find it out.")
        if "=" not in typed or menu.offers(typed):
            self.talk.tell(menu.question.attribute, menu.reply(typed))
            self._confirm(typed, menu.question)
            return
        facts = facts_of(self.talk.answer.expert, split(typed))
        self.talk.answer.expert.parse(facts)  # take all of them, or none
        for attribute, reply in facts.items():
            self.talk.tell(attribute, reply)

    def _confirm(self, typed: str, question: Question) -> None:
        """A misread choice or a slipped decimal point is best caught at once."""
        fact = self.talk.answer.known.get(question.attribute, "unknown")
        if isinstance(fact, str) and (taken := fact or BLANK) != typed:
            self.screen.say((f"  Taken as {taken}.", "dim"))
        elif question.range and isinstance(fact, float) and not question.range[0] <= fact <= question.range[1]:
            self.screen.say(("  That is outside the learned range. If it was a slip, say back.", "yellow"))

    def _show_leaders(self) -> None:
        self.screen.say(("  So far: ", "dim"), leaders(self.talk.answer))

    def _show_why(self, attribute: str) -> None:
        expert, about = self.talk.answer.expert, " about" * bool(self.talk.question(attribute).range)
        rows = [
            (f"  {value_text(expert, attribute, each.reply.value)}", chance(each.chance), leaders(each.answer, most=2))
            for each in self.talk.why(attribute)
        ]
        self.screen.table([f"  If {attribute} is{about}", "chance", "the answer would stand at"], rows, align="lrl")


def show_whatif(screen: Screen, talk: Consultation[Answer], facts: Mapping[str, Any]) -> None:
    before, after = talk.answer, talk.whatif(facts)
    names = [talk.answer.expert.attributes[talk.answer.expert.index(name)].name for name in facts]
    changes = facts_text(talk.answer.expert, {name: after.known.get(name, "unknown") for name in names})
    screen.say(f"With {' and '.join(changes)}:")
    show_answer(screen, after)
    screen.say((f"Before, it was {'; '.join(headline(talk.answer.expert, each) for each in before.verdicts)}.", "dim"))
    screen.note(*after.notes)
