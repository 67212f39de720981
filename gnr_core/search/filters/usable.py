"""The genes that a filter may rank: those that vary and are allowed."""

from collections.abc import Iterator

import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.preprocessing.transforms import Preprocessed


class UsableGenes:
    """Iterates over blocks of z-scores, samples by genes, as often as a filter needs.

    Which genes vary is learnt on the way, so `columns` and `n_constant` hold after a first pass.
    """

    def __init__(self, data: Preprocessed, allowed: Bools) -> None:
        if (references := data.transform.references) and not references.own:
            allowed = allowed.copy()
            allowed[list(references.columns)] = False
        self.y = data.training.y
        self.check = data.check
        self.data = data
        self._allowed = allowed
        self.varies = np.ones(len(allowed), bool)
        self.surveyed = False  # Whether a filter has set `varies` by a pass of its own.

    def __iter__(self) -> Iterator[Floats]:
        for block, scores, deviations in self.data.blocks():
            if not self.surveyed:
                self.varies[block] = np.isfinite(deviations)
            usable = self.varies[block] & self._allowed[block]
            yield scores if usable.all() else scores.compress(usable, axis=1)

    @property
    def columns(self) -> Ints:
        return np.flatnonzero(self.varies & self._allowed)

    @property
    def constant_columns(self) -> Ints:
        return np.flatnonzero(~self.varies & self._allowed)

    @property
    def n_constant(self) -> int:
        return int(np.count_nonzero(~self.varies))
