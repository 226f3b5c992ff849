"""Whether a cell holds a person's name or e-mail address, going by the cell alone."""

import re
from collections.abc import Sequence

from nnes.arrays import spaced

NAMES = frozenset(  # titles, common given names and common surnames
    re.findall(
        r"\w+",
        """
        mr mrs ms miss dr prof mme mlle herr frau sra jr
        aaron adam ahmad ahmed aisha alan albert alejandro alex alexander ali alice amanda amir amit amy ana andrea
        andreas andrew angela anh ann anna anne anthony antonio arthur ashley barbara ben benjamin betty brian
        carlos carmen carol catherine charles chris christine christopher claire daniel david deborah dennis diana
        diego donald donna dorothy edward elena elizabeth emily emma eric eva fatima fernando francesco francisco
        frank gary george giovanni giuseppe hannah hans hassan helen henry hiroshi ibrahim isabel ivan jack jacob
        james jane jason javier jean jeffrey jennifer jessica joao joão john jonathan jorge jose josé joseph joshua
        juan julia julie karen karl kenneth kevin laura linda lisa luca lucas luis manuel marco margaret maria maría
        marie martin mary matthew melissa michael michelle miguel mike minh mohamed mohammed muhammad mustafa nancy
        nicholas nicole olga oliver olivia omar pablo patricia patrick paul pedro peter pierre priya rachel rahul
        raj rebecca richard robert ronald ruth ryan samuel sandra sara sarah scott sergei sofia sophie stefan
        stephen steven susan thomas timothy tom william yuki yusuf
        anderson chen choi costa davis devi dubois fernandez ferrari fischer garcia garcía gonzalez gupta hernandez
        hoang huang ivanov jackson johnson jones khan kim kowalski kumar lee li liu lopez martinez miller moore
        mueller müller nguyen nguyễn novak okafor patel perez pham phạm rodriguez rossi sanchez santos sato schmidt
        schneider sharma silva singh smith suzuki takahashi tanaka taylor thompson tran trần wang williams wilson wu
        yang yilmaz zhang zhao zhou
        александр алексей андрей анна дмитрий елена иван иванов мария наталья ольга сергей محمد أحمد علي فاطمة
        """,
    )
)
EAST_ASIAN_NAME = re.compile(
    r"([王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖董袁潘蒋蔡김이박최정강조윤장임]|"
    r"佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林|加藤) ?[^\W\d]{1,2}"
)
LONGEST_NAME = 5  # words. A longer text that mentions someone is a description
EMAIL = r"[\w.+-]+@[\w-]+\.[\w.-]+"
SAMPLE = 500


def is_name(value: str) -> bool:
    if EAST_ASIAN_NAME.fullmatch(value) or re.fullmatch(EMAIL, value):
        return True
    words = re.findall(r"[^\W\d_]+", value.casefold())
    return len(words) <= LONGEST_NAME and not NAMES.isdisjoint(words)


def share_of_names(values: Sequence[str]) -> float:
    sample = [values[index] for index in spaced(len(values), SAMPLE)]
    return sum(map(is_name, sample)) / len(sample)
