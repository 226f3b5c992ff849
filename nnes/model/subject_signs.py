"""Signs of a subject column whose heading names no person: a file's number, or codes that fix personal traits."""

import re
from collections.abc import Sequence

from nnes.model.columns import Column

NUMBER = (
    "n|nº|no|nr|nro|num|number|nummer|num[eé]ro|número|numer|numara(sı)?|nomor|số|номер|رقم|编号|号|番号|번호|"
    "id|ref|réf|référence|code|c[oó]digo|codice|kod|kode|код|mã"
)
FILE = (
    "file|chart|case|(medical )?record|dossier|fiche|akten?|fall|expediente|historia( cl[ií]nica)?|ficha|prontu[aá]rio|"
    "processo|cartella|fascicolo|pratica|journal|dosya|rekam medis|hồ sơ|bệnh án|карты|дела|истории болезни|الملف|"
    "病历|病案|档案|住院|门诊|カルテ|차트"
)
FILE_NUMBER = re.compile(rf"^(({NUMBER}) (d[eoui]l? )?({FILE})|({FILE}) ?({NUMBER})|aktenzeichen|nhc|ipp)$")
FILE_ALONE = re.compile(r"^(dossier|akte|expediente|historia cl[ií]nica|prontu[aá]rio|cartella|hồ sơ|病历|カルテ)$")
# Before a noun, most words for a number mean a count, as in "no of visits".
NUMBER_OF_SOMETHING = re.compile(rf"^(nº|ref|réf|code|c[oó]digo|код|номер|mã) |\b(?!n$)({NUMBER})$|(nummer|号|번호)$")
CODE_LABEL = re.compile(r"^([^\W\d]{0,4}[\W_]?\d[\w/.-]{0,14}|([A-Z]\.?){2,3})$")  # such as D-2041, or initials
LONG_NUMBER = re.compile(r"\d{4}")
ALIKE = 0.9  # the share of the values that must show a sign

SEX_LABELS = [
    set(pair.split("/"))
    for pair in re.findall(r"\S+", "m/f m/w h/f male/female man/woman men/women boy/girl homme/femme nam/nữ м/ж 男/女")
]
# Only a person or an animal has the first of these. A machine or a tree may have the second.
PERSONAL_TRAIT = re.compile(
    r"\b(sex[eo]?|gender|female|male|geschlecht|sesso|g[eéê]nero|geslacht|płeć|cinsiyet|пол|giới tính|bmi|imc|"
    r"blood (group|type)|smoker|marital|ethnicity)\b|性别|性別|성별"
)
BODILY_TRAIT = re.compile(
    r"\b([aâ]ge|alter|edad|idade|età|leeftijd|wiek|yaş|возраст|tuổi|height|taille|größe|talla|altura|рост)\b|"
    r"年龄|年齢|나이|身高|身長"
)


def is_file_number(name: str) -> bool:
    """`name` is in words, such as "nº dossier"."""
    return bool(FILE_NUMBER.search(name) or FILE_ALONE.search(name))


def is_personal_trait(column: Column, name: str) -> bool:
    return bool(PERSONAL_TRAIT.search(name)) or {label.casefold() for label in column.labels if label} in SEX_LABELS


def mostly_match(labels: Sequence[str], shape: re.Pattern[str]) -> bool:
    return bool(labels) and sum(bool(shape.search(label)) for label in labels) >= ALIKE * len(labels)
