"""The language of rules and formulas. Only reading a recipe needs this module: a stored expert keeps the trees."""

from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from nnes.cells import excerpt
from nnes.errors import choices
from nnes.model.rules.written import (
    FUNCTIONS,
    MOST_CHARACTERS,
    OPERANDS,
    Flaw,
    Parsed,
    Place,
    RuleError,
    Tree,
    WrittenRule,
    checked_tree,
)

# A hyphen inside a word belongs to it, as in Iris-setosa or 1e-3. So a subtraction needs spaces around its minus.
GRAMMAR = r"""
?start: any_of
?any_of: all_of ("or"i all_of)*
?all_of: negation ("and"i negation)*
?negation: "not"i negation -> negated
    | comparison
    | sum "in"i options -> among
    | sum "not"i "in"i options -> not_among
?comparison: sum (TEST sum)*
options: "(" sum ("," sum)* ")" | "[" sum ("," sum)* "]" | leaf
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product TIMES signed -> arithmetic
?signed: power | MINUS signed -> negative
?power: atom | atom POWER signed -> arithmetic
?atom: leaf | WORD "(" any_of ("," any_of)* ")" -> call | "(" any_of ")"
?leaf: WORD+ -> word | NAME -> name | TEXT -> text

WORD: /\d*\.?\d+e\+\d+|[\w.]+(-[\w.]+)*%?/
NAME: /`([^`]|``)*`/
TEXT: /"([^"]|"")*"/ | /'([^']|'')*'/
TEST: /[=!<>]=|<>|[=<>≠≤≥]/
POWER.2: "^" | "**"
TIMES: "*" | "/"
PLUS: "+"
MINUS: "-"
%ignore /\s+/
"""
SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^"}
QUOTING = 'Join conditions with and, or and not. Put an awkward name in `backticks`, and an awkward value in "quotes".'


def parse(text: str, place: Place = ()) -> Parsed:
    """A condition, conclusion or formula with its tree. A RuleError carries `place`."""
    if len(text) > MOST_CHARACTERS:
        raise RuleError(Flaw("limit", place, f"It has {len(text):,} characters, and the most is {MOST_CHARACTERS:,}."))
    try:
        return Parsed(text, checked_tree(_parser().parse(text), place))
    except (UnexpectedCharacters, UnexpectedToken) as error:
        complaint = _complaint(text, error)
    except _CallError as error:
        complaint = str(error)
    # Raised outside the handlers, because Dask pickles an error's context, and lark's errors cannot be pickled.
    raise RuleError(Flaw("syntax", place, complaint))


def parse_rule(condition: str, conclusion: str, chance: float = 1, because: str = "", position: int = 0) -> WrittenRule:
    """`position` is the rule's place in its list, from 0."""
    place = ("rules", position)
    return WrittenRule(parse(condition, (*place, "if")), parse(conclusion, (*place, "then")), float(chance), because)


def _complaint(text: str, error: UnexpectedCharacters | UnexpectedToken) -> str:
    if not text.strip():
        return "It is empty."
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        lacking = "A bracket is not closed" if text.count("(") > text.count(")") else "Something is missing at the end"
        return f"{lacking} in '{excerpt(text)}'."
    rest = text[error.pos_in_stream or 0 :]
    if isinstance(error, UnexpectedCharacters) and rest[0] in "`'\"":
        return f"The quote that begins at {excerpt(rest)} is not closed."
    return f"It cannot be read from '{excerpt(rest)}' on. {QUOTING}"


class _CallError(Exception):
    """A function does not exist, or has the wrong number of arguments."""


@v_args(inline=True)
class _Trees(Transformer[Token, Tree]):
    """Each method builds the tree for the grammar's rule of that name."""

    def any_of(self, *parts: Tree) -> Tree:
        return "or", *parts

    def all_of(self, *parts: Tree) -> Tree:
        return "and", *parts

    def negated(self, part: Tree) -> Tree:
        return "not", part

    def options(self, *values: Tree) -> Tree:
        return values

    def among(self, subject: Tree, values: Tree) -> Tree:
        return "in", subject, *values

    def not_among(self, subject: Tree, values: Tree) -> Tree:
        return "not", self.among(subject, values)

    def comparison(self, *chain: Any) -> Tree:
        """`1 < x < 5` is two comparisons."""
        links = [self.arithmetic(*chain[start : start + 3]) for start in range(0, len(chain) - 1, 2)]
        return ("and", *links) if len(links) > 1 else links[0]

    def arithmetic(self, left: Tree, sign: Token, right: Tree) -> Tree:
        return SPELLINGS.get(sign, str(sign)), left, right

    def negative(self, _: Token, operand: Tree) -> Tree:
        return "negative", operand

    def call(self, function: Token, *arguments: Tree) -> Tree:
        name = function.lower()
        if name not in FUNCTIONS:
            awkward = "A name with brackets goes in `backticks`."
            raise _CallError(f"There is no function '{excerpt(function)}'. {choices(name, FUNCTIONS)} {awkward}")
        if len(arguments) not in OPERANDS[name]:
            raise _CallError(f"{name} takes {'one number' if 1 in OPERANDS[name] else 'two numbers or more'}.")
        return name, *arguments

    def word(self, *words: Token) -> Tree:
        return "word", " ".join(words)

    def name(self, quoted: Token) -> Tree:
        return "name", _unquoted(quoted)

    def text(self, quoted: Token) -> Tree:
        return "text", _unquoted(quoted)


def _unquoted(quoted: str) -> str:
    return quoted[1:-1].replace(quoted[0] * 2, quoted[0])


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Trees())
