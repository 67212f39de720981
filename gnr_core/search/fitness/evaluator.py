"""The optimisers' only view of the data: it scores, caches, counts and remembers the best."""

import sys
import time
from collections.abc import Callable

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.search.fitness.scorer import Scorer
from gnr_core.search.fitness.svm import LeaveOneOutSvm

_SLICE_SECONDS = 0.05  # A running kernel cannot be interrupted, so calls are kept about this short.

_EMPTY_FITNESS = 1.0


class Exhausted(Exception):
    """The search has used all its evaluations."""


class Evaluator:
    """Serves one search.

    Parameters
    ----------
    check
        Called between kernel calls; it raises to end the search. The best so far stays valid.
    budget
        After exactly this many evaluations, `Exhausted` is raised.
    n_required
        The scorer's last genes are added to every panel, and hidden from the optimiser.

    Attributes
    ----------
    evaluations
        Candidates proposed, whether they were scored, found in the cache or dropped early.
    best_panel, best_fitness
        The lowest fitness so far, and the smallest and then first panel to reach it, its genes in
        rising order.
    """

    def __init__(
        self,
        scorer: Scorer,
        check: Callable[[], None] = lambda: None,
        budget: int | None = None,
        n_required: int = 0,
    ) -> None:
        self.n_genes = scorer.n_genes - n_required
        self._required = np.arange(self.n_genes, scorer.n_genes)
        self.evaluations = 0
        self.best_panel: Ints = np.empty(0, np.int64)
        self.best_fitness = np.inf
        self._scorer = scorer
        self._check = check
        self._budget = budget or sys.maxsize
        self._exact: dict[bytes, float] = {}
        self._slice = 1

    def best_of(self, panels: Ints, cutoff: float = np.inf) -> tuple[int, float]:
        """The position and fitness of the best panel, the first on ties.

        Panels are dropped, without changing the answer, once they cannot win. If none is below
        `cutoff`, all that the answer tells is that.
        """
        panels = self._afford(panels)
        if not self._scorer.worth_caching:
            fitness = self._race(panels, cutoff)
        else:
            fitness = self._race_with_cache(np.sort(panels, axis=1), cutoff)
        self.evaluations += len(panels)
        winner = int(fitness.argmin())
        return winner, float(fitness[winner])

    def fitness_of(self, panel: Ints, cutoff: float = np.inf) -> float:
        """One panel's fitness, exact if below `cutoff`. An empty panel never wins."""
        panels = self._afford(np.sort(panel)[None])
        self.evaluations += 1
        if not len(panel):
            return _EMPTY_FITNESS
        if (key := panels.tobytes()) in self._exact:
            return self._exact[key]
        fitness = float(self._scorer(self._whole(panels), cutoff)[0])
        if fitness < cutoff:
            self._exact[key] = fitness
            self._remember(panel, fitness)
        return fitness

    def objectives(self, panels: Ints) -> Floats:
        """The linear SVM's objective for each panel within the budget; a new best is remembered."""
        panels, cutoff = self._afford(panels), self.best_fitness
        if panels.shape[1] < len(self.best_panel):  # A smaller panel need only tie.
            cutoff = np.nextafter(cutoff, np.inf)
        fitness = self._svm(self._whole(panels), cutoff)
        self.evaluations += len(panels)
        if fitness.min() < cutoff:
            self._remember(panels[fitness.argmin()], float(fitness.min()))
        return self._svm.objectives

    def pulls(self, panel: Ints) -> Floats:
        """For every gene, how much the linear SVM on this panel stands to gain from it."""
        return self._svm.pulls(self._whole(panel[None])[0])[: self.n_genes]

    @property
    def n_samples(self) -> int:
        return self._svm.n_samples

    @property
    def _svm(self) -> LeaveOneOutSvm:
        if not isinstance(self._scorer, LeaveOneOutSvm):
            raise TypeError("Only the linear SVM can guide a search.")
        return self._scorer

    @property
    def whole_best_panel(self) -> Ints:
        """The best panel, after the required genes."""
        return np.concatenate([self._required, self.best_panel])

    def _whole(self, panels: Ints) -> Ints:
        if not len(self._required):
            return panels
        return np.hstack([np.tile(self._required, (len(panels), 1)), panels])

    def _afford(self, panels: Ints) -> Ints:
        self._check()
        if self.evaluations == self._budget:
            raise Exhausted
        return panels[: self._budget - self.evaluations]

    def _race_with_cache(self, panels: Ints, cutoff: float) -> Floats:
        keys = panels.view(f"V{panels.shape[1] * panels.itemsize}").ravel().tolist()
        fitness = np.full(len(panels), np.inf)
        unknown: dict[bytes, int] = {}
        for index, key in enumerate(keys):
            if key in self._exact:
                fitness[index] = self._exact[key]
            else:
                unknown.setdefault(key, index)
        # Just above the best known, so that an earlier panel that ties with it still wins.
        cutoff = min(cutoff, np.nextafter(fitness.min(), np.inf))
        fresh = np.fromiter(unknown.values(), np.int64)
        fitness[fresh] = scores = self._race(panels[fresh], cutoff)
        cutoffs = np.minimum.accumulate(np.concatenate([[cutoff], scores]))[:-1]
        self._exact.update((keys[index], fitness[index]) for index in fresh[scores < cutoffs])
        return fitness

    def _race(self, panels: Ints, cutoff: float) -> Floats:
        fitness = np.empty(len(panels))
        start = 0
        while start < len(panels):
            self._check()
            began, part = time.perf_counter(), panels[start : start + self._slice]
            scores = fitness[start : start + len(part)] = self._scorer(
                self._whole(part), cutoff, True
            )
            affordable = len(part) * _SLICE_SECONDS / max(time.perf_counter() - began, 1e-6)
            self._slice = max(1, int(min(affordable, 8 * self._slice, 100_000)))
            winner = scores.argmin()
            if scores[winner] < cutoff:
                cutoff = float(scores[winner])
                self._remember(part[winner], cutoff)
            start += len(part)
        return fitness

    def _remember(self, panel: Ints, fitness: float) -> None:
        panel = np.sort(panel)
        # The same genes in another order can differ in the last digit; that is no progress.
        better = (fitness, len(panel)) < (self.best_fitness, len(self.best_panel))
        if better and not np.array_equal(panel, self.best_panel):
            self.best_panel, self.best_fitness = panel, fitness
