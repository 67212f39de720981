"""Random draws that several optimisers share."""

import math

import numpy as np
from numpy.random import Generator

from gnr_core.arrays import Floats, Ints


def levy_scale(beta: float) -> float:
    """The `s` of `s * Z / |Z'|^(1 / beta)` (doi 10.1186/s40537-024-00902-z, Eqs. 13-15)."""
    above = math.gamma(1 + beta) * math.sin(math.pi * beta / 2)
    below = math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2)
    return math.pow(above / below, 1 / beta)


def levy(rng: Generator, beta: float, shape: int | tuple[int, ...]) -> Floats:
    """Levy flights by Mantegna's method."""
    above, below = rng.standard_normal(shape), rng.standard_normal(shape)
    return np.asarray(levy_scale(beta) * above / np.abs(below) ** (1 / beta))


def partners(rng: Generator, n_vectors: int, count: int) -> Ints:
    """For each vector, `count` distinct others: shape (count, n_vectors)."""
    taken = np.empty((count + 1, n_vectors), np.int64)
    taken[0] = np.arange(n_vectors)
    for row in range(1, count + 1):
        taken[row] = rng.random(n_vectors) * (n_vectors - row)
        for earlier in np.sort(taken[:row], axis=0):
            taken[row] += taken[row] >= earlier
    return taken[1:]
