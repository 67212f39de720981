"""Statistics of times to an event, some of which are censored. Ties are Breslow's."""

from typing import NamedTuple

import numpy as np

from gnr_core.arrays import Bools, Floats
from gnr_core.outcomes.fitting import newton

_BLOCK_PAIRS = 1 << 20


def _at_risk(time: Floats, values: Floats) -> Floats:
    """For each sample, the sum of `values` over those still followed at its time."""
    order = np.argsort(time)
    sums = np.cumsum(values[order][::-1], axis=0)[::-1]
    return np.asarray(sums[np.searchsorted(time[order], time)])


def cumulative_hazard(time: Floats, event: Bools, linear: Floats, at: Floats) -> Floats:
    """Breslow's baseline, of a sample whose linear predictor is 0."""
    order = np.argsort(time)
    steps = np.cumsum((event / _at_risk(time, np.exp(linear)))[order])
    return np.append(0.0, steps)[np.searchsorted(time[order], at, side="right")]


def martingale_residuals(time: Floats, event: Bools, linear: Floats) -> Floats:
    """Events seen less events expected. A gene's covariance with these is its Cox score."""
    return np.asarray(event - np.exp(linear) * cumulative_hazard(time, event, linear, time))


def cox(time: Floats, event: Bools, design: Floats, penalty: float = 0.0) -> tuple[Floats, Floats]:
    """Log hazard ratios, and their standard errors."""

    def derivatives(estimate: Floats) -> tuple[Floats, Floats]:
        linear = design @ estimate
        linear -= linear.max()
        risks, residuals = np.exp(linear)[:, None], martingale_residuals(time, event, linear)
        means = (_at_risk(time, risks * design) / _at_risk(time, risks))[event]
        return design.T @ residuals, (design.T * (event - residuals)) @ design - means.T @ means

    estimate, covariance = newton(derivatives, np.full(design.shape[1], penalty))
    return estimate, np.sqrt(np.abs(np.diag(covariance)))


def fails_first(time: Floats, event: Bools, samples: slice = slice(None)) -> Bools:
    """These samples by all: whether the first is known to have had its event sooner."""
    own = time[samples, None]
    return np.asarray(event[samples, None] & ((own < time) | ((own == time) & ~event)))


def concordance(time: Floats, event: Bools, risk: Floats) -> tuple[float, Floats]:
    """Harrell's C, and each sample's share in its error. Equal risks count half."""
    # With the events first, only the first rows of the table of pairs need to be made.
    order = np.argsort(~event, kind="stable")
    time, event, risk = time[order], event[order], risk[order]
    pairs, lead = np.zeros((2, len(time)))
    step = max(1, _BLOCK_PAIRS // len(time))
    for start in range(0, int(event.sum()), step):
        part = slice(start, start + step)
        comparable = fails_first(time, event, part)
        signs = (risk[part, None] > risk).view(np.int8) - (risk[part, None] < risk).view(np.int8)
        for totals, table in ((pairs, comparable), (lead, signs * comparable)):
            totals[part] += table.sum(axis=1, dtype=np.int32)
            totals += table.sum(axis=0, dtype=np.int32)
    count = max(float(pairs.sum()), 1.0)
    somers = float(lead.sum()) / count
    return (1 + somers) / 2, ((lead - somers * pairs) / count)[np.argsort(order)]


class Curve(NamedTuple):
    """Kaplan and Meier's estimate, which is 1 before the first of `times`."""

    times: Floats
    survival: Floats

    def at(self, times: Floats | float) -> Floats:
        return np.append(1.0, self.survival)[np.searchsorted(self.times, times, side="right")]


def kaplan_meier(time: Floats, event: Bools) -> Curve:
    from scipy.stats import CensoredData, ecdf  # Takes half a second to import.

    curve = ecdf(CensoredData(time[event], right=time[~event])).sf
    return Curve(curve.quantiles, curve.probabilities)


def area_at(time: Floats, event: Bools, risk: Floats, horizon: float) -> float | None:
    """Uno's AUC of those with an event by the horizon against those still free of it."""
    cases, controls = event & (time <= horizon), np.sort(risk[time > horizon])
    if not cases.any() or not len(controls):
        return None
    # An event comes before a censoring at the same time.
    followed = kaplan_meier(np.where(event, time, np.nextafter(time, np.inf)), ~event)
    weights = 1 / followed.at(np.nextafter(time[cases], np.inf))
    below = sum(np.searchsorted(controls, risk[cases], side) for side in ("left", "right")) / 2
    return float(np.average(below, weights=weights) / len(controls))
