"""For survival, measurements and covariates: are intervals, verdicts and chances right?

python -m benchmarks.survival_coverage [--cohorts 30] [--samples 60 200] [--only WORDS]

The truth is how the final model does on 2,000 fresh patients. Each search is one short run. No
shuffles are made: they can only turn `signal` into another level, so "Signal" is an upper bound.
"""

import argparse
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.measuring import print_header, print_row
from gnr_core import Dataset, Settings
from gnr_core.analysis import Analysis
from gnr_core.arrays import Floats
from gnr_core.config.catalogue import OutcomeKind
from gnr_core.execution.compute import Compute, execute
from gnr_core.models.model import decide
from gnr_core.outcomes import AnyOutcome, Classes, Continuous, Survival
from gnr_core.outcomes.survival import EVENT_FREE, GROUP
from gnr_core.search.adjustment import Adjustment
from gnr_core.study.outcome import covariate_table

N_FRESH, N_MODULES, HORIZON = 2000, 10, 1.0
COLUMNS: dict[OutcomeKind, dict[str, Any]] = {
    "survival": {"time": "years", "event": "status", "horizon": HORIZON},
    "continuous": {"measurement": "response"},
    "classes": {},
}


class Scenario(NamedTuple):
    """Effects are standard deviations of the log hazard, the log odds or the measurement."""

    kind: OutcomeKind
    genes: float = 0.0  # The effect of the first five genes together.
    stage: float = 0.0  # With any, the stage is a covariate, and the last 20 genes echo it.
    module: float = 0.0  # The effect of what a tenth of the other genes have in common.


SCENARIOS = {
    "Survival, shuffled times": Scenario("survival"),
    "Survival, five genes": Scenario("survival", genes=1.0),
    "Survival, a module": Scenario("survival", module=0.7),
    "Survival, genes echo the stage": Scenario("survival", stage=0.9),
    "Survival, genes add to the stage": Scenario("survival", genes=1.0, stage=0.7),
    "Measurement, no signal": Scenario("continuous"),
    "Measurement, five genes": Scenario("continuous", genes=1.2),
    "Measurement, genes echo the stage": Scenario("continuous", stage=1.0),
    "Measurement, genes add to the stage": Scenario("continuous", genes=1.0, stage=1.0),
    "Classes, genes echo the stage": Scenario("classes", stage=1.5),
    "Classes, genes add to the stage": Scenario("classes", genes=2.5, stage=1.5),
}


class Cohort(NamedTuple):
    values: Floats
    outcome: AnyOutcome
    sheet: dict[str, Any]
    linear: Floats  # For survival the log hazard, with a baseline hazard of a half.

    @property
    def data(self) -> Dataset:
        (n_samples, n_genes), outcome = self.values.shape, self.outcome
        return Dataset(
            values=self.values,
            samples=tuple(f"P{sample}" for sample in range(n_samples)),
            genes=tuple(f"G{gene}" for gene in range(n_genes)),
            labels=tuple(
                outcome.names[y] if outcome.kind == "classes" else None for y in outcome.strata
            ),
            sheet=self.sheet,
        )


def draw(scenario: Scenario, n_samples: int, n_genes: int, rng: Generator) -> Cohort:
    """All but the first five genes are in modules, which hold half of their variance."""
    modules, stage = rng.normal(size=(n_samples, N_MODULES)), rng.integers(4, size=n_samples)
    values, advance = rng.normal(size=(n_samples, n_genes)), (stage - 1.5) / 1.25**0.5
    values[:, 5:] = (values + modules[:, np.arange(n_genes) % N_MODULES])[:, 5:] / 2**0.5
    values[:, -20:] += bool(scenario.stage) * advance[:, None]
    linear = scenario.genes * values[:, :5] @ (1, -1, 1, -1, 1) / 5**0.5
    linear += scenario.stage * advance + scenario.module * modules[:, 0]
    sheet: dict[str, Any] = {"stage": np.array(["I", "II", "III", "IV"])[stage].tolist()}
    outcome: AnyOutcome = Classes(1 * (linear > rng.logistic(size=n_samples)), ("a", "b"))
    if scenario.kind == "survival":
        times, ends = rng.exponential(2 * np.exp(-linear)), rng.uniform(0, 4, n_samples)
        outcome = Survival.of(np.minimum(times, ends), times < ends, HORIZON)
        sheet |= {"years": outcome.time, "status": np.where(outcome.event, "Dead", "Alive")}
    elif scenario.kind == "continuous":
        outcome = Continuous(linear + rng.normal(10, 1, n_samples))
        sheet["response"] = outcome.numbers
    return Cohort(values + 8, outcome, sheet, linear)


def quick_settings(scenario: Scenario, **changes: Any) -> Settings:
    values: dict[str, Any] = {
        "runs": 1,
        "generations": 2,
        "covariates": ("stage",) * bool(scenario.stage),
    }
    values |= {"baselines": False, "size_curve": False, "permutations": False}
    return Settings.from_preset(**values | COLUMNS[scenario.kind] | changes)


class Trial(NamedTuple):
    """NaN for what a scenario lacks."""

    true: float
    estimate: float
    covered: bool
    signal: bool
    true_gain: float = np.nan
    gain_covered: float = np.nan
    overstated_gap: float = np.nan  # Between the outer groups' chances: promised less true.
    chance_error: float = np.nan  # Of a group's mean chance, whatever its sign.


def trial(
    scenario: Scenario, n_samples: int, n_genes: int, rng: Generator, **changes: Any
) -> Trial:
    own, fresh = (draw(scenario, count, n_genes, rng) for count in (n_samples, N_FRESH))
    analysis = Analysis(own.data, quick_settings(scenario, generations=1, population=10, **changes))
    result = execute(analysis, compute=Compute(1))
    assert result.held_out
    model, metric = result.model, result.held_out.metric
    known = covariate_table(model.covariates, fresh.sheet) if model.covariates else None
    predictions = model.predictions(fresh.values, known)
    true, (low, high) = fresh.outcome.score(model.decide(predictions))[0], metric.interval
    found = Trial(true, metric.value, low <= true <= high, result.verdict_level == "signal")
    if result.added_value:
        alone = Adjustment.of(analysis.training).covariates_alone()
        answers = decide(scenario.kind, alone.predictions(np.empty((N_FRESH, 0)), known))
        gain, (low, high) = true - fresh.outcome.score(answers)[0], result.added_value.gain_interval
        found = found._replace(true_gain=gain, gain_covered=low <= gain <= high)
    if scenario.kind == "survival":
        errors = predictions[:, EVENT_FREE] - np.exp(-HORIZON * np.exp(fresh.linear) / 2)
        groups = predictions[:, GROUP]
        means = np.array([errors[groups == group].mean() for group in np.unique(groups)])
        found = found._replace(overstated_gap=means[0] - means[-1], chance_error=abs(means).mean())
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=30)
    parser.add_argument("--samples", type=int, nargs="+", default=[60, 200])
    parser.add_argument("--genes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the scenarios whose names hold these words")
    asked = parser.parse_args()
    print_header("In %", "Samples", *(name.replace("_", " ") for name in Trial._fields))
    for n_samples in asked.samples:
        for number, (name, scenario) in enumerate(SCENARIOS.items()):
            if asked.only not in name:
                continue
            rng = np.random.default_rng([asked.seed, n_samples, number])
            trials = [trial(scenario, n_samples, asked.genes, rng) for _ in range(asked.cohorts)]
            means = 100 * np.mean(trials, axis=0)
            print_row(name, n_samples, *("" if np.isnan(x) else f"{x:.1f}" for x in means))


if __name__ == "__main__":
    main()
