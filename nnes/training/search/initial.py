"""The genomes that a search starts from, most useful first. They differ widely, since an ensemble gains from that."""

from typing import NamedTuple

from nnes.training.search.genes import Genes


class Start(NamedTuple):
    depth: int  # hidden layers
    genes: Genes
    bins: bool = True
    dropout: bool = False
    robust: bool = False
    attributes: int = 0


FOR_CLASSES = (
    Start(1, Genes(1, decay=0.2, sparsity=0.3, lasso=0.05, rate=1.5), dropout=True),
    Start(2, Genes(0.5, decay=0.1, sparsity=0.1, lasso=0.03, rate=2), bins=False),
    Start(0, Genes(8, lasso=0.02)),
    Start(2, Genes(0.3, decay=0.15, sparsity=0.1, lasso=0.08, rate=1.5, bin_rate=0.7)),
    Start(1, Genes(3, decay=0.2, sparsity=0.9, lasso=0.02, rate=2.5), bins=False),
    Start(1, Genes(1, decay=0.3, sparsity=2, lasso=0.02, bin_rate=0.5)),
    Start(0, Genes(50)),
    Start(0, Genes(1), bins=False),
    Start(2, Genes(0.2, decay=0.2, sparsity=0.3, lasso=0.02), dropout=True),
    Start(1, Genes(0.3, decay=0.1, sparsity=0.1, rate=2), bins=False),
    Start(2, Genes(0.7, decay=0.3, lasso=0.1, rate=1.5, bin_rate=0.25), dropout=True),
    Start(1, Genes(3, decay=1.2, sparsity=0.3)),
    Start(0, Genes(1, sparsity=0.5, lasso=0.1)),
    Start(1, Genes(1, decay=0.2, sparsity=0.3, rate=2, bin_prior=20)),
)
FOR_VALUES = (
    Start(2, Genes(2, decay=0.05, sparsity=0.2, lasso=0.02, bin_prior=3, bin_rate=0.25), robust=True),
    Start(0, Genes(0.05, sparsity=0.02), bins=False),
    Start(2, Genes(0.3, decay=0.05, sparsity=0.1, lasso=0.03, rate=1.2)),
    Start(0, Genes(8)),
    Start(1, Genes(1.5, decay=0.1, sparsity=0.2, lasso=0.02), bins=False, robust=True),
    Start(1, Genes(4, decay=0.2, sparsity=0.5, lasso=0.02, rate=1.5, bin_prior=3, bin_rate=0.3), robust=True),
    Start(2, Genes(0.5, decay=0.2, sparsity=0.3, lasso=0.02), bins=False, robust=True),
    Start(1, Genes(0.3, decay=0.1, sparsity=0.1), dropout=True, robust=True),
    Start(1, Genes(20, decay=0.5, sparsity=0.5, bin_prior=10)),
    Start(2, Genes(0.2, decay=0.08, sparsity=0.3, lasso=0.05, rate=1.5, bin_rate=0.25), robust=True),
    Start(1, Genes(0.2, decay=0.05, sparsity=0.1, rate=2), bins=False),
    Start(1, Genes(1.2, decay=0.08, sparsity=0.1, rate=1.5, bin_rate=0.25), robust=True),
    Start(1, Genes(3, decay=0.3, sparsity=2, bin_prior=3)),
    Start(2, Genes(0.4, decay=0.2, sparsity=0.5, bin_prior=3)),
)
FOR_TRUTH_TABLES = Start(1, Genes(0.05, decay=0.05, rate=2), bins=False)

# These join the others on a wide table. Each reads only a few attributes, so they cost little.
FOR_WIDE_TABLES = (
    Start(0, Genes(10, sparsity=0.02), bins=False, attributes=8),
    Start(0, Genes(10, sparsity=0.02), bins=False, attributes=24),
    Start(0, Genes(30, sparsity=0.02), bins=False, attributes=72),
    Start(1, Genes(1, decay=0.3, sparsity=0.3), bins=False, attributes=16),
    Start(1, Genes(3, decay=0.3, sparsity=0.3), bins=False, attributes=64),
)

# These join the second generation, and read the conjunctions too, if any were found.
CONJUNCTIONS_FOR_CLASSES = (
    Start(1, Genes(3, decay=0.3, sparsity=0.3, lasso=0.02), bins=False),
    Start(2, Genes(1, decay=0.2, sparsity=0.3, lasso=0.05, rate=1.5)),
)
CONJUNCTIONS_FOR_VALUES = (Start(1, Genes(4, decay=0.3, sparsity=2, bin_prior=3)), Start(0, Genes(12)))
