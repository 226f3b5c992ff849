"""Which columns identify the subject of a few cases each, such as a patient, rather than describe a case.

A new case is about a new subject, so such a column teaches nothing, and a network that read it would remember people.
The evidence is the column's name, the shape of its values, how many cases each has, and which other columns are
constant within it.
"""

import re
from collections.abc import Sequence

import numpy as np

from nnes.arrays import Array
from nnes.model import subject_signs as signs
from nnes.model.columns import BLANK, Column
from nnes.model.person_names import share_of_names
from nnes.model.targets import Target

PEOPLE = (
    "patient|subject|subj|participant|respondent|person|individual|volunteer|donor|customer|cust|client|member|user|"
    "applicant|candidate|borrower|policyholder|claimant|tenant|guest|passenger|employee|worker|student|pupil|player|"
    "athlete|animal|surname|forename|who|mrn|ssn|nhs|passport"
)
PEOPLE_IN_OTHER_LANGUAGES = (
    "patient(in|en)|pa[cz]iente|pacjent|patiënt|pasien|proband(en)?|teilnehmer|kunden?|mitarbeiter|schüler|mitglied|"
    "cliente|klient|klant|pelanggan|müşteri|personne|persona|pessoa|sujet|sujeto|soggetto|participante|utilisateur|"
    "usuario|salarié|employé|empleado|élève|étudiant|alumno|aluno|estudiante|matr[ií]cul[ae]|"
    "пациент|клиент|сотрудник|студент|испытуемый|bệnh nhân|khách hàng|nhân viên|học sinh|sinh viên|المريض|العميل|"
    "患者|病人|客户|顧客|用户|员工|社員|学生|受试者|被験者|会员|환자|고객"
)
PEOPLE_OR_AMOUNTS = (  # `staff` may be a head count
    "pat|child|baby|mother|family|household|account|emp|staff|e ?mail|resident|cow|horse|rat"
)
RECURRING = (  # things that appear again in new cases, so that their values are worth learning
    "zip|postcode|postal|post code|plz|fips|city|town|county|state|province|country|nation|region|district|area|"
    "neighbou?rhood|site|location|station|store|shop|branch|plant|department|dept|school|hospital|clinic|team|machine|"
    "device|sensor|line|product|item|sku|part|model|make|brand|manufacturer|type|class|category|kind|species|variety|"
    "breed|material|drug|treatment|diagnosis|icd|symptom|fault|error|job|occupation|industry|"
    "year|quarter|month|week|day|date|hour|time|period|age"
)
RECURRING_IN_OTHER_LANGUAGES = (
    "ville|commune|pays|région|magasin|usine|hôpital|appareil|pompe|produit|article|modèle|variété|espèce|"
    "stadt|ort|land|filiale|werk|maschinen?|anlagen?|gerät|geräte|pumpen?|produkt|artikel|modell|sorten?|"
    "ciudad|cidade|città|país|paese|tienda|loja|máquina|maquina|macchina|equipo|bomba|produc?to|prodotto|artículo|"
    "modell?o|variedade?|varietà|город|станка?|товара?|сорта?|thành phố|máy|sản phẩm|城市|设备|产品|品种|機械|製品|品種"
)
SUFFIX = " ?(id|no|nr|num|number|code|key|ref|name)"
OTHER_SUFFIX = f"{SUFFIX}| ?(nummer|kennung|编号|号|姓名|番号|名|번호)|а"  # the last is the Russian genitive
PERSON_NAME = re.compile(
    rf"\b({PEOPLE})({SUFFIX})?$|\b({PEOPLE_OR_AMOUNTS}){SUFFIX}$|^((first|last|full|given) ?)?name$|"
    rf"^((id|n|nº|no|nr|num|num[eé]ro|número|code|c[oó]digo|nom|nombre|nome|код|номер|mã|tên) (d[eou]l? )?)?"
    rf"({PEOPLE_IN_OTHER_LANGUAGES})({OTHER_SUFFIX})?$"
)
PHONE = re.compile(rf"\b((tele)?phone|telefon|tel|mobile)({OTHER_SUFFIX})?$")
BIRTH = re.compile(r"birth|born|\bdob\b|geburt|naissance|nacimiento|出生|生日")
PERSON_IF_TEXT = re.compile(rf"\b({PEOPLE_OR_AMOUNTS})$")
RECURRING_NAME = re.compile(rf"\b({RECURRING}|{RECURRING_IN_OTHER_LANGUAGES})s?({OTHER_SUFFIX}| nº)?$")
ID_NAME = re.compile(r"\b([psu]?id|ptid|uuid|identifier)$|^id\b")
CODE_NAME = re.compile(rf"\b(no|nr|number|code|key|ref|serial|record|case|{PEOPLE_OR_AMOUNTS})$")

