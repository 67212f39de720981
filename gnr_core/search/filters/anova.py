"""The one-way ANOVA F, which the GNR paper's experiments used.

Every fold and every shuffle runs this over the whole matrix, so it takes one pass, in the order in
which the values lie in memory, and never makes z-scores.
"""

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import kernel
from gnr_core.preprocessing.transforms import varies
from gnr_core.search.filters.univariate import ratio
from gnr_core.search.filters.usable import UsableGenes


@kernel
def _accumulate(
    values: Floats, y: Ints, origins: Floats, squares: Floats, sums: Floats, counts: Floats
) -> None:
    """Each gene is measured from its first value, so that a large mean costs no precision."""
    for sample in range(len(y)):
        row, class_sums, class_counts = values[sample], sums[y[sample]], counts[y[sample]]
        for gene in range(len(row)):
            origins[gene] = row[gene] if np.isnan(origins[gene]) else origins[gene]
        for gene in range(len(row)):
            present = not np.isnan(row[gene])
            offset = row[gene] - origins[gene]
            offset = offset if present else 0.0
            squares[gene] += offset * offset
            class_sums[gene] += offset
            class_counts[gene] += 1.0 if present else 0.0


def anova(genes: UsableGenes, _: int = 0) -> Floats:
    """Gaps count as the gene's mean, as they do everywhere else."""
    sizes, n_samples, n_genes = np.bincount(genes.y), len(genes.y), len(genes.data.training.genes)
    origins, squares = np.full(n_genes, np.nan), np.zeros(n_genes)
    sums, counts = np.zeros((2, len(sizes), n_genes))
    for values, y in genes.data.sample_blocks():
        _accumulate(np.ascontiguousarray(values), y, origins, squares, sums, counts)

    present = np.maximum(counts.sum(axis=0), 1)
    means = sums.sum(axis=0) / present
    total = np.maximum(squares - present * means**2, 0)
    genes.varies, genes.surveyed = varies(np.sqrt(total / n_samples), origins + means), True
    usable = genes.columns
    explained = ((1 / sizes) @ np.square(sums - counts * means))[usable] / total[usable]
    return ratio(explained, 1 - explained) * ((n_samples - len(sizes)) / (len(sizes) - 1))
