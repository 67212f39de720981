"""Which panel size to take, given a noisy curve of the held-out metric against size.

On a hundred patients, the luck of one size is larger than what a few more genes bring, and taking
the curve at its word costs two points of accuracy. So it is first shrunk towards the usual shape,
by Gaussian process regression (Rasmussen and Williams 2006, equation 2.38): the more patients, the
more their own curve counts. benchmarks/sizes.py checks the constants.
"""

from collections.abc import Mapping

import numpy as np

from gnr_core.arrays import Answers, Floats, Ints
from gnr_core.outcomes.intervals import INDEPENDENT, Z
from gnr_core.outcomes.metric import Metric
from gnr_core.outcomes.protocol import Outcome

SIZE_TOLERANCE = 0.02  # Of the metric, what a smaller panel may give up.
# k genes usually fall short of many by _GAIN * error ** _BY_ERROR / k ** _DECAY.
_GAIN, _BY_ERROR, _DECAY = 0.3, 0.3, 0.7
_DEPARTURE = 0.065  # How far one gene's true shortfall strays from that; k genes', over root k.
_NOISE = 1.5  # A point's variance, over that of independent cases.


def smoothed(curve: Mapping[int, Metric]) -> Floats:
    """The likely true values. Sizes must be in order, and intervals those of independent cases."""
    sizes = np.array(list(curve), float)
    values = np.array([each.value for each in curve.values()])
    errors = np.array([np.ptp(each.interval) / (2 * Z) for each in curve.values()])
    error = 1.01 - values[len(values) // 2 :].mean()
    usual = -_GAIN * min(error, 1) ** _BY_ERROR / sizes**_DECAY
    usual += np.mean(values - usual)
    # The constant leaves the curve's height to the data.
    covariance = 1 + _DEPARTURE**2 / np.maximum.outer(sizes, sizes)
    noise = np.diag(_NOISE * errors**2 + 1e-9)
    return np.asarray(usual + covariance @ np.linalg.solve(covariance + noise, values - usual))


def smoothed_curve(
    outcome: Outcome, patients: Ints, answers: Mapping[int, Answers]
) -> dict[int, float]:
    """From each size's held-out answers, repeats by samples."""
    curve = {k: outcome.metric(answers[k], patients, INDEPENDENT) for k in sorted(answers)}
    return dict(zip(curve, smoothed(curve).tolist(), strict=True))


def suggest_size(curve: Mapping[int, float]) -> int:
    """The smallest size that is nearly as good as the best."""
    return min(k for k, each in curve.items() if each >= max(curve.values()) - SIZE_TOLERANCE)
