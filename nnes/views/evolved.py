"""The conditions that the GA found, each with what it points to."""

from nnes.explaining.evolved import Tendency, evolved_conditions
from nnes.model.conjunctions import as_text
from nnes.model.model import Model
from nnes.views.answers import class_text
from nnes.views.blocks import Blocks, Bullets, Heading
from nnes.views.formats import chance

MOST_CONDITIONS = 5


def evolved_view(expert: Model) -> Blocks:
    if found := evolved_conditions(expert)[:MOST_CONDITIONS]:
        yield Heading("Conditions that the GA found")
        yield Bullets([f"{as_text(each.conjunction)}: {_tendency_text(expert, each.tendency)}" for each in found])


def _tendency_text(expert: Model, tendency: Tendency | None) -> str:
    if tendency is None:
        return "too few cases to say what it points to"
    name = tendency.target.name
    if tendency.label is None:
        within, elsewhere = tendency.rounded_means()
        unit = f" {expert.words(name).unit}".rstrip()
        return f"{'higher' if tendency.rises else 'lower'} {name} (about {within}{unit}, against {elsewhere} elsewhere)"
    chances = f"{chance(tendency.within)}, against {chance(tendency.elsewhere)} elsewhere"
    return f"points to {name} = {class_text(expert, name, tendency.label)} ({chances})"
