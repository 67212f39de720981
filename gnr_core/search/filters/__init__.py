"""Gene rankings, by name. Each gives the usable genes a merit, higher being better."""

from collections.abc import Callable

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.search.filters.anova import anova
from gnr_core.search.filters.mrmr import mrmr
from gnr_core.search.filters.relief import relief, relieff
from gnr_core.search.filters.score import score_test
from gnr_core.search.filters.univariate import f_score, information_gain
from gnr_core.search.filters.usable import UsableGenes

Filter = Callable[[UsableGenes, int], Floats]


def _gene_by_gene(merit: Callable[[Floats, Ints], Floats]) -> Filter:
    return lambda genes, _: np.concatenate([merit(scores, genes.y) for scores in genes])


FILTERS: dict[str, Filter] = {
    "anova": anova,
    "f-score": _gene_by_gene(f_score),
    "information-gain": _gene_by_gene(information_gain),
    "relief": relief,
    "relieff": relieff,
    "mrmr": mrmr,
    "score": score_test,
    "none": _gene_by_gene(lambda scores, _: np.zeros(scores.shape[1])),
}


def best_genes(genes: UsableGenes, name: str, count: int) -> Ints:
    """The columns that pass a filter, best first, ties to the earlier. All pass "none"."""
    merits = FILTERS[name](genes, count)
    return genes.columns[highest(merits, len(merits) if name == "none" else count)]


def highest(merits: Floats, count: int) -> Ints:
    """Positions, best first, ties to the earlier."""
    ranks = -merits
    cutoff = np.partition(ranks, count)[count] if count < len(ranks) else np.inf
    leading = np.flatnonzero(~(ranks > cutoff))
    return leading[np.argsort(ranks[leading], kind="stable")[:count]]
