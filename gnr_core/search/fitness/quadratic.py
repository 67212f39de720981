"""Fitnesses that are a function of `gaps.T @ inverse(covariance) @ gaps` over a panel's genes."""

import math
from abc import ABC, abstractmethod

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.kernels.compiling import loose_kernel
from gnr_core.search.fitness.scorer import checked


@loose_kernel
def _distances(loadings: Floats, variances: Floats, gaps: Floats, panels: Ints) -> Floats:
    """Cholesky row by row, keeping the rows of the genes that a panel shares with the last."""
    size, n_pairs = panels.shape[1], gaps.shape[1]
    factor, whitened = np.zeros((size, size)), np.zeros((size, n_pairs))
    distances = np.zeros((size + 1, n_pairs))
    reached = np.empty((len(panels), n_pairs))
    for index in range(len(panels)):
        shared = 0
        while index and shared < size and panels[index, shared] == panels[index - 1, shared]:
            shared += 1
        for row in range(shared, size):
            gene = panels[index, row]
            rest = variances[gene]
            for column in range(row):
                entry, other = 0.0, panels[index, column]
                for sample in range(loadings.shape[1]):
                    entry += loadings[gene, sample] * loadings[other, sample]
                for earlier in range(column):
                    entry -= factor[row, earlier] * factor[column, earlier]
                factor[row, column] = entry * factor[column, column]
                rest -= factor[row, column] ** 2
            factor[row, row] = 1 / math.sqrt(rest)
            for pair in range(n_pairs):
                gap = gaps[gene, pair]
                for earlier in range(row):
                    gap -= factor[row, earlier] * whitened[earlier, pair]
                whitened[row, pair] = gap * factor[row, row]
                distances[row + 1, pair] = distances[row, pair] + whitened[row, pair] ** 2
        for pair in range(n_pairs):
            reached[index, pair] = distances[size, pair]
    return reached


class Quadratic(ABC):
    """
    Attributes
    ----------
    loadings : (n_genes, n_factors)
        The inner product of two genes' loadings is their covariance.
    variances : (n_genes,)
    gaps : (n_genes, n_targets)
    """

    worth_caching = False
    n_genes: int
    loadings: Floats
    variances: Floats
    gaps: Floats

    @staticmethod
    @abstractmethod
    def loss(distances: Floats) -> Floats:
        """The fitness of each panel, from its row of quadratic forms."""

    def __call__(self, panels: Ints, cutoff: float = np.inf, racing: bool = False) -> Floats:
        panels = checked(panels, self)
        return self.loss(_distances(self.loadings, self.variances, self.gaps, panels))

    def covariances(self, gene: int) -> Floats:
        """With every other gene."""
        return np.asarray(self.loadings @ self.loadings[gene])
