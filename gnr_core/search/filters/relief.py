"""Relief and ReliefF: a gene is good if it differs more from near misses than from near hits.

Both pass over the genes twice, first for the distances between samples and then for the merits.
Equal distances go to the earlier sample.
"""

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import kernel, reduction
from gnr_core.search.filters.usable import UsableGenes

NEIGHBOURS = 10


def relief(genes: UsableGenes, _: int) -> Floats:
    """Eq. 1 of doi 10.1186/s40537-024-00902-z, with Euclidean distances between z-scores."""
    y = genes.y
    distances = np.zeros((len(y), len(y)))
    for scores in genes:
        distances += scores @ scores.T
    lengths = distances.diagonal().copy()
    distances *= -2
    distances += lengths  # A row's own length would shift it without changing its order.
    np.fill_diagonal(distances, np.inf)
    hits, misses = (
        np.array(
            [
                np.where((y == own) == alike, row, np.inf).argmin()
                for own, row in zip(y, distances, strict=True)
            ]
        )
        for alike in (True, False)
    )
    return np.concatenate([_squared_gains(block, hits, misses) for block in genes])


def relieff(genes: UsableGenes, _: int) -> Floats:
    """Manhattan distances over ranges; the ten nearest of each class, weighted by its prior."""
    y = genes.y
    distances = np.zeros((len(y), len(y)))
    for scores in genes:
        _add_manhattan(np.ascontiguousarray(scores / np.ptp(scores, axis=0)), distances)
    for sample in range(len(y)):
        distances[:sample, sample] = distances[sample, :sample]
    np.fill_diagonal(distances, np.inf)

    priors, neighbours, weights = np.bincount(y) / len(y), [], []
    for code, prior in enumerate(priors):
        members = np.flatnonzero(y == code)
        nearest = members[np.argsort(distances[:, members], axis=1, kind="stable")[:, :NEIGHBOURS]]
        others = nearest != np.arange(len(y))[:, None]  # In a small class, a sample lists itself.
        weight = np.where(y == code, -1, prior / (1 - priors[y])) / others.sum(axis=1)
        neighbours.append(nearest)
        weights.append(others * weight[:, None] / len(y))
    pairs = np.hstack(neighbours), np.hstack(weights)
    return np.concatenate(
        [_weighted_gaps(block, *pairs) / np.ptp(block, axis=0) for block in genes]
    )


@kernel
def _squared_gains(scores: Floats, hits: Ints, misses: Ints) -> Floats:
    merits = np.zeros(scores.shape[1])
    for sample in range(len(scores)):
        own, hit, miss = scores[sample], scores[hits[sample]], scores[misses[sample]]
        for gene in range(len(merits)):
            merits[gene] += (own[gene] - miss[gene]) ** 2 - (own[gene] - hit[gene]) ** 2
    return merits


@reduction
def _manhattan(first: Floats, second: Floats) -> float:
    total = 0.0
    for gene in range(len(first)):
        total += abs(first[gene] - second[gene])
    return total


@kernel
def _add_manhattan(rows: Floats, distances: Floats) -> None:
    """Below the diagonal only."""
    for first in range(len(rows)):
        for second in range(first):
            distances[first, second] += _manhattan(rows[first], rows[second])


@kernel
def _weighted_gaps(scores: Floats, neighbours: Ints, weights: Floats) -> Floats:
    merits = np.zeros(scores.shape[1])
    for sample in range(len(scores)):
        for place in range(neighbours.shape[1]):
            other, weight = neighbours[sample, place], weights[sample, place]
            for gene in range(len(merits)):
                merits[gene] += weight * abs(scores[sample, gene] - scores[other, gene])
    return merits
