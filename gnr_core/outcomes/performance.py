"""How good some calls on unseen samples were, with intervals that count patients."""

from collections.abc import Sequence
from statistics import NormalDist

import msgspec
import numpy as np

from gnr_core.arrays import Bools, Floats, Ints
from gnr_core.outcomes.metric import Metric
from gnr_core.phrases import listed

ROC_POINTS = 101
_CALIBRATION_BINS = 5
_AREAS = np.linspace(0, 1, 10_001)
_Z = NormalDist().inv_cdf(0.975)

Interval = tuple[float, float]
Spread = tuple[float, float]  # Variance over that of independent cases: below a rate, and above.
INDEPENDENT = (1.0, 1.0)


class ClassResult(msgspec.Struct, frozen=True, kw_only=True):
    """One class against all others. `roc` is the sensitivity at false positive rates 0, 0.01..."""

    name: str
    n_samples: int
    sensitivity: float
    sensitivity_interval: Interval
    specificity: float
    specificity_interval: Interval
    auc: float
    roc: tuple[float, ...]


class CalibrationBin(msgspec.Struct, frozen=True, kw_only=True):
    """Probabilities of about the same size, and how often they came true."""

    predicted: float
    observed: float
    share: float


class Performance(msgspec.Struct, frozen=True, kw_only=True):
    """
    Attributes
    ----------
    metric
        The balanced accuracy, as the verdict reads it.
    interval
        95%, as wide as the number of patients demands, however often each was called.
    auc
        The mean over the classes.
    calibration, brier
        With every class weighing the same, as the probabilities assume.
    confusion
        True class by called class, in samples, averaged over the repeats.
    """

    metric: Metric
    balanced_accuracy: float
    interval: Interval
    chance: float
    auc: float
    auc_interval: Interval
    brier: float
    n_patients: int
    classes: tuple[ClassResult, ...]
    confusion: tuple[tuple[float, ...], ...]
    calibration: tuple[CalibrationBin, ...]

    @property
    def blind_spots(self) -> str:
        """A sentence on what the metric, being a mean, hides; or nothing."""
        missed = [each.name for each in self.classes if not each.sensitivity]
        return f"No sample of {listed(missed)} was ever called correctly." if missed else ""


def accuracy_metric(accuracy: float, interval: Interval, n_classes: int) -> Metric:
    return Metric("balanced accuracy", accuracy, interval, 1 / n_classes)


def wilson(rate: float, count: float, spread: Spread = INDEPENDENT) -> Interval:
    """Wilson's 95% interval of a rate seen in `count` cases."""
    counts = count / np.array(spread)
    reach = _Z * np.sqrt(rate * (1 - rate) / counts + (_Z / (2 * counts)) ** 2)
    low, high = (rate + _Z**2 / (2 * counts) + reach * (-1, 1)) / (1 + _Z**2 / counts)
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
    inside = areas[np.square(areas - auc) <= _Z**2 * variance]
    return float(inside.min()), float(inside.max())


def independent_cases(patients: Ints) -> float:
    """The number of patients, less where some have more samples than others (Kish)."""
    return float(len(patients) ** 2 / np.square(np.bincount(patients)).sum())


def balanced_cases(y: Ints, patients: Ints) -> float:
    """A mean of class rates is as uncertain as one rate over this many patients."""
    counts = [independent_cases(patients[y == code]) for code in np.unique(y)]
    return len(counts) ** 2 / sum(1 / count for count in counts)


def measure(
    probabilities: Floats,
    y: Ints,
    patients: Ints,
    names: Sequence[str],
    spread: Spread = INDEPENDENT,
) -> Performance:
    """
    Parameters
    ----------
    probabilities : (n_repeats, n_samples, n_classes)
        Every class must occur in `y`.
    """
    calls = probabilities.argmax(axis=2)
    confusion = np.zeros((len(names), len(names)))
    np.add.at(confusion, (np.broadcast_to(y, calls.shape), calls), 1)
    classes = []
    for code, name in enumerate(names):
        own = y == code
        sensitivity = float(np.mean(calls[:, own] == code))
        specificity = float(np.mean(calls[:, ~own] != code))
        curves = [_roc(repeat[:, code], own) for repeat in probabilities]
        classes.append(
            ClassResult(
                name=name,
                n_samples=int(own.sum()),
                sensitivity=sensitivity,
                sensitivity_interval=wilson(sensitivity, independent_cases(patients[own]), spread),
                specificity=specificity,
                specificity_interval=wilson(specificity, independent_cases(patients[~own]), spread),
                auc=float(np.mean([area for area, _ in curves])),
                roc=tuple(np.mean([curve for _, curve in curves], axis=0).round(4).tolist()),
            )
        )
    cases = balanced_cases(y, patients)
    accuracy = float(np.mean([each.sensitivity for each in classes]))
    auc = float(np.mean([each.auc for each in classes]))
    truth, weights = np.eye(len(names))[y], 1 / np.bincount(y)[y]
    errors = np.square(probabilities - truth).sum(axis=2).mean(axis=0) / 2
    metric = accuracy_metric(accuracy, wilson(accuracy, cases, spread), len(names))
    return Performance(
        metric=metric,
        balanced_accuracy=metric.value,
        interval=metric.interval,
        chance=metric.chance,
        auc=auc,
        auc_interval=auc_interval(auc, y, patients, spread),
        brier=float(np.average(errors, weights=weights)),
        n_patients=len(np.unique(patients)),
        classes=tuple(classes),
        confusion=tuple(map(tuple, (confusion / len(calls)).tolist())),
        calibration=_calibration(probabilities, truth, weights),
    )


def _roc(scores: Floats, own: Bools) -> tuple[float, Floats]:
    """The area, and the curve on a fixed grid. Equal scores make a sloping stretch."""
    levels = np.unique(-scores, return_inverse=True)[1]
    hits, alarms = (
        np.append(0, np.bincount(levels, side).cumsum() / side.sum()) for side in (own, ~own)
    )
    area = min(float(np.trapezoid(hits, alarms)), 1.0)
    return area, np.interp(np.linspace(0, 1, ROC_POINTS) + 1e-12, alarms, hits)


def _calibration(
    probabilities: Floats, truth: Floats, weights: Floats
) -> tuple[CalibrationBin, ...]:
    """Every sample's probability of every class counts, so the choice of positive plays no part."""
    bins = np.minimum(probabilities * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int).ravel()
    mass, predicted, observed = (
        np.bincount(bins, np.broadcast_to(weights[:, None] * each, probabilities.shape).ravel())
        for each in (1.0, probabilities, truth)
    )
    return tuple(
        CalibrationBin(predicted=float(p / m), observed=float(o / m), share=float(m / mass.sum()))
        for m, p, o in zip(mass, predicted, observed, strict=True)
        if m
    )
