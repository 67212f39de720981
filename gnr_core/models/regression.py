"""The predictor that serves every outcome: a linear score of genes and covariates, and a link."""

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Matrix
from gnr_core.models.moments import soften
from gnr_core.outcomes import AnyLink
from gnr_core.preprocessing.transforms import Scaling

FARTHEST = 4.0  # In standard deviations. A covariate counts for no more beyond it.


def covariate_terms(known: Floats | None, scaling: Scaling, n_samples: int) -> Floats:
    """Centred, with the training mean in each gap."""
    if known is None or not scaling.means:
        return np.empty((n_samples, 0))
    return np.clip(scaling.apply(known), -FARTHEST, FARTHEST)


class Regression(msgspec.Struct, frozen=True, kw_only=True, tag="regression"):
    """
    Attributes
    ----------
    weights : (n_columns, n_genes + n_terms)
        Of the softened z-scores, and then of the covariates' terms.
    """

    weights: Matrix
    intercepts: tuple[float, ...]
    covariate_scaling: Scaling
    link: AnyLink

    def predictions(self, X: Floats, known: Floats | None = None) -> Floats:
        terms = np.hstack([soften(X), covariate_terms(known, self.covariate_scaling, len(X))])
        return self.link.apply(terms @ np.transpose(self.weights) + self.intercepts)