FEWEST_SUBJECTS = 5  # a column with fewer values is a category, such as a customer who is "trade" or "retail"
MANY_SUBJECTS = 25  # distinct values needed where the name gives no hint
FEW_CASES = 12  # for each subject, on average
SOME_CASES = 40  # the same, where the name suggests a subject
MOSTLY_NAMES = 0.4  # the share of the labels that must be known as people's names
LONGEST_NAME = 3  # words; a column of mostly longer labels holds descriptions
FAR_APART = 10  # the usual gap between successive numbers, from which they are a few out of many
CONSTANT = 0.95  # the share of a subject's successive cases that must agree; under 1 to allow for typos


def subject_columns(columns: Sequence[Column], facts: Array | Sequence[Array]) -> list[str]:
    """The names of those that identify subjects. `facts` is (columns, cases). Targets serve only as evidence."""
    return [
        column.name
        for index, column in enumerate(columns)
        if not isinstance(column, Target) and _identifies(columns, facts, index)
    ]


def _filled(column: Column, row: Array) -> Array:
    """(cases,): whether each fact is known and not blank."""
    blank = column.labels.index("") if "" in column.labels else BLANK
    return np.isfinite(row) & (row != blank)


def _identifies(columns: Sequence[Column], facts: Array | Sequence[Array], index: int) -> bool:
    column, name = columns[index], words_of(columns[index].name)
    personal = bool(PERSON_NAME.search(name) or (column.labels and PERSON_IF_TEXT.search(name)))
    personal |= bool(PHONE.search(name) and column.labels and not re.search(r"[^\W\d]", column.labels[-1]))
    named = personal or bool(ID_NAME.search(name)) or signs.is_file_number(name) or _are_people(column.labels)
    numbered = bool(CODE_NAME.search(name) or signs.NUMBER_OF_SOMETHING.search(name))
    if BIRTH.search(name) and _are_dates(column.labels):
        cases = np.flatnonzero(_filled(column, facts[index]))
        return len(column.labels) >= MANY_SUBJECTS and bool(_constant_columns(facts, index, cases))
    if RECURRING_NAME.search(name) or (not named and _is_prose(column.labels)):
        return False
    cases = np.flatnonzero(_filled(column, facts[index]))
    if column.is_number and not _could_be_codes(facts[index][cases], named or numbered):
        return False
    sizes = np.unique(facts[index][cases], return_counts=True)[1]
    many = len(sizes) >= MANY_SUBJECTS
    may_be_uneven = named and (many or sizes.max(initial=0) <= FEW_CASES)
    if len(sizes) < FEWEST_SUBJECTS or (_has_a_common_value(sizes) and not may_be_uneven):
        return False
    few = sizes.mean() <= FEW_CASES
    if named and (few or (len(sizes) >= 2 * FEWEST_SUBJECTS and (personal or sizes.mean() <= SOME_CASES))):
        return True
    scattered = len(sizes) >= 2 * MANY_SUBJECTS and sizes.mean() <= FEW_CASES / 2 and sizes.max() <= 2 * FEW_CASES
    if column.labels and scattered and not name.endswith("code"):  # many rare labels are evidence enough on their own
        return True
    constant = _constant_columns(facts, index, cases)
    if named or (many and few):
        return bool(constant)
    traits = [columns[other] for other in constant if _never_varies(facts[other][cases], facts[index][cases])]
    return _fixes_a_person(column, numbered, len(sizes), traits) or (
        bool(column.labels) and _is_record_key(columns, constant)
    )


