"""What a search has to beat: luck, and the filter alone."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from gnr_core.config.settings import Settings
from gnr_core.search.fitness.evaluator import Evaluator
from gnr_core.search.optimizers.encoding import Landscape


def random_search(
    evaluator: Evaluator, size: int, settings: Settings, rng: Generator
) -> Iterator[float]:
    landscape = Landscape(evaluator, size, settings, rng, low=-1)
    for _ in range(settings.generations):
        yield landscape.best_of(landscape.uniform(settings.population))[1]


def top_genes(evaluator: Evaluator, size: int, _: Settings, __: Generator) -> Iterator[float]:
    yield evaluator.fitness_of(np.arange(size or evaluator.n_genes))
