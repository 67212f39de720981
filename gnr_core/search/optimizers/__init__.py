"""Searches over panels. They see an evaluator, never the data.

An optimiser is a generator: it yields the best fitness of each generation, and whoever drives it
records progress and may stop. The evaluator holds the best panel so far. A `size` of 0 asks the
optimiser to find its own.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.config.catalogue import RIVALS
from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator, Exhausted
from gnr_core.search.optimizers import baselines, gnr, gnr_equations, guided, nro, rivals, swap

Optimizer = Callable[[Evaluator, int, Settings, Generator], Iterator[float]]

OPTIMIZERS: dict[str, Optimizer] = {
    "gnr": gnr.gnr,
    "gnr-equations": gnr_equations.gnr_equations,
    "f-nro": gnr.gnr,
    "nro": nro.nro,
    "rbnro-de": nro.nro,
    "guided-swap": guided.guided,
    "random": baselines.random_search,
    "none": baselines.top_genes,
    **dict.fromkeys(RIVALS, rivals.rival),
}


def search(evaluator: Evaluator, size: int, settings: Settings, rng: Generator) -> Iterator[float]:
    """Run the settings' algorithm until it ends, stalls or spends its budget, then refine."""
    patience = settings.patience if settings.uses("patience") else None
    best, stalled = np.inf, 0
    try:
        for fitness in OPTIMIZERS[settings.algorithm](evaluator, size, settings, rng):
            yield fitness
            best, stalled = (fitness, 0) if fitness < best else (best, stalled + 1)
            # At a fixed size nothing beats a perfect score, so going on would change nothing.
            if stalled == patience or (size and best == 0):
                break
        if settings.refine:
            yield from swap.refine(evaluator)
    except Exhausted:
        yield evaluator.best_fitness
