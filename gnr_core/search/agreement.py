"""Favouring genes whose effect is the same in every study."""

from itertools import combinations

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.models.moments import soften

_DISCOUNT = 0.5  # Standard deviations between studies that are taken off a gene's effect.


def agreement(scores: Floats, studies: Ints, y: Ints, targets: Floats | None) -> Floats:
    """Genes by gaps: the share of each effect that a further study can be expected to show.

    The effects are slopes on the `targets`; without any, differences between each pair of classes.
    """
    if targets is None:
        pairs = combinations(np.unique(y), 2)
        targets = np.transpose([np.where(np.isin(y, pair), y == pair[0], np.nan) for pair in pairs])
    values, shares = soften(scores), []
    for target in targets.T:
        slopes, weights = [], []
        for study in np.unique(studies):
            own = (studies == study) & ~np.isnan(target)
            if own.any() and np.ptp(target[own]):
                centred = target[own] - target[own].mean()
                weights.append(centred @ centred)
                slopes.append(centred @ values[own] / weights[-1])
        if len(slopes) < 2:
            shares.append(np.ones(values.shape[1]))
            continue
        mean = np.average(slopes, 0, weights)
        variance = (
            np.average(np.square(slopes - mean), 0, weights) * len(slopes) / (len(slopes) - 1)
        )
        shares.append(1 - _DISCOUNT * np.sqrt(variance) / np.abs(mean).clip(1e-12))
    return np.clip(np.transpose(shares), 0, 1)
