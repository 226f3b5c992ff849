"""Parsing one cell or typed fact. Plain Python, so that answering needs no table library."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence

# A spreadsheet's errors, in any language: #DIV/0!, #¿NOMBRE?, #N/D, and the few that have no punctuation.
SHEET_ERROR = re.compile(
    r"#[¡¿]?[^\W\d_a-z][^\sa-z]{1,20}[!?]|#[^\W\d]/[^\W\d]|#{3,}|Err:\d{3}|"
    r"#(?:NV|YOK|BRAK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ|GETTING_DATA|DIV/0)"
)
GAPS = frozenset({"", "?"})
# Among numbers these are gaps too. Among categories they may be meant: NA is a region, and None a severity.
NULLS = frozenset({"na", "n/a", "n.a.", "n.a", "<na>", "nan", "null", "\\n"})
NUMBER_GAPS = NULLS.union(GAPS, ("#n/a", "none", "nil", "missing", "unknown", "-", "--", "---", "–", "—", ".", ".."))
EXCERPT = 40
TRUTHS = tuple(  # each word for true, with its word for false
    tuple(pair.split("/"))
    for pair in re.findall(
        r"\S+",
        "true/false yes/no 1/0 t/f y/n on/off ✓/✗ wahr/falsch ja/nein ja/nee ja/nej waar/onwaar vrai/faux oui/non "
        "verdadero/falso verdadeiro/falso vero/falso sí/no sì/no si/no sim/não prawda/fałsz tak/nie sant/falskt "
        "tosi/epätosi doğru/yanlış evet/hayır истина/ложь да/нет 是/否 真/假 はい/いいえ 예/아니오 có/không نعم/لا",
    )
)
_TRUTH_OF = {word: word == pair[0] for pair in TRUTHS for word in pair}

_CURRENCY = r"(?:[A-Z]{0,2}\$|[£¥\u20a0-\u20c0฿元円đ]|USD|EUR|GBP|CHF|CNY|JPY|INR|VND)"
CURRENCY = re.compile(_CURRENCY)
_FORMATTED_NUMBER = re.compile(
    rf"(?P<before>[-+]?) ?(?:{_CURRENCY} ?)?(?P<after>[-+]?)(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)"
    rf"(?P<exponent>[eE][-+]?\d{{1,4}})? ?(?:(?P<percent>%)|{_CURRENCY})?"
)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\ufeff\u00ad"))
_FULL_WIDTH = {code + 0xFEE0: code for code in range(ord("!"), ord("~"))}
_DIRECTIONS = dict.fromkeys([0x061C, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
_MARKS = str.maketrans("−–‐‑’￥\u00a0\u2009\u202f\u3000\u066b\u066c\u060c\u066a", "----'¥    .',%")
_TYPOGRAPHY = {**_INVISIBLE, **_DIRECTIONS, **_FULL_WIDTH, **_MARKS}
# Thousands come in threes, or in India in twos before the last three.
_WHOLE = r"(?P<whole>\d*|[1-9]\d{0,2}(?P<group>[G' ])\d{3}(?:(?P=group)\d{3})*|[1-9]\d?(?:[G]\d\d)+[G]\d{3})"
_DIGITS = {
    ".": re.compile(_WHOLE.replace("G", ",") + r"(?:\.(?P<part>\d*))?"),
    ",": re.compile(_WHOLE.replace("G", ".") + r"(?:,(?P<part>\d+))?"),
}
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def parse_number(text: str, decimal: str | None = None) -> float | None:
    """The number in a cell, or None for a gap. `decimal` settles only what can be read two ways, such as 1,234."""
    if decimal != "," and "_" not in text:
        try:
            if math.isfinite(plain := float(text)):
                return plain
        except ValueError:
            pass
    if is_number_gap(text):
        return None
    by_mark = readings(text)
    if len(set(by_mark.values())) == 1:
        return by_mark.popitem()[1]
    if not by_mark or (decimal is None and "," in text):
        raise ValueError(why_no_number(text))
    return by_mark[decimal or "."]


def why_no_number(text: str) -> str:
    if by_mark := readings(text):
        return "could be " + " or ".join(map(spell, sorted(by_mark.values())))
    return "is not a finite number" if is_infinite(text) else "is not a number"


def readings(text: str) -> dict[str, float]:
    """The finite number that a text spells under each decimal mark that it fits."""
    text = in_ascii(text)
    if text.startswith("(") and text.endswith(")"):  # accounting notation for a negative number
        text = "-" + text[1:-1]
    elif text.endswith("-") and re.search(r"[.,]\d+-$", text):  # a trailing minus; 2- alone may be a grade
        text = "-" + text[:-1]
    number = _FORMATTED_NUMBER.fullmatch(text)
    if not number or (number["before"] and number["after"]):
        return {}
    sign = number["before"] + number["after"]
    exponent = int((number["exponent"] or "e0")[1:]) - (2 if number["percent"] else 0)
    by_mark = {}
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(number["digits"]):
            whole = re.sub(r"\D", "", digits["whole"])
            by_mark[mark] = float(f"{sign}{whole}.{digits['part'] or 0}e{exponent}")
    return {mark: value for mark, value in by_mark.items() if math.isfinite(value)}


def in_ascii(text: str) -> str:
    """A number's text with the digits and marks of any script as their ASCII equivalents."""
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text.translate(_TYPOGRAPHY))
        text = re.sub(r"(?<=\d)·(?=\d)", ".", text)
    return text.strip()


