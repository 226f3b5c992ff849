"""Whether a column holds people's names. Their words may well predict, through sex or origin, and must not be used."""

import re
from collections.abc import Sequence

from nnes.model.person_names import share_of_names
from nnes.model.subjects import PEOPLE, words_of

ROLES = (
    f"{PEOPLE}|author|artist|owner|writer|director|actor|actress|singer|composer|technician|engineer|operator|fitter|"
    "inspector|doctor|physician|surgeon|nurse|driver|pilot|teacher|instructor|manager|supervisor|coach|agent|contact|"
    "assignee|reporter|reviewer|sender|recipient|buyer|seller|baker|runner|rider|victim|officer|judge|spouse|father|"
    "mother|parent|child|baby|staff|by|assigned to"
)
PERSONAL_HEADING = re.compile(
    rf"\b({ROLES})s?( ?(full |first |last )?names?)?$|\b(first|last|full|given|family|middle|maiden|nick) ?names?$|"
    r"\b(vorname|nachname|pr[ée]nom|apellidos?|cognome|фио|фамилия|имя|họ (và )?tên)\b|姓名|氏名|名字|联系人|성명"
)
BARE_HEADING = re.compile(r"^(names?|nom|nombre|nome|naam|navn|tên|名前|이름)$")  # of a person or of a thing
SHARE, SHARE_IF_BARE = 0.2, 0.08  # of the values that must hold a common name, since the list has few of them


def names_people(heading: str, values: Sequence[str]) -> bool:
    words = words_of(heading)
    if PERSONAL_HEADING.search(words):
        return True
    return share_of_names(values) >= (SHARE_IF_BARE if BARE_HEADING.search(words) else SHARE)
