"""Swap refinement: replace one gene at a time while that helps."""

from collections.abc import Iterator

import numpy as np

from gnr_core.search.fitness.evaluator import Evaluator


def refine(evaluator: Evaluator) -> Iterator[float]:
    """Improve the best panel until no single swap can, yielding the fitness after each swap."""
    panel = evaluator.best_panel
    settled = 0
    while settled < len(panel) < evaluator.n_genes and evaluator.best_fitness > 0:
        # The gene that has waited longest is up for replacement; the newcomer joins at the end.
        others = np.ones(evaluator.n_genes, bool)
        others[panel] = False
        candidates = np.empty((evaluator.n_genes - len(panel), len(panel)), np.int64)
        candidates[:, :-1], candidates[:, -1] = panel[1:], others.nonzero()[0]
        before = evaluator.best_fitness
        winner, fitness = evaluator.best_of(candidates, before)
        if fitness < before:
            panel, settled = candidates[winner], 1
            yield fitness
        else:
            panel, settled = np.concatenate([panel[1:], panel[:1]]), settled + 1