def is_infinite(text: str) -> bool:
    try:
        return math.isinf(float(text))
    except ValueError:
        return False


def spell(value: object) -> str:
    """The text of a native cell, as a person would have typed it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        if math.isnan(value):
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    if value is None or type(value).__name__ in ("NAType", "NaTType"):  # pandas' gaps, without importing pandas
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if type(value).__name__ in ("float16", "float32"):  # NumPy's, whose own text has the fewest digits
        return spell(float(str(value)))
    return str(value)


def spell_number(number: object) -> str:
    """A native number as text that means the same under either decimal mark: 1.234 becomes 1.2340."""
    text = spell(number)
    return text + "0" if len(set(readings(text).values())) > 1 else text


def is_gap(text: str) -> bool:
    """Whether a category's cell is a missing value."""
    text = tidy(text)
    return text in GAPS or bool(SHEET_ERROR.fullmatch(text))


def is_number_gap(text: str) -> bool:
    """Whether a cell among numbers is a missing value."""
    return text.strip().casefold() in NUMBER_GAPS or bool(SHEET_ERROR.fullmatch(text.strip().upper()))


def as_truth(text: str) -> bool | None:
    """What a spelling of true or false means. None for any other text."""
    return _TRUTH_OF.get(fold(text).removesuffix(".0"))


def are_truths(labels: Iterable[str]) -> bool:
    """Whether labels spell true and false and nothing else. In T, F, N the N has no Y, so it is a third value."""
    words = {fold(label) for label in labels if not is_gap(label)}
    if {as_truth(word) for word in words} != {True, False}:
        return False
    paired = {word for pair in TRUTHS if words.issuperset(pair) for word in pair}
    initials = {word[0] for word in words if len(word) > 1}
    return bool(paired) and all(word in paired | initials for word in words if len(word) == 1 and word.isalpha())


def tidy(text: str) -> str:
    """A label with its spacing and Unicode form normalised, and no invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    text = " ".join(text.strip("\0").split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text  # undo formula escaping


def fold(text: str) -> str:
    """A label without its case, the width of its letters, or a full stop after a word."""
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return folded[:-1] if folded.endswith(".") and folded[-3:-1].isalpha() else folded


def are_numbers(labels: Iterable[str]) -> bool:
    """Whether labels are numbers, gaps apart, so that NA among them is a gap as well."""
    filled = [label for label in labels if not is_gap(label)]
    return bool(filled) and all(map(readings, filled))


def excerpt(text: str) -> str:
    """A cell on one short line, for a message."""
    text = escape_controls(" ".join(text.split()))
    return text if len(text) <= EXCERPT else text[: EXCERPT - 3] + "..."


def escape_controls(text: str) -> str:
    """Text that is safe to print on a terminal: its control codes are spelt out."""
    return _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)


def _as_number(text: str) -> float | None:
    try:
        number = parse_number(text)
    except ValueError:
        return None
    return number if number is not None and abs(number) < 2**53 else None  # longer codes would collide


def _as_words(text: str) -> str:
    return re.sub(r"(?<=[^\W\d])[ _.-]+(?=\w)|(?<=\d)[ _.-]+(?=[^\W\d])", "", fold(text))


class Labels:
    """Finds a value among labels, or a column among names, however it is spelt, so long as only one can be meant."""

    def __init__(self, labels: Iterable[str], also: Iterable[tuple[str, str]] = ()) -> None:
        """`also` has other spellings, each with its label."""
        self.labels: Sequence[str] = tuple(labels)
        self._meant = dict(also)
        self._spellings = Labels(self._meant) if self._meant else None
        self._exact = {label: index for index, label in enumerate(self.labels)}
        self._loose: dict[Callable[[str], Hashable], dict[Hashable, int | None]] = {}

    def find(self, text: str) -> int | None:
        index = self._find_label(text)
        if index is None and self._spellings and (other := self._spellings.find(text)) is not None:
            return self._exact.get(self._meant[self._spellings.labels[other]])
        return index

    def _find_label(self, text: str) -> int | None:
        if (index := self._exact.get(text)) is not None:
            return index
        if is_gap(text):
            return self._exact.get("")
        for key in (tidy, fold, _as_number, _as_words):
            by_key = self._by(key)
            if (loose := key(text)) is not None and loose in by_key:
                return by_key[loose]
        if (truth := as_truth(text)) is not None and are_truths(self.labels):
            return self._by(as_truth)[truth]
        return self._exact.get("") if fold(text) in NULLS and are_numbers(self.labels) else None

    def _by(self, key: Callable[[str], Hashable]) -> dict[Hashable, int | None]:
        """Each label's index under a looser spelling, or None where two labels share it."""
        if key not in self._loose:
            by_key: dict[Hashable, int | None] = {}
            for index, loose in enumerate(map(key, self.labels)):
                by_key[loose] = None if loose in by_key else index
            self._loose[key] = by_key
        return self._loose[key]
