"""Does a cut-off for 95% sensitivity keep its promise on fresh patients? By simulation.

python -m benchmarks.cutoffs [--patients 2400] [--samples 30 80 200] [--genes 300] [--covariate]

Each row has `--patients` in all, so that small cohorts, which vary most, are drawn most often. Each
search is one short run, and the cross-validation is not repeated. "Naive" is the sensitivity of
a cut-off placed among the final model's scores of its own training samples.
"""

import argparse
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np

from benchmarks.coverage import N_FRESH, SCENARIOS, Scenario, draw
from benchmarks.measuring import print_header, print_row
from gnr_core import Dataset, Settings, analyse
from gnr_core.outcomes.classes import ClassPerformance
from gnr_core.outcomes.cutoff import log_odds

TARGET = 0.95
CHOSEN = ("No signal", "A few moderate genes", "Strong, correlated", "Classes 3 to 1")
QUICK: dict[str, Any] = {
    "runs": 1,
    "repeats": 1,
    "population": 10,
    "generations": 3,
    "n_filtered": 50,
}
QUICK |= {"baselines": False, "size_curve": False, "permutations": False}


class Trial(NamedTuple):
    sensitivity: float
    reported_sensitivity: float
    specificity: float
    reported_specificity: float
    naive: float


def trial(scenario: Scenario, n_samples: int, n_genes: int, seed: int, **changes: Any) -> Trial:
    rng = np.random.default_rng([seed, n_samples, scenario.n_informative])
    (X, y), (fresh, truth) = draw(scenario, (n_samples, N_FRESH), n_genes, rng)
    ages, fresh_ages = (rng.normal(60 + 6 * each, 10).round(1)[:, None] for each in (y, truth))
    data = Dataset(
        values=X + 8,
        samples=tuple(f"sample{row}" for row in range(n_samples)),
        genes=tuple(f"gene{column}" for column in range(n_genes)),
        labels=tuple(("control", "disease")[code] for code in y),
        source="simulated",
    )
    data = replace(data, sheet={"age": tuple(map(str, ages[:, 0]))})
    settings = Settings.from_preset(sensitivity=TARGET, seed=seed, **QUICK | changes)
    result = analyse(data, settings, jobs=1)
    model, reported = result.model, cast(ClassPerformance, result.held_out).classes[1]
    known = (ages, fresh_ages) if settings.covariates else (None, None)
    own, new = model.predictions(X + 8, known[0]), model.predictions(fresh + 8, known[1])
    calls, naive = model.decide(new), np.quantile(log_odds(own, 1)[y == 1], 1 - TARGET)
    return Trial(
        float(np.mean(calls[truth == 1] == 1)),
        reported.sensitivity,
        float(np.mean(calls[truth == 0] == 0)),
        reported.specificity,
        float(np.mean(log_odds(new, 1)[truth == 1] >= naive)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--patients", type=int, default=2400)
    parser.add_argument("--samples", type=int, nargs="+", default=[30, 80, 200])
    parser.add_argument("--genes", type=int, default=300)
    parser.add_argument("--covariate", action="store_true")
    parser.add_argument("--classifier")
    asked = parser.parse_args()
    changes: dict[str, Any] = {"covariates": ("age",) * asked.covariate}
    changes |= {"classifier": asked.classifier} if asked.classifier else {}
    print_header(
        "Scenario", "Samples", "Sensitivity", "Reported", "Specificity", "Reported", "Naive"
    )
    for name in CHOSEN:
        for n_samples in asked.samples:
            trials = np.array(
                [
                    trial(SCENARIOS[name], n_samples, asked.genes, seed, **changes)
                    for seed in range(asked.patients // n_samples)
                ]
            )
            errors = trials.std(axis=0, ddof=1) / np.sqrt(len(trials))
            pairs = zip(100 * trials.mean(axis=0), 100 * errors, strict=True)
            print_row(name, str(n_samples), *(f"{mean:.1f} ± {error:.1f}" for mean, error in pairs))


if __name__ == "__main__":
    main()
