"""The words that label a summary row, and the statistics that each may stand for."""

import polars as pl

LONGEST_LABEL = 60

# Patterns for polars. Those after the semicolon are in scripts that put no space between words.
_WORDS = {
    ("total", "mean", "count"): "(sub|sous|grand)?-?tota(l|ls|le|les|al|lt|ux)|sum|sums|overall|all|margin|"
    r"\w*summe|summa|suma|soma|somma|somme|\w*gesamt\w*|\w*ergebnis|razem|ogółem|celkem|összesen|yhteensä|toplam|"
    "jumlah|итого?|всего|сумма|разом|σύνολο|tổng|cộng|المجموع|الإجمالي|कुल;[合总總小共][计計]|总和|汇总|集計|합계|소계|총계|รวม",
    ("mean",): r"means?|averages?|avg|ave|mittel\w*|durchschnitt|mw|ø|moyenne|m[eé]di[ao]|promedio|gemiddelde?|"
    "średnia|průměr|medel|ortalama|rata-rata|средне[ея]|trung bình;平均|均值|평균|เฉลี่ย",
    ("deviation", "error"): r"s\.?d|std|st\.?d?dev\w*|deviation|s\.?e|sem|error|σ|\w*abweichung|stabw|[eé]cart|"
    "desvia[cç]i[oó]n|desvio|deviazione|отклонение|độ lệch;[标標][准準]偏?[差误]|표준편차",
    ("variance",): "var|varian[cz][ea]?|дисперсия;方差|分散",
    ("median", "quartile"): r"m[eé]dian[ae]?|q[13]|quartile|медиана|^(25|50|75)%$;中位数|中央値",
    ("extreme",): r"min|max|m[ií]nim\w+|m[aá]xim\w+|lowest|highest|largest|smallest|"
    r"(höchst|tiefst|niedrigst|größt|kleinst)\w*|(lớn|nhỏ|cao|thấp) nhất|мин\w*|макс\w*;最[大小高低]",
    ("count",): "count|n|anzahl|nombre|количество;计数|个数",
    (): "cv|rsd|range|mode|skew(ness)?|kurtosis|iqr",  # never checked, so left out only beside another summary
}


def _pattern(words: str) -> str:
    spaced, _, unspaced = words.partition(";")
    return rf"(?i)(?:^|[\W_])(?:{spaced})(?:$|[\W_])" + (f"|{unspaced}" if unspaced else "")


def summary_labels(texts: pl.Series) -> dict[str, tuple[str, ...]]:
    """The texts that hold a word for a summary, each with the statistics that it may name."""
    texts = texts.drop_nulls().unique()
    texts = texts.filter(texts.str.len_chars() <= LONGEST_LABEL)
    texts = texts.filter(texts.str.contains(_ANY))
    labels: dict[str, tuple[str, ...]] = dict.fromkeys(texts, ())
    for statistics, words in _WORDS.items() if labels else ():
        for text in texts.filter(texts.str.contains(_pattern(words))):
            labels[text] += statistics
    return labels


_ANY = _pattern(
    ";".join("|".join(filter(None, (words.partition(";")[part] for words in _WORDS.values()))) for part in (0, 2))
)
