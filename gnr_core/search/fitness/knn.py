"""Leave-one-out for five nearest neighbours: Euclidean, equal votes.

Equal distances go to the earlier sample, and equal votes to the lowest class.
"""

from typing import Any

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.config.catalogue import NEIGHBOURS
from gnr_core.kernels.compiling import kernel, step
from gnr_core.kernels.simd import WIDTH, filled, highest, load, padded_zeros, store
from gnr_core.search.fitness.scorer import LeaveOneOut

_AT_ONCE = 4  # Samples, and genes, that share one pass. The steps below spell them out.
_MEMORY = 0.99  # How much of a sample's record of errors outlasts each new call.


@step
def _values_of(by_gene: Floats, genes: Any, sample: int) -> Any:
    a, b, c, d = genes
    return by_gene[a, sample], by_gene[b, sample], by_gene[c, sample], by_gene[d, sample]


@step
def _add_squares(distances: Floats, row: int, left: int, values: Any, own: Any) -> None:
    a, b, c, d = values[0] - own[0], values[1] - own[1], values[2] - own[2], values[3] - own[3]
    store(distances, row, left, load(distances, row, left) + a * a + b * b + c * c + d * d)


@step
def _measure(by_gene: Floats, genes: Ints, samples: Ints, distances: Floats) -> None:
    """Squared distances to all samples, from four of them.

    The sums stay in memory: a processor with 16 vector registers cannot hold enough of them.
    """
    for row in range(_AT_ONCE):
        for left in range(0, by_gene.shape[1], WIDTH):
            store(distances, row, left, filled(0.0))
    for first in range(0, len(genes), _AT_ONCE):
        a, b, c, d = four = genes[first], genes[first + 1], genes[first + 2], genes[first + 3]
        upper = _values_of(by_gene, four, samples[0]), _values_of(by_gene, four, samples[1])
        lower = _values_of(by_gene, four, samples[2]), _values_of(by_gene, four, samples[3])
        for left in range(0, by_gene.shape[1], WIDTH):
            values = load(by_gene, a, left), load(by_gene, b, left)
            more = load(by_gene, c, left), load(by_gene, d, left)
            _add_squares(distances, 0, left, values + more, upper[0])
            _add_squares(distances, 1, left, values + more, upper[1])
            _add_squares(distances, 2, left, values + more, lower[0])
            _add_squares(distances, 3, left, values + more, lower[1])


@step
def _insert(distances: Floats, row: int, other: int, nearest: Ints, place: int) -> None:
    """Put a sample among the sorted neighbours, at `place` or ahead of it."""
    while place and distances[row, nearest[place - 1]] > distances[row, other]:
        nearest[place] = nearest[place - 1]
        place -= 1
    nearest[place] = other


@step
def _find_nearest(distances: Floats, row: int, n_samples: int, nearest: Ints) -> int:
    """Fill `nearest` with the closest samples, and tell how many there are.

    `nearest` comes with the neighbours under the last panel. Any distinct samples bound how far the
    new ones can be, and these do so tightly.
    """
    held, farthest = 0, 0.0
    for place in range(len(nearest)):
        farthest = max(farthest, distances[row, nearest[place]])
    farthest = farthest * (1 + 1e-12) + 1e-300
    for left in range(0, n_samples, WIDTH):
        if highest(farthest - load(distances, row, left)) <= 0:
            continue
        for other in range(left, min(left + WIDTH, n_samples)):
            if distances[row, other] < farthest:
                held = min(held + 1, len(nearest))
                _insert(distances, row, other, nearest, held - 1)
                if held == len(nearest):
                    farthest = distances[row, nearest[held - 1]]
    return held


@step
def _vote(y: Ints, neighbours: Ints, votes: Ints) -> int:
    for code in range(len(votes)):
        votes[code] = 0
    for other in neighbours:
        votes[y[other]] += 1
    winner = 0
    for code in range(len(votes)):
        winner = code if votes[code] > votes[winner] else winner
    return winner


@step
def _promote(order: Ints, turn: int, records: Floats) -> None:
    """Move a sample ahead of those that have been wrong less often."""
    sample = order[turn]
    while turn and records[order[turn - 1]] < records[sample]:
        order[turn], turn = order[turn - 1], turn - 1
    order[turn] = sample


@kernel
def _left_out_classes(
    by_gene: Floats,
    y: Ints,
    order: Ints,
    records: Floats,
    nearest: Ints,
    panels: Ints,
    cutoff: int,
    racing: bool,
) -> Ints:
    """`order` learns which samples are often wrong and tries them first, to drop panels sooner."""
    classes, size = np.full((len(panels), len(y)), -1), panels.shape[1]
    genes = np.full(size + -size % _AT_ONCE, len(by_gene) - 1)  # That gene is all zeros.
    distances, upcoming = np.zeros((_AT_ONCE, by_gene.shape[1])), np.zeros(_AT_ONCE, np.int64)
    votes = np.zeros(y.max() + 1, np.int64)
    for index in range(len(panels)):
        for place in range(size):
            genes[place] = panels[index, place]
        errors = 0
        for turn in range(len(y)):
            if errors >= cutoff:
                break
            sample, row = order[turn], turn % _AT_ONCE
            if row == 0:
                for each in range(_AT_ONCE):
                    upcoming[each] = order[min(turn + each, len(y) - 1)]
                _measure(by_gene, genes, upcoming, distances)
            distances[row, sample] = np.inf
            held = _find_nearest(distances, row, len(y), nearest[sample])
            classes[index, sample] = _vote(y, nearest[sample, :held], votes)
            wrong = classes[index, sample] != y[sample]
            errors += wrong
            records[sample] = _MEMORY * records[sample] + wrong
            _promote(order, turn, records)
        if racing:
            cutoff = min(cutoff, errors)
    return classes


class LeaveOneOutKnn(LeaveOneOut):
    def __init__(self, X: Floats, y: Ints) -> None:
        super().__init__(X, y)
        self._by_gene = padded_zeros(self.n_genes + 1, len(y))
        self._by_gene[:-1, : len(y)] = X.T
        self._order, self._records = np.arange(len(y)), np.zeros(len(y))
        self._nearest = np.tile(np.arange(min(NEIGHBOURS, len(y) - 1)), (len(y), 1))

    def _classes(self, panels: Ints, cutoff: int, racing: bool) -> Ints:
        learnt = self._order, self._records, self._nearest
        return _left_out_classes(self._by_gene, self._y, *learnt, panels, cutoff, racing)
