"""The one-way ANOVA F, which the GNR paper's experiments used.

Every fold runs this over the whole matrix, so it takes one pass, in the order in which the values
lie in memory, and never makes z-scores.
"""

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import kernel
from gnr_core.preprocessing.transforms import varies
from gnr_core.search.filters.univariate import ratio
from gnr_core.search.filters.usable import UsableGenes


@kernel
def _accumulate(
    values: Floats, y: Ints, origins: Floats, squares: Floats, sums: Floats, gaps: Floats
) -> None:
    """Each gene is measured from its first value, so that a large mean costs no precision."""
    for sample in range(len(y)):
        row, class_sums, class_gaps = values[sample], sums[y[sample]], gaps[y[sample]]
        n_unknown = 0
        for gene in range(len(row)):
            offset = row[gene] - origins[gene]
            n_unknown += np.isnan(offset)
            offset = 0.0 if np.isnan(offset) else offset
            squares[gene] += offset * offset
            class_sums[gene] += offset
        for gene in range(len(row) if n_unknown else 0):  # A gap, or a gene's first value.
            origins[gene] = row[gene] if np.isnan(origins[gene]) else origins[gene]
            class_gaps[gene] += np.isnan(row[gene])


def anova(genes: UsableGenes, _: int = 0) -> Floats:
    """Gaps count as the gene's mean, as they do everywhere else."""
    sizes, n_samples, n_genes = np.bincount(genes.y), len(genes.y), len(genes.data.training.genes)
    origins, squares = np.full(n_genes, np.nan), np.zeros(n_genes)
    sums, gaps = np.zeros((2, len(sizes), n_genes))
    for values, y in genes.data.sample_blocks():
        _accumulate(np.ascontiguousarray(values), y, origins, squares, sums, gaps)

    counts = sizes[:, None] - gaps
    present = np.maximum(counts.sum(axis=0), 1)
    means = sums.sum(axis=0) / present
    total = np.maximum(squares - present * means**2, 0)
    genes.varies, genes.surveyed = varies(np.sqrt(total / n_samples), origins + means), True
    usable = genes.columns
    explained = ((1 / sizes) @ np.square(sums - counts * means))[usable] / total[usable]
    return ratio(explained, 1 - explained) * ((n_samples - len(sizes)) / (len(sizes) - 1))