def _fixes_a_person(column: Column, numbered: bool, count: int, traits: Sequence[Column]) -> bool:
    """Whether `count` values are people, going by their shape and by the `traits` that are constant within each.

    A machine has a code and an age too, and a team has a sex, so no one sign is enough.
    """
    personal = any(signs.is_personal_trait(each, words_of(each.name)) for each in traits)
    bodily = any(sign.search(words_of(each.name)) for each in traits for sign in (signs.BODILY_TRAIT, BIRTH))
    if personal and (column.is_number or numbered or signs.mostly_match(column.labels, signs.CODE_LABEL)):
        return True
    return count >= 2 * FEWEST_SUBJECTS and bodily and (personal or _are_from_a_register(column.labels))


def _are_from_a_register(labels: Sequence[str]) -> bool:
    """Whether codes have long numbers that lie far apart. A site numbers its own few machines one after another."""
    if not (signs.mostly_match(labels, signs.CODE_LABEL) and signs.mostly_match(labels, signs.LONG_NUMBER)):
        return False
    numbers = sorted(int(digits) for label in labels if (digits := re.sub(r"\D", "", label)[-15:]))
    return bool(np.median(np.diff(numbers)) > FAR_APART)


def _are_people(labels: Sequence[str]) -> bool:
    return len(labels) >= 2 * FEWEST_SUBJECTS and share_of_names(labels) >= MOSTLY_NAMES


def _are_dates(labels: Sequence[str]) -> bool:
    """Rather than places of birth."""
    return bool(labels and re.search(r"\d\D.*\d\d", labels[len(labels) // 2]))


def _has_a_common_value(sizes: Array) -> bool:
    """Whether one value has far more than its share of the cases, as a category's may."""
    return bool(sizes.max() > max(3 * sizes.mean(), sizes.sum() / 10))


def _is_record_key(columns: Sequence[Column], constant: Sequence[int]) -> bool:
    """Whether a column fixes all the others, as a record's key does. With under two numbers, it is a lookup table."""
    return len(constant) == len(columns) - 1 and sum(columns[other].is_number for other in constant) >= 2


def words_of(name: str) -> str:
    """`PatientID`, `patient_id` and `Patient id.` are all "patient id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no")
    spaced = re.sub(r"\b[Nn][°º]", "nº ", spaced)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _is_prose(labels: Sequence[str]) -> bool:
    return sum(len(label.split()) > LONGEST_NAME for label in labels[:100]) > len(labels[:100]) / 2


def _could_be_codes(numbers: Array, named: bool) -> bool:
    """Whole numbers that are named as codes, or that number consecutive runs of cases: 1, 1, 2, 2, 2, 3."""
    if (numbers[:100] % 1).any() or (numbers % 1).any():  # the first test is a quick way out
        return False
    steps = np.diff(numbers)
    return named or bool(len(steps) and (steps >= 0).all() and (steps <= 1).mean() >= CONSTANT and not steps.all())


def _constant_columns(facts: Array | Sequence[Array], index: int, cases: Array) -> list[int]:
    """The other columns that are constant within each value of this one, more often than by chance."""
    order = cases[facts[index][cases].argsort(kind="stable")]
    same = facts[index][order[1:]] == facts[index][order[:-1]]
    earlier, later = order[:-1][same], order[1:][same]
    if len(earlier) < 2 * FEWEST_SUBJECTS:
        return []
    return [
        other
        for other, row in enumerate(facts)
        if other != index and (row[earlier] == row[later]).mean() >= CONSTANT and _chance_agreement(row[cases]) < 0.7
    ]


def _never_varies(row: Array, subjects: Array) -> bool:
    """Whether nearly every subject has one value. In a table sorted by this row, successive cases agree anyway."""
    known = np.isfinite(row)
    values_each = np.unique(np.unique([subjects[known], row[known]], axis=1)[0], return_counts=True)[1]
    return bool((values_each == 1).mean() >= signs.ALIKE)


def _chance_agreement(row: Array) -> float:
    return float(np.square(np.unique(row, return_counts=True)[1] / len(row)).sum())
