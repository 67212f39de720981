"""Minimum redundancy, maximum relevance, as the quotient of ANOVA F and mean correlation."""

import numpy as np

from gnr_core.arrays import Floats
from gnr_core.search.filters.anova import anova
from gnr_core.search.filters.usable import UsableGenes

_LEAST_CORRELATION = 0.001


def mrmr(genes: UsableGenes, count: int) -> Floats:
    """The first `count` genes chosen get falling merits, and the rest 0."""
    relevance = anova(genes)
    by_gene, filled = np.empty((len(relevance), len(genes.y))), 0
    for scores in genes:
        by_gene[filled : filled + scores.shape[1]] = scores.T
        filled += scores.shape[1]

    merit, redundancy, quotient = np.zeros(filled), np.zeros(filled), relevance
    for place in range(min(count, filled)):
        genes.check()
        chosen = quotient.argmax()
        merit[chosen], relevance[chosen] = count - place, -1
        correlations = np.abs(by_gene @ by_gene[chosen]) / len(genes.y)
        redundancy += np.maximum(correlations, _LEAST_CORRELATION)
        quotient = relevance / redundancy  # The sum ranks as the mean does.
    return merit
