"""What an export holds."""

from collections.abc import Iterator

from nnes.errors import listing
from nnes.exchange.contents import RARE, Contents
from nnes.views.blocks import Blocks, Bullets, Text
from nnes.views.formats import count


def export_view(held: Contents, output: str) -> Blocks:
    yield Text(f"Exported {held.expert}@{held.version} to {output}, {with_cases(held.cases)}.")
    if held.cases:
        aside = f", with the columns that were set aside: {listing(held.set_aside)}" * bool(held.set_aside)
        yield Text(f"The file holds every case in full{aside}. Give it only to someone who may see them.")
        return
    yield from (Text("The file holds:"), Bullets(list(_contents(held))))
    if held.withheld:
        yield Text(f"The values of {listing(held.withheld)} stay behind: the network does not read them.")
    if held.by_heart is None:
        yield Text("This expert came without its cases, so nnes cannot check it for exact figures or a truth table.")


def _contents(held: Contents) -> Iterator[str]:
    yield "The network, and the names of the attributes and targets."
    if held.labels:
        yield f"The labels of {listing(f'{name} ({number:,})' for name, number in held.labels.items())}."
    if held.rare_labels:
        rare = listing(f"{name}={label}" for name, labels in held.rare_labels.items() for label in labels)
        yield f"Rare labels, with under {RARE} cases each, which may point to someone: {rare}."
    yield from held.disclosures
    if held.ranges:
        yield f"The {'range' if held.summary else 'scale'} of {listing(held.ranges)}."
    if held.summary:
        yield "A summary of the cases in groups, the settings, and the held-out scores."
    if held.wording:
        yield "The description, questions and advice, as they were written."
    if held.rules:
        yield "The written rules and formulas."
    if held.by_heart:
        yield "A truth table or a few patterns, learned by heart: its answers repeat the cases."
    if held.exact_figures:
        yield (
            f"Exact figures of single cases, in the {'ranges and the summary' if held.summary else 'scales'} of "
            f"{listing(held.exact_figures)}. Learn the expert from its table again to keep them out."
        )


def with_cases(number: int) -> str:
    return f"with its {count(number, 'case')}" if number else "without its cases"
