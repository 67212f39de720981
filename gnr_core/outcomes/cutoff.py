"""A cut-off between two classes, set for a target sensitivity, a target specificity or both."""

import math
from collections.abc import Mapping

import msgspec
import numpy as np

from gnr_core.arrays import Floats, Ints

INDETERMINATE = "indeterminate"
GREY = 2  # The code of that call, after those of the two classes.
_TINY = 1e-300
_RISK = 0.05


class Cutoff(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    positive
        The position of the class that a positive call means.
    low, high
        Log odds of that class: a sample is negative below `low` and positive above `high`.
    targets
        Its sensitivity, its specificity or both. An indeterminate call counts against neither.
    """

    positive: int
    low: float
    high: float
    targets: dict[str, float]

    @property
    def has_grey_zone(self) -> bool:
        return self.low < self.high

    def calls(self, probabilities: Floats) -> Ints:
        """A sample that lies on a single cut-off goes to the class whose rate was promised."""
        odds, negative = log_odds(probabilities, self.positive), 1 - self.positive
        tied = self.positive if "sensitivity" in self.targets else negative
        between = GREY if self.has_grey_zone else tied
        return np.select([odds < self.low, odds > self.high], [negative, self.positive], between)


def log_odds(probabilities: Floats, positive: int) -> Floats:
    """They keep the order of probabilities that round to 1."""
    logs = np.log(np.maximum(probabilities, _TINY))
    return np.asarray(logs[..., positive] - logs[..., 1 - positive])


def place_cutoff(
    cases: Floats, controls: Floats, positive: int, targets: dict[str, float]
) -> Cutoff:
    """From the log odds of samples that the models behind them never saw."""
    ends = [_floor(cases, targets["sensitivity"])] if "sensitivity" in targets else []
    ends += [-_floor(-controls, targets["specificity"])] if "specificity" in targets else []
    low, high = ends[0], ends[-1]
    if low > high:  # Any cut-off between the two meets both targets.
        low = high = (low + high) / 2
    return Cutoff(positive=positive, low=low, high=high, targets=targets)


def _floor(scores: Floats, share: float) -> float:
    """The value that this share of further scores is expected to reach.

    A new score falls below the k-th lowest of n with a chance of k / (n + 1), whatever their
    distribution. Where even the lowest is too high, Student's tail leads on from it.
    """
    from scipy.special import stdtrit  # Slow to import, and predicting has no need of it.

    n = len(scores)
    beyond = max(stdtrit(n - 1, share) - stdtrit(n - 1, n / (n + 1)), 0) * math.sqrt(1 + 1 / n)
    return float(np.quantile(scores, 1 - share, method="weibull") - beyond * scores.std(ddof=1))


def aim(targets: Mapping[str, float]) -> str:
    return " and ".join(f"{100 * target:g}% {rate}" for rate, target in targets.items())


def patients_needed(target: float) -> int:
    """The fewest that show a rate to reach the target, at 95% confidence, if none is miscalled."""
    return math.ceil(math.log(_RISK) / math.log(target))
