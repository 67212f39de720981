"""Merits of one gene at a time. Each takes z-scores, samples by genes, and the classes."""

import math

import numpy as np

from gnr_core.arrays import Floats, Ints

_ROUNDING = 1e-12  # A variance of z-scores below this is no variance.


def _membership(y: Ints) -> Floats:
    return np.asarray(y == np.arange(y.max() + 1)[:, None], dtype=np.float64)


def ratio(between: Floats, within: Floats) -> Floats:
    """Infinite for a gene that is constant within every class."""
    quotient = np.full(len(within), np.inf)
    np.divide(between, within, out=quotient, where=within > _ROUNDING)
    return quotient


def f_score(scores: Floats, y: Ints) -> Floats:
    """Eq. 1 of doi 10.3390/ijms26157587, summed over any number of classes."""
    counts, membership = np.bincount(y)[:, None], _membership(y)
    means = membership @ scores / counts
    variances = (membership @ np.square(scores) - counts * means**2) / (counts - 1)
    return ratio(np.square(means).sum(axis=0), variances.sum(axis=0))


def information_gain(scores: Floats, y: Ints) -> Floats:
    """In bits, over up to ten equal-frequency bins. Equal values share the lower bin."""
    n_samples, membership = len(y), _membership(y)
    n_bins = min(10, math.isqrt(n_samples))
    tops = np.sort(scores, axis=0)[-(-np.arange(1, n_bins + 1) * n_samples // n_bins) - 1]
    counts = np.diff([membership @ (scores <= top) for top in tops], axis=0, prepend=0)

    def n_log_n(count: Floats) -> Floats:
        return count * np.log2(np.maximum(count, 1))

    before = n_samples * math.log2(n_samples) - n_log_n(membership.sum(axis=1)).sum()
    after = n_log_n(counts.sum(axis=1)).sum(axis=0) - n_log_n(counts).sum(axis=(0, 1))
    # Rounded, so that genes with the same table in another order tie exactly.
    return np.asarray(np.round((before - after) / n_samples, 12))
