"""95% intervals that count patients, however many samples or repeats each has."""

from statistics import NormalDist

import numpy as np

from gnr_core.arrays import Floats, Ints

Z = NormalDist().inv_cdf(0.975)
_AREAS = np.linspace(0, 1, 10_001)

Interval = tuple[float, float]
Spread = tuple[float, float]  # Variance over that of independent cases: below a value, and above.
INDEPENDENT = (1.0, 1.0)


def standard_error(influence: Floats, patients: Ints) -> float:
    """From each sample's share in a figure's error (the infinitesimal jackknife)."""
    return float(np.linalg.norm(np.bincount(patients, influence)))


def around(value: float, error: float, spread: Spread) -> Interval:
    return value - Z * error * spread[0] ** 0.5, value + Z * error * spread[1] ** 0.5


def wilson(rate: float, count: float, spread: Spread = INDEPENDENT) -> Interval:
    """Wilson's 95% interval of a rate seen in `count` cases."""
    counts = count / np.array(spread)
    reach = Z * np.sqrt(rate * (1 - rate) / counts + (Z / (2 * counts)) ** 2)
    low, high = (rate + Z**2 / (2 * counts) + reach * (-1, 1)) / (1 + Z**2 / counts)
    return float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))


def area_spread(spread: Spread) -> Spread:
    """An area gains more than a rate does from more training samples, so above it any allowance
    counts twice."""
    return spread[0], 2 * spread[1] - 1


def auc_interval(auc: float, y: Ints, patients: Ints, spread: Spread = INDEPENDENT) -> Interval:
    """The 95% interval of the classes' mean AUC, each against the rest.

    It holds every area from which `auc` lies within 1.96 standard errors, by Hanley and McNeil's
    variance at that area in Newcombe's symmetric form (Stat Med 2006, 25:559). Unlike
    DeLong's, it keeps its width at an AUC of 1.
    """
    own, rest = np.transpose(
        [
            (independent_cases(patients[y == code]), independent_cases(patients[y != code]))
            for code in np.unique(y)
        ]
    )
    areas = np.append(_AREAS, auc)
    shared = (1 - areas) / (2 - areas) + areas / (1 + areas)
    per_pair = np.mean(1 / (own * rest)) + shared * np.mean(((own + rest) / 2 - 1) / (own * rest))
    # Probabilities add up to 1, so one class's area tells nothing that the others' do not.
    variance = areas * (1 - areas) * per_pair / (len(own) - 1)
    variance *= np.where(areas < auc, *area_spread(spread))
    inside = areas[np.square(areas - auc) <= Z**2 * variance]
    return float(inside.min()), float(inside.max())


def independent_cases(patients: Ints) -> float:
    """The number of patients, less where some have more samples than others (Kish)."""
    return float(len(patients) ** 2 / np.square(np.bincount(patients)).sum())


def balanced_cases(y: Ints, patients: Ints) -> float:
    """A mean of class rates is as uncertain as one rate over this many patients."""
    counts = [independent_cases(patients[y == code]) for code in np.unique(y)]
    return len(counts) ** 2 / sum(1 / count for count in counts)
