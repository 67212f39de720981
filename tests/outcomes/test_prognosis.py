"""Whole analyses of survival, of measurements, and beyond covariates."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from benchmarks.survival_coverage import Scenario, draw, quick_settings
from gnr_core import InputError, Result, analyse
from gnr_core.analysis import Analysis
from gnr_core.config.catalogue import ALGORITHMS
from gnr_core.execution.compute import Compute, execute
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Inline
from tests.execution.test_cluster import cluster  # noqa: F401
from tests.test_analysis import StopAfter, untimed

KINDS = ["survival", "continuous", "classes"]
REAL = {f"G{gene}" for gene in range(5)}
SURVIVAL = Scenario("survival", genes=1.5)
EVERYTHING = {"baselines": True, "size_curve": True, "permutations": True, "repeats": 1}


def cohort(scenario, n_samples=100, n_genes=60, seed=0):
    return draw(scenario, n_samples, n_genes, np.random.default_rng(seed))


def run(scenario, data, **changes):
    result = analyse(data, quick_settings(scenario, **changes), jobs=1)
    msgspec.json.decode(msgspec.json.encode(result), type=Result)  # NaN would not come back.
    return result


def with_columns(data, **columns):
    return replace(data, sheet={**data.sheet, **columns})


@pytest.mark.parametrize("kind", KINDS)
def test_a_held_out_prediction_depends_on_no_held_out_outcome_and_no_other_sample(kind):
    scenario = Scenario(kind, genes=1.5, stage=1)
    plan = Analysis(cohort(scenario).data, quick_settings(scenario, repeats=1)).validation
    training, split = plan.training, plan.splits[0]
    values, known, order = training.read(), training.known.copy(), np.arange(len(training))
    values[split.test[1:]] *= 3
    known[split.test[1:]] = known[split.test[0]]
    order[split.test] = split.learn[: len(split.test)]
    changed = replace(
        training.with_matrix(values), known=known, outcome=training.outcome.take(order)
    )
    before, after = (
        replace(plan, training=each)._fold(split, Inline().watcher) for each in (training, changed)
    )
    assert before.panel == after.panel and (before.predictions[0] == after.predictions[0]).all()
    assert (before.predictions[1:] != after.predictions[1:]).any()


def test_workers_a_cluster_and_a_stop_do_not_change_the_result(cluster, tmp_path):  # noqa: F811
    scenario = Scenario("survival", genes=1.5, stage=1)
    analysis = Analysis(cohort(scenario).data, quick_settings(scenario, **EVERYTHING))
    expected = untimed(execute(analysis, compute=Compute(1)))
    for compute in (Compute(2), Compute(scheduler=cluster.address)):
        assert untimed(execute(analysis, compute=compute)) == expected
    for reports in (2, 12):
        path = tmp_path / str(reports)
        stopped = execute(analysis, StopAfter(reports), Compute(1), journal=Journal(path))
        assert stopped.stopped
        assert untimed(execute(analysis, compute=Compute(1), journal=Journal(path))) == expected


@pytest.mark.parametrize("preset", ["gnr", "f-nro", "rbnro-de", "nro"])
def test_the_papers_methods_run_on_survival(preset):
    changes = {"size": 5} if preset in ("gnr", "f-nro") else {}
    result = run(SURVIVAL, cohort(SURVIVAL, 200, 20).data, preset=preset, repeats=1, **changes)
    assert result.settings.algorithm == preset and result.verdict_level == "signal"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_runs_on_survival_or_says_that_it_cannot(algorithm):
    data, changes = cohort(SURVIVAL).data, {"algorithm": algorithm, "validate": False}
    if ALGORITHMS[algorithm].serves("survival", False):
        assert REAL & set(run(SURVIVAL, data, **changes).panel)
    else:
        with pytest.raises(InputError, match="cannot work with"):
            run(SURVIVAL, data, **changes)


@pytest.mark.parametrize("step", [{"filter": "mrmr"}, {"fitness": "svm"}, {"classifier": "knn"}])
def test_a_step_that_needs_classes_is_refused(step):
    with pytest.raises(InputError, match=r"cannot work with .* Choose from") as refusal:
        run(SURVIVAL, cohort(SURVIVAL).data, **step)
    assert list(refusal.value.options) == list(step)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("genes", "level"), [(0, "no-gain"), (2.5, "signal")])
def test_only_genes_that_add_to_the_stage_are_a_signal(kind, genes, level):
    scenario = Scenario(kind, genes=genes, stage=1.5)
    result = run(scenario, cohort(scenario, 300).data, permutations=True)
    assert result.verdict_level == level
    assert result.added_value.genes_interval[0] > result.held_out.metric.chance
    assert (len(set(result.panel) & REAL) > 3) == (result.permutation_p <= 0.05) == bool(genes)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_five_real_genes_are_found_among_modules_of_useless_ones(kind):
    scenario = Scenario(kind, genes=1.3)
    cohorts = (cohort(scenario, 300, 2000, seed).data for seed in range(4))
    found = [REAL & set(run(scenario, data, validate=False).panel) for data in cohorts]
    assert sum(map(len, found)) >= 18


def test_the_unit_of_a_measurement_changes_nothing():
    scenario = Scenario("continuous", genes=1.5)
    own = cohort(scenario)
    small = with_columns(own.data, response=own.outcome.numbers * 1e-14)
    first, second = (run(scenario, data, **EVERYTHING) for data in (own.data, small))
    assert first.panel == second.panel and first.permutation_p == second.permutation_p
    assert first.held_out.metric.interval == pytest.approx(second.held_out.metric.interval)


def events(count, total):
    return ["Dead"] * count + ["Alive"] * (total - count)


AWKWARD = {
    "the fewest events": lambda time: {"status": events(10, 60)},
    "no censoring": lambda time: {"status": events(60, 60), "stage": ["I", "II"] * 30},
    "three different times": lambda time: {"years": np.ceil(time).clip(max=3)},
    "many times of 0": lambda time: {"years": np.floor(time)},
    "all censored at the end": lambda time: {
        "years": time.clip(max=1),
        "status": np.where(time < 1, "Dead", "Alive"),
    },
    "all events at once": lambda time: {
        "years": 1 + (time > 1),
        "status": np.where(time > 1, "Alive", "Dead"),
    },
    "gaps": lambda time: {
        "years": np.where(np.arange(60) % 7, time, np.nan),
        "stage": ["I", "", "II"] * 20,
    },
    "a level of one patient": lambda time: {"stage": ["IV"] + ["I"] * 59},
    "a covariate of two patients": lambda time: {"stage": ["3", "7"] + [""] * 58},
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_survival_is_analysed(case):
    scenario = Scenario("survival", genes=1.5, stage=1)
    own = cohort(scenario, 60)
    data = with_columns(own.data, **AWKWARD[case](own.outcome.time))
    data.values[::5, ::3], data.values[:, 7] = np.nan, 8
    result = run(scenario, data, **EVERYTHING, horizon=None, event_value="Dead")
    metric = result.held_out.metric
    assert 0 <= metric.interval[0] < metric.value < metric.interval[1] <= 1
    assert result.held_out.horizon > 0 and "G7" not in result.panel


@pytest.mark.parametrize(
    "response", [np.arange(15.0), np.arange(40) % 3, np.arange(40) < 4, np.exp(np.arange(40))]
)
def test_an_awkward_measurement_that_no_gene_tells_is_no_signal(response):
    scenario = Scenario("continuous")
    data = with_columns(cohort(scenario, len(response)).data, response=response * 1.0)
    assert run(scenario, data, **EVERYTHING).verdict_level in ("no-signal", "inconclusive")


def test_ten_patients_who_all_had_the_event_are_too_few_to_tell():
    data = with_columns(cohort(SURVIVAL, 10).data, status=events(10, 10))
    result = run(SURVIVAL, data, **EVERYTHING, horizon=None, event_value="Dead")
    assert result.verdict_level == "inconclusive"


@pytest.mark.parametrize(
    ("kind", "columns", "message"),
    [
        ("survival", {"status": events(9, 40)}, "at least 10 events"),
        ("survival", {"status": events(40, 40), "years": [2] * 40}, "same time"),
        ("survival", {"status": events(20, 40), "years": [2] * 40}, "same time"),
        ("survival", {"status": events(20, 40), "years": [5] * 20 + [2] * 20}, "same time"),
        ("continuous", {"response": [3] * 40}, "never varies"),
        ("continuous", {"response": [*range(14), *[""] * 26]}, "at least 15 patients"),
    ],
)
def test_an_outcome_with_nothing_to_learn_is_refused(kind, columns, message):
    scenario = Scenario(kind)
    with pytest.raises(InputError, match=message):
        run(scenario, with_columns(cohort(scenario, 40).data, **columns))
