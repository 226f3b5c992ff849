"""Whether a value can pass 0, although all of its cases lie on one side, as summer temperatures do."""

import re

import numpy as np

from nnes.arrays import Array
from nnes.model.subjects import words_of
from nnes.model.targets import Target
from nnes.tables import units

SIGNED = (
    "temp[eé]rat[uü]u?r[ae]?|temp|t(min|max|avg|mean)|(min|max|avg|mean)temp|celsius|fahrenheit|dew ?point|wind ?chill|"
    "change|chg|delta|diff|difference|growth|gain|increase|decrease|inflation|anomaly|offset|bias|drift|residual|"
    "profit|margin|balance|return|surplus|deficit|net|pnl|roi|ebitda|cash ?flow|z ?score|correlation|log|ln|logit|"
    "lat|latitude|lon|longitude|dbm|"
    r"\w*temperatur|\w*änderung|differenz|gewinn|saldo|solde|écart|variation|variación|variação|variazione|cambio|"
    r"diferencia|температура|изменение|прибыль|nhiệt độ|\w*(温度|气温|気温|变化|変化|利润|利益)|기온|온도"
)
AMOUNTS = (
    "n|num|number|count|total|amount|quantity|qty|price|cost|charge|fee|sales|revenue|wage|salary|age|time|duration|"
    "second|minute|hour|day|week|month|year|weight|mass|length|height|width|distance|size|area|volume|speed|"
    "strength|concentration|density|probability|proportion|range"
)
KNOWN_WORD = re.compile(rf"\b(?:(?P<signed>{SIGNED})|{AMOUNTS})s?\b")
QUALIFIER = re.compile(r" (?:of|in|per|at|for|from|since|over|after|by|to|on) ")
MAGNITUDE = re.compile(r"\b(abs|absolute|squared|kelvin)\b|^(n|no|num|number) ")
LOGARITHM = re.compile(r"^(log|ln)\d* ")
DEGREES = (units.known("°C"), units.known("°F"))
MOST_SKEW = 0.5  # of a bell curve
LIKELIHOOD_RATIO = 20  # which luck reaches at most once in that many tries


def is_signed(target: Target) -> bool | None:
    """Whether the unit or the name is that of a quantity with either sign. None if they do not say.

    The name's main word decides: `price change` and `change in price` are changes, and `oil change cost` is a cost.
    """
    words, unit = words_of(target.name), target.notation.unit or units.unit_in_header(target.name)
    if MAGNITUDE.search(words):
        return False
    if LOGARITHM.search(words) or units.known(unit) in DEGREES or re.search("°[CF]", units.tidy_unit(target.name)):
        return True
    for phrase in QUALIFIER.split(words):
        if found := list(KNOWN_WORD.finditer(phrase)):
            return bool(found[-1]["signed"])
    return False if target.notation.unit or units.known(unit) else None


def is_bell_curve(values: Array) -> bool:
    """Whether positive measurements spread evenly about their mean, as if 0 were not there.

    Amounts are squeezed towards 0 and stretched away from it, so a gamma distribution fits them better than a normal
    one does. The cube root of a gamma variable is close to normal (Wilson and Hilferty).
    """
    if values.min() <= 0 or not (values % 1).any():  # whole numbers may be counts
        return False
    values = values / values.max()
    roots, skew = np.cbrt(values), np.mean(((values - values.mean()) / values.std()) ** 3)
    log_ratio = len(values) * np.log(roots.std() / values.std()) + np.log(3 * roots**2).sum()
    return bool(abs(skew) < MOST_SKEW and log_ratio > np.log(LIKELIHOOD_RATIO))
