"""The model of the classes that the recommended fitness and classifier share.

Each class is a cloud around its own mean, and all have one covariance. Few samples say little
about a covariance, and a search exploits every chance correlation in it, so the correlations are
trusted only as far as the number of samples warrants.
"""

from dataclasses import dataclass

import numpy as np

from gnr_core.arrays import Floats, Ints
from gnr_core.config.catalogue import SOFT_LIMIT

HALF_TRUST = 500  # With this many samples, correlations count half.
VARIANCE_FLOOR = 0.05  # No gene is believed to be free of noise, however tidy its samples.


def soften(scores: Floats) -> Floats:
    """Bend z-scores towards a limit, so that one wild value cannot outvote the other genes."""
    return np.tanh(scores / SOFT_LIMIT)


def unsoften(softened: Floats) -> Floats:
    """The z-scores again. Those that rounding has put at the limit come back as large ones."""
    return np.asarray(SOFT_LIMIT * np.arctanh(softened * (1 - 1e-12)))


def trust(n_samples: int) -> float:
    """The share of the covariances between genes that is kept."""
    return n_samples / (n_samples + HALF_TRUST)


@dataclass(frozen=True, eq=False)
class Moments:
    """Class means and spread of softened z-scores, rescaled to a variance of 1.

    Attributes
    ----------
    centres, scales : (n_genes,)
        The rescaling: `(soften(X) - centres) / scales`.
    means : (n_classes, n_genes)
    residuals : (n_samples, n_genes)
        Scaled so that `residuals.T @ residuals` is the pooled within-class covariance.
    variances : (n_genes,)
        That covariance's diagonal, plus the floor.
    """

    centres: Floats
    scales: Floats
    means: Floats
    residuals: Floats
    variances: Floats
    trust: float

    @classmethod
    def of(cls, X: Floats, y: Ints) -> "Moments":
        """From z-scores, samples by genes, and classes numbered from 0."""
        values = soften(X)
        centres = values.mean(axis=0)
        values -= centres
        scales = np.sqrt(np.einsum("ij,ij->j", values, values) / len(y))
        scales[scales < 1e-12] = 1.0
        values /= scales
        means = np.array([values[y == code].mean(axis=0) for code in range(y.max() + 1)])
        values -= means[y]
        values /= np.sqrt(len(y) - len(means))
        variances = np.einsum("ij,ij->j", values, values) + VARIANCE_FLOOR
        return cls(centres, scales, means, values, variances, trust(len(y)))
