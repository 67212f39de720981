"""Do the 95% intervals cover the truth, and how often is the verdict wrong? By simulation.

python -m benchmarks.coverage [--cohorts 60] [--samples 24 60 120] [--genes 300] [--preset NAME]

The truth is how the final panel does on 3,000 fresh samples. Each search is one short run. No
shuffles are made: they can only turn `signal` into another level, so "Signal" is an upper bound,
and so is "No signal", which counts every cohort that a failed permutation test would leave there.
"""

import argparse
from statistics import NormalDist
from typing import NamedTuple, cast

import numpy as np
from numpy.random import Generator
from sklearn.metrics import roc_auc_score

from benchmarks.measuring import print_header, print_row
from gnr_core import Dataset, Settings, analyse
from gnr_core.arrays import Floats, Ints
from gnr_core.evidence.verdict import weigh
from gnr_core.outcomes.classes import ClassPerformance

N_FACTORS, N_FRESH = 10, 3000
MEASURES = ("Accuracy", "AUC", "Sensitivity", "Specificity")


class Scenario(NamedTuple):
    shares: tuple[float, ...]  # Of the classes.
    n_informative: int
    effect: float  # The spread of an informative gene's class means, in standard deviations.
    shared: float  # The share of each gene's variance that comes from common factors.
    best: float | None = None  # The accuracy of the best test of two classes; sets the effects.


SCENARIOS = {
    "No signal": Scenario((0.5, 0.5), 0, 0.0, 0.0),
    "Many weak genes": Scenario((0.5, 0.5), 100, 0.25, 0.4),
    "A few moderate genes": Scenario((0.5, 0.5), 10, 0.5, 0.0),
    "Strong, correlated": Scenario((0.5, 0.5), 30, 0.7, 0.4),
    "Classes 3 to 1": Scenario((0.75, 0.25), 30, 0.45, 0.2),
    "Four classes": Scenario((0.25,) * 4, 50, 0.6, 0.2),
    "An 80% test, of one gene": Scenario((0.5, 0.5), 1, 0.0, 0.0, best=0.8),
    "An 80% test, of five genes": Scenario((0.5, 0.5), 5, 0.0, 0.0, best=0.8),
}


def draw(
    scenario: Scenario, counts: tuple[int, ...], n_genes: int, rng: Generator
) -> list[tuple[Floats, Ints]]:
    """Cohorts of these sizes from one new population."""
    means = np.zeros((len(scenario.shares), n_genes))
    means[:, : scenario.n_informative] = rng.normal(
        0, scenario.effect, (len(means), scenario.n_informative)
    )
    if scenario.best:
        distance = 2 * NormalDist().inv_cdf(scenario.best)
        means[0, : scenario.n_informative] = distance / np.sqrt(scenario.n_informative)
    factor = rng.integers(N_FACTORS, size=n_genes)
    cohorts = []
    for count in counts:
        y = np.searchsorted(np.cumsum(scenario.shares), (np.arange(count) + 0.5) / count)
        own = rng.normal(0, np.sqrt(1 - scenario.shared), (count, n_genes))
        common = rng.normal(0, np.sqrt(scenario.shared), (count, N_FACTORS))[:, factor]
        cohorts.append((means[y] + own + common, y))
    return cohorts


class Trial(NamedTuple):
    true: float
    estimate: float
    width: float
    covered: tuple[bool, ...]  # For each of `MEASURES`.
    signal: bool
    no_signal: bool


def trial(
    scenario: Scenario, n_samples: int, n_genes: int, settings: Settings, rng: Generator
) -> Trial:
    (X, y), (fresh, truth) = draw(scenario, (n_samples, N_FRESH), n_genes, rng)
    data = Dataset(
        values=X,
        samples=tuple(map(str, range(n_samples))),
        genes=tuple(f"g{gene}" for gene in range(n_genes)),
        labels=tuple(map(str, y)),
    )
    result = analyse(data, settings, jobs=1)
    held_out = cast(ClassPerformance, result.held_out)
    metric, last, codes = held_out.metric, held_out.classes[-1], np.unique(truth)
    probabilities, calls = result.model.predictions(fresh), result.model.calls(fresh)
    recalls = [np.mean(calls[truth == code] == code) for code in codes]
    truths = (
        np.mean(recalls),
        np.mean([roc_auc_score(truth == code, probabilities[:, code]) for code in codes]),
        recalls[-1],
        np.mean(calls[truth != codes[-1]] != codes[-1]),
    )
    intervals = (
        metric.interval,
        held_out.auc_interval,
        last.sensitivity_interval,
        last.specificity_interval,
    )
    return Trial(
        true=float(truths[0]),
        estimate=metric.value,
        width=metric.interval[1] - metric.interval[0],
        covered=tuple(
            bool(low <= true <= high) for true, (low, high) in zip(truths, intervals, strict=True)
        ),
        signal=result.verdict_level == "signal",
        no_signal=weigh(metric, p=1) == "no-signal",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=60)
    parser.add_argument("--samples", type=int, nargs="+", default=[24, 60, 120])
    parser.add_argument("--genes", type=int, default=300)
    parser.add_argument("--preset", default="recommended")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    headline_only = {"baselines": False, "size_curve": False, "permutations": False}
    settings = Settings.from_preset(asked.preset, runs=1, generations=2, **headline_only)
    print_header("Cohorts", "Samples", "Truth", "Bias", "Width", *MEASURES, "Signal", "No signal")
    good = []
    for n_samples in asked.samples:
        for number, (name, scenario) in enumerate(SCENARIOS.items()):
            rng = np.random.default_rng([asked.seed, n_samples, number])
            trials = [
                trial(scenario, n_samples, asked.genes, settings, rng) for _ in range(asked.cohorts)
            ]
            true, estimate, width, covered, signal, no_signal = (
                np.mean(column, axis=0) for column in zip(*trials, strict=True)
            )
            shares = (f"{share:.0%}" for share in (*covered, signal, no_signal))
            points = f"{100 * (estimate - true):+.1f}", f"{100 * width:.0f}"
            print_row(name, n_samples, f"{true:.1%}", *points, *shares)
            good += [each.no_signal for each in trials if 0.775 <= each.true <= 0.825]
    print(f"\nOf {len(good)} panels that are truly 77.5 to 82.5% right, no signal: {sum(good)}")


if __name__ == "__main__":
    main()
