"""From an optimiser's vectors to panels, and so to fitness."""

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.config.settings import Settings
from gnr_core.kernels.compiling import kernel
from gnr_core.search.fitness.evaluator import Evaluator


class Landscape:
    """What a population algorithm searches: vectors between `low` and 1, one coordinate a gene.

    The mask encodings are random, so a vector is decoded once and its mask is kept beside it.
    """

    def __init__(
        self, evaluator: Evaluator, size: int, settings: Settings, rng: Generator, low: float
    ) -> None:
        self.evaluator = evaluator
        self._size, self._encoding, self._rng, self._low = size, settings.encoding, rng, low
        self._priority = np.arange(evaluator.n_genes)
        if settings.ties == "random":
            self._priority = rng.permutation(evaluator.n_genes)

    def uniform(self, count: int) -> Floats:
        return self._rng.uniform(self._low, 1, (count, self.evaluator.n_genes))

    def masks(self, vectors: Floats, previous: Bools | bool = True) -> Bools:
        """Which genes each vector selects. Only the flip rule looks at the `previous` masks."""
        if self._encoding == "top-k":
            masks = np.zeros(vectors.shape, bool)
            np.put_along_axis(masks, top_k(vectors, self._size, self._priority), True, axis=1)
            return masks
        signed = vectors if self._low == -1 else 2 * (vectors - self._low) / (1 - self._low) - 1
        draws = self._rng.random(vectors.shape)
        if self._encoding == "threshold":  # doi 10.1186/s40537-024-00902-z, Eq. 22.
            return signed > draws
        flipped: Bools = draws < np.abs(np.arctan(np.pi / 2 * signed)) * 2 / np.pi
        return flipped ^ previous

    def fitness(self, masks: Bools, cutoffs: Floats | float = np.inf) -> Floats:
        """Each mask's fitness, exact where it is below its cutoff."""
        pairs = zip(masks, np.broadcast_to(cutoffs, len(masks)).tolist(), strict=True)
        return np.array([self.evaluator.fitness_of(mask.nonzero()[0], cut) for mask, cut in pairs])

    def best_of(self, vectors: Floats) -> tuple[int, float]:
        """The position and fitness of the best vector, the first on ties."""
        if self._encoding == "top-k":
            return self.evaluator.best_of(top_k(vectors, self._size, self._priority))
        winner, best = 0, np.inf
        for index, mask in enumerate(self.masks(vectors)):
            if (fitness := self.evaluator.fitness_of(mask.nonzero()[0], best)) < best:
                winner, best = index, fitness
        return winner, best


@kernel
def top_k(vectors: Floats, size: int, priority: Ints) -> Ints:
    """The genes with each vector's `size` largest coordinates, largest first.

    Clipping leaves many coordinates at exactly 1, so ties often decide the panel. They go to the
    gene that comes first in `priority`, a permutation of the genes.
    """
    panels = np.zeros((len(vectors), size), np.int64)
    held = np.empty(size)
    for row in range(len(vectors)):
        held.fill(-np.inf)
        lowest = -np.inf
        for gene in priority:
            value = vectors[row, np.uint64(gene)]
            if value > lowest:
                place = size - 1
                while place and held[place - 1] < value:
                    held[place], panels[row, place] = held[place - 1], panels[row, place - 1]
                    place -= 1
                held[place], panels[row, place] = value, gene
                lowest = held[size - 1]
    return panels
