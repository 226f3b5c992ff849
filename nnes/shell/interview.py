"""A consultation as a dialogue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nnes.cells import fold
from nnes.consulting.consultation import Consultation
from nnes.consulting.questions import Question
from nnes.errors import FactError, UsageError
from nnes.expert import Answer, Expert
from nnes.model.columns import named
from nnes.shell.command import facts_of, work_out_reasons
from nnes.shell.questions import BLANK, NONE, Menu
from nnes.shell.screen import Screen
from nnes.shell.words import split
from nnes.views.answers import leaders
from nnes.views.blocks import Table
from nnes.views.consultation import conclusion_view, why_view
from nnes.views.formats import known_items, title
from nnes.views.reasons import reasons_view

COMMANDS = {
    "unknown": "you cannot find this out; ? says the same",
    "why": "what this fact would decide, and the rule that needs it",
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
        self.screen.say("Consulting ", (title(expert), "result"), f". {expert.about}".rstrip())
        self.screen.say((f"At any question you can also say: {', '.join(COMMANDS)}.", "faint"))
        if self.talk.answer.known:
            self._show_leaders()

    def run(self) -> bool:
        """Ask until the answer settles or the user stops. False if they quit."""
        while question := self.talk.next_question():
            if word := self._put(question):
                return word == "done"
        return True

    def conclude(self) -> None:
        work_out_reasons(self.screen, self.talk.answer)
        self.screen.draw(conclusion_view(self.talk))

    def _put(self, question: Question) -> str | None:
        """Put one question until it is dealt with. Gives "done" or "quit" if the user stops here."""
        menu, asked = Menu(question), len(self.talk.asked)
        if self.talk.testing:
            self.screen.say(("  The next question checks that this case is like those that I have learned.", "faint"))
        self.screen.draw(menu.view(asked + 1, COMMANDS))
        while len(self.talk.asked) == asked:
            try:
                typed = self.read("> ", [*menu.shown, *COMMANDS]).strip()
            except EOFError:
                self.ended = True
                return "done"
            word = "" if menu.offers(typed) else ALIASES.get(typed, typed.lower().removeprefix("/"))
            if word in ("done", "quit"):
                return word
            try:
                self._obey(word, menu) if word in COMMANDS else self._take(typed, menu)
            except (FactError, UsageError) as error:
                self.screen.say((f"  {error}", "warning"))
        self._show_leaders()
        return None

    def _obey(self, word: str, menu: Menu) -> None:
        match word:
            case "unknown":
                self.talk.tell(menu.question.attribute, None)
            case "back":
                self.back()
            case "why":
                self.screen.draw(why_view(self.talk, menu.question.attribute))
            case "how":
                work_out_reasons(self.screen, self.talk.answer)
                self.screen.draw(reasons_view(self.talk.answer.reasons))
                self.screen.draw(menu.view(len(self.talk.asked) + 1, COMMANDS))
            case _:
                self.screen.draw([Table(None, [[(name, "key"), text] for name, text in COMMANDS.items()], inset=True)])

    def back(self) -> None:
        self.screen.say(f"  Took back {self.talk.back()}.")

    def _take(self, typed: str, menu: Menu) -> None:
        if not typed:
            raise FactError("Type a reply, or unknown if you cannot find it out.")
        if "=" not in typed or menu.offers(typed) or self._is_free_text(typed, menu.question):
            self.talk.tell(menu.question.attribute, menu.reply(typed))
            self._confirm(typed, menu.question)
            return
        self.tell(split(typed))

    def facts(self, words: Sequence[str]) -> dict[str, str]:
        """Words of the form attr=value. A value may be given by its meaning, which is how the reasons show it."""
        expert = self.talk.answer.expert
        return {name: _value_meant(expert, name, text) for name, text in facts_of(expert, words).items()}

    def tell(self, words: Sequence[str]) -> None:
        facts = self.facts(words)
        self.talk.answer.expert.parse(facts)  # take all of them, or none
        for attribute, reply in facts.items():
            self.talk.tell(attribute, reply)

    def _is_free_text(self, typed: str, question: Question) -> bool:
        """Whether a reply with = in it is a sentence, rather than attr=value."""
        return question.kind == "text" and not self.talk.expert.layout.find(typed.partition("=")[0].strip("'\" "))

    def _confirm(self, typed: str, question: Question) -> None:
        """A misread choice or a slipped decimal point is best caught at once."""
        layout, answer = self.talk.expert.layout, self.talk.answer
        if question.hint:
            given = {question.attribute: answer.cells[question.attribute]}
            if question.kind == "list" and (items := known_items(given[question.attribute]) or NONE) != typed:
                self.screen.say((f"  Taken as {items}.", "faint"))
            for note in layout.notes(given):
                self.screen.say((f"  {note}", "warning"))
            return
        attribute = self.talk.expert.attribute(question.attribute)
        fact = named([attribute], answer.facts[layout.rows(attribute), 0]).get(attribute.name, "unknown")
        if isinstance(fact, str) and (taken := fact or BLANK) != typed:
            self.screen.say((f"  Taken as {taken}.", "faint"))
        elif question.range and isinstance(fact, float) and not question.range[0] <= fact <= question.range[1]:
            self.screen.say(("  That is outside the learned range. If it was a slip, say back.", "warning"))

    def _show_leaders(self) -> None:
        self.screen.say(("  So far: ", "faint"), leaders(self.talk.answer))


def _value_meant(expert: Expert, name: str, text: str) -> str:
    meanings = expert.words(name).meanings
    values = [value for value, meaning in meanings.items() if fold(meaning) == fold(text)]
    if len(values) != 1 or expert.encoding.attributes[expert.index(name)].finder.find(text) is not None:
        return text
    return values[0]
