"""The genomes that a search starts from, most useful first. They differ widely, since an ensemble gains from that."""

from typing import NamedTuple


class Start(NamedTuple):
    depth: int  # hidden layers
    bins: bool
    genes: tuple[float, ...]  # in the order of `genomes.GENES`
    dropout: bool = False
    robust: bool = False
    attributes: int = 0


FOR_CLASSES = (
    Start(1, True, (1, 0.2, 1, 1, 1)),
    Start(2, False, (1, 0.2, 0.1, 1, 1)),
    Start(0, True, (8, 0.02, 0.05, 1, 1)),
    Start(2, True, (0.2, 0.2, 0.3, 1, 1), dropout=True),
    Start(1, True, (1, 0.3, 3, 1, 1)),
    Start(1, False, (0.3, 0.1, 0.1, 1, 2)),
    Start(0, True, (50, 0.02, 0.05, 1, 1)),
    Start(1, False, (6, 0.3, 0.3, 1, 2)),
    Start(0, False, (1, 0.02, 0.02, 1, 1)),
    Start(1, True, (1, 0.2, 1, 1, 1), dropout=True),
    Start(2, True, (0.2, 0.2, 0.3, 1, 1)),
    Start(1, True, (3, 1.2, 0.3, 1, 1)),
    Start(0, True, (1, 0.02, 0.5, 1, 1)),
    Start(1, True, (1, 0.2, 0.3, 20, 2)),
)
FOR_VALUES = (
    Start(2, True, (0.1, 0.2, 0.5, 3, 1)),
    Start(0, False, (0.05, 0.02, 0.02, 1, 1)),
    Start(2, False, (0.07, 0.2, 0.3, 1, 1), robust=True),
    Start(0, True, (2, 0.02, 0.05, 1, 1)),
    Start(2, True, (0.03, 0.08, 0.05, 1, 1)),
    Start(1, True, (8, 0.5, 0.5, 10, 1)),
    Start(1, False, (0.7, 0.3, 0.3, 1, 1), robust=True),
    Start(1, True, (0.07, 0.1, 0.1, 1, 1), dropout=True, robust=True),
    Start(2, False, (0.1, 0.2, 0.3, 1, 1)),
    Start(1, False, (0.03, 0.05, 0.1, 1, 2)),
    Start(2, True, (0.07, 0.2, 0.5, 3, 1), robust=True),
    Start(1, True, (0.05, 0.1, 0.3, 1, 1)),
    Start(1, True, (1, 0.3, 2, 3, 1)),
    Start(2, True, (0.05, 0.3, 2, 1, 1)),
)
FOR_TRUTH_TABLES = Start(1, False, (0.05, 0.05, 0.05, 1, 2))

# These join the others on a wide table. Each reads only a few attributes, so they cost little.
FOR_WIDE_TABLES = (
    Start(0, False, (10, 0.02, 0.02, 1, 1), attributes=8),
    Start(0, False, (10, 0.02, 0.02, 1, 1), attributes=24),
    Start(0, False, (30, 0.02, 0.02, 1, 1), attributes=72),
    Start(1, False, (1, 0.3, 0.3, 1, 1), attributes=16),
    Start(1, False, (3, 0.3, 0.3, 1, 1), attributes=64),
)

# These join the second generation, and read the conjunctions too, if any were found.
CONJUNCTIONS_FOR_CLASSES = (Start(1, False, (3, 0.3, 0.3, 1, 1)), Start(2, True, (1, 0.3, 1, 1, 1)))
CONJUNCTIONS_FOR_VALUES = (Start(1, True, (1, 0.3, 2, 3, 1)), Start(0, True, (3, 0.02, 0.05, 1, 1)))
