"""Does the 95% interval cover the truth, and is the estimate unbiased? By simulation.

python -m benchmarks.coverage [--cohorts 200] [--samples 40 100] [--preset NAME] [--seed N]

The truth is the final panel's balanced accuracy on 3,000 fresh samples.
Each discovery makes one run.
"""

import argparse
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.measuring import print_header, print_row
from gnr_core import Dataset, Settings, analyse
from gnr_core.arrays import Floats, Ints
from gnr_core.data.folds import balanced_accuracy

N_GENES, N_FACTORS, N_FRESH = 1000, 10, 3000


class Scenario(NamedTuple):
    shares: tuple[float, ...]  # Of the classes.
    n_informative: int
    effect: float  # The spread of an informative gene's class means, in standard deviations.
    shared: float  # The share of each gene's variance that comes from common factors.


SCENARIOS = {
    "No signal": Scenario((0.5, 0.5), 0, 0.0, 0.0),
    "Many weak genes": Scenario((0.5, 0.5), 100, 0.25, 0.4),
    "A few moderate genes": Scenario((0.5, 0.5), 10, 0.5, 0.0),
    "Strong, correlated": Scenario((0.5, 0.5), 30, 0.7, 0.4),
    "Classes 3 to 1": Scenario((0.75, 0.25), 30, 0.45, 0.2),
    "Four classes": Scenario((0.25,) * 4, 50, 0.6, 0.2),
}


def draw(scenario: Scenario, counts: tuple[int, ...], rng: Generator) -> list[tuple[Floats, Ints]]:
    """Cohorts of these sizes from one new population."""
    means = np.zeros((len(scenario.shares), N_GENES))
    means[:, : scenario.n_informative] = rng.normal(
        0, scenario.effect, (len(means), scenario.n_informative)
    )
    factor = rng.integers(N_FACTORS, size=N_GENES)
    cohorts = []
    for count in counts:
        y = np.searchsorted(np.cumsum(scenario.shares), (np.arange(count) + 0.5) / count)
        own = rng.normal(0, np.sqrt(1 - scenario.shared), (count, N_GENES))
        common = rng.normal(0, np.sqrt(scenario.shared), (count, N_FACTORS))[:, factor]
        cohorts.append((means[y] + own + common, y))
    return cohorts


def trial(scenario: Scenario, n_samples: int, settings: Settings, rng: Generator) -> list[float]:
    (X, y), (fresh, truth) = draw(scenario, (n_samples, N_FRESH), rng)
    data = Dataset(
        values=X,
        samples=tuple(map(str, range(n_samples))),
        genes=tuple(f"g{gene}" for gene in range(N_GENES)),
        labels=tuple(map(str, y)),
    )
    result = analyse(data, settings, jobs=1)
    assert result.held_out
    true = balanced_accuracy(truth, result.model.probabilities(fresh).argmax(axis=1))
    return [true, result.held_out.balanced_accuracy, *result.held_out.interval]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=200)
    parser.add_argument("--samples", type=int, nargs="+", default=[40, 100])
    parser.add_argument("--preset", default="recommended")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    headline_only = {"baselines": False, "size_curve": False, "permutations": False}
    settings = Settings.from_preset(arguments.preset, runs=1, **headline_only)
    print_header(
        "Scenario", "Samples", "Truth", "Bias (points)", "Covered", "Interval too high", "Width"
    )
    for n_samples in arguments.samples:
        for number, (name, scenario) in enumerate(SCENARIOS.items()):
            rng = np.random.default_rng([arguments.seed, n_samples, number])
            trials = [trial(scenario, n_samples, settings, rng) for _ in range(arguments.cohorts)]
            true, estimate, low, high = np.transpose(trials)
            errors = 100 * (estimate - true)
            print_row(
                name,
                n_samples,
                f"{true.mean():.1%}",
                f"{errors.mean():+.1f} ± {errors.std() / np.sqrt(len(errors)):.1f}",
                f"{np.mean((low <= true) & (true <= high)):.0%}",
                f"{np.mean(low > true):.0%}",
                f"{100 * np.mean(high - low):.0f}",
            )
