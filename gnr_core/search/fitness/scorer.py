"""What every fitness offers to the evaluator."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from gnr_core.arrays import Floats, Ints


class Scorer(Protocol):
    """Gives panels a fitness from 0 to 1, lower being better."""

    n_genes: int
    worth_caching: bool  # False where scoring a panel costs less than looking it up.

    def __call__(self, panels: Ints, cutoff: float = np.inf, racing: bool = False) -> Floats:
        """Score `panels`, of shape (n_panels, size).

        A fitness below `cutoff` is exact. For any other panel, any value from `cutoff` up may be
        returned. When `racing`, the cutoff falls to the best fitness so far after each panel.
        """
        ...


def checked(panels: Ints, scorer: Scorer) -> Ints:
    """The panels as kernels take them. Kernels do not check bounds, so this does."""
    panels = np.array(panels, dtype=np.int64, order="C")
    # Unsigned, a negative position is a huge one.
    if panels.ndim != 2 or not panels.size or panels.view(np.uint64).max() >= scorer.n_genes:
        raise ValueError(f"Panels must be rows of gene positions below {scorer.n_genes}.")
    return panels


class LeaveOneOut(ABC):
    """Scores panels by a classifier's leave-one-out error rate. One instance serves one thread.

    Parameters
    ----------
    X : (n_samples, n_genes), finite
    y : (n_samples,), classes numbered from 0, each with at least two samples
    """

    worth_caching = True

    def __init__(self, X: Floats, y: Ints) -> None:
        counts = np.bincount(y)
        if len(counts) < 2 or counts.min() < 2 or not np.isfinite(X.sum()):
            raise ValueError("Leave-one-out needs finite values and two samples of each class.")
        self.n_samples, self.n_genes = len(X), int(X.shape[1])
        self._y = y.astype(np.int64)
        self._rates = np.arange(len(y) + 1) / len(y)

    @abstractmethod
    def _classes(self, panels: Ints, cutoff: int, racing: bool) -> Ints:
        """Panels by samples. A row may be left unfinished once it has `cutoff` errors."""

    def __call__(self, panels: Ints, cutoff: float = np.inf, racing: bool = False) -> Floats:
        classes = self._classes(
            checked(panels, self), int(self._rates.searchsorted(cutoff)), racing
        )
        rates: Floats = self._rates[(classes != self._y).sum(axis=1)]
        return rates

    def predictions(self, panel: Ints) -> Ints:
        """The class that each sample gets when it is left out."""
        classes: Ints = self._classes(checked(panel[None], self), len(self._y) + 1, False)[0]
        return classes


class SizeWeighted:
    """`(1 - weight) * fitness + weight * size / n_genes` (RBNRO-DE's Eq. 23)."""

    def __init__(self, scorer: Scorer, weight: float) -> None:
        self.n_genes, self.worth_caching = scorer.n_genes, scorer.worth_caching
        self._scorer, self._weight = scorer, weight

    def __call__(self, panels: Ints, cutoff: float = np.inf, racing: bool = False) -> Floats:
        price = self._weight * panels.shape[1] / self.n_genes
        if price >= cutoff:
            return np.full(len(panels), price)
        # The slack keeps rounding from passing a dropped panel's bound off as its fitness.
        inner = (cutoff - price) / (1 - self._weight) + 1e-9
        fitness: Floats = (1 - self._weight) * self._scorer(panels, inner, racing) + price
        return fitness
