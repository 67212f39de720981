"""Pre-validation: scores for training samples from genes and weights that never saw them.

A score flatters the samples that chose its genes. Given those values, the final model would trust
it too much, in its chances and beside any covariates (Tibshirani and Efron 2002,
doi 10.2202/1544-6115.1000).
"""

from collections.abc import Callable
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.config.catalogue import LARGEST_OWN_SIZE
from gnr_core.config.settings import Settings
from gnr_core.models.regression import Regression
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.candidates import allowed_genes, required_genes
from gnr_core.search.filters import highest
from gnr_core.search.filters.score import ScoreTest, score_tests
from gnr_core.search.filters.usable import UsableGenes
from gnr_core.search.fitness.explained import Explained
from gnr_core.search.forward import forward_order

# How a panel's genes were chosen, which each inner fold does anew.
Choice: TypeAlias = Literal["search", "ranking", "given"]
_MOST_CANDIDATES = 500


class Prevalidation:
    """Fits the final model of any panel from these samples. Forward selection is the search."""

    def __init__(self, data: Preprocessed, settings: Settings) -> None:
        self._data, self._settings = data, settings
        (self._whole, *self._inner), varies = data.shared(score_tests)
        usable = UsableGenes(data, allowed_genes(data.training, settings)).columns
        self._free = usable[varies[usable]]

    def fit(self, columns: Ints, scores: Floats, choice: Choice) -> Regression:
        """`scores` are the z-scores of the panel's `columns`."""
        size, adjustment = len(columns), self._whole.adjustment
        ways: dict[Choice, Callable[[int], Floats]] = {
            "search": lambda fold: self._searched[fold][:, :size],
            "ranking": lambda fold: self._data.select(self._ranked(self._inner[fold], size))[0],
            "given": lambda _: scores,
        }
        unseen = np.zeros_like(adjustment.targets)  # A fold that could not be learnt says nothing.
        for fold, inner in enumerate(self._inner):
            values = ways[choice if len(self._free) else "given"](fold)
            score = inner.adjustment.gene_score(values[inner.learn])
            design = inner.adjustment.terms_of(self._data.training, inner.test)
            unseen[inner.test] = score.of(values[inner.test], design)
        return adjustment.model(adjustment.gene_score(scores), unseen)

    def _ranked(self, inner: ScoreTest, count: int) -> Ints:
        return self._free[highest(inner.shares[self._free], count)]

    @cached_property
    def _searched(self) -> list[Floats]:
        """For each inner fold, all samples' z-scores of the genes in the order that it chose."""
        data, settings, found = self._data, self._settings, []
        required = required_genes(data.training, settings)
        largest = max(min(max(settings.sizes, default=99), LARGEST_OWN_SIZE), len(required) + 1)
        for inner in self._inner:  # Deaf to Stop, since a stopped run still needs its model.
            ranked = self._ranked(inner, min(settings.n_filtered, _MOST_CANDIDATES))
            scores, scaling = data.select(np.concatenate([ranked, required]))
            fitness = Explained(scores[inner.learn], inner.adjustment, np.array(scaling.deviations))
            found.append(scores[:, forward_order(fitness, largest, len(required))])
        return found
