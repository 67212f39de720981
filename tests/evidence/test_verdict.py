"""The rule, and by simulation, the intervals that it reads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from benchmarks.coverage import MEASURES, SCENARIOS, trial
from gnr_core import analyse
from gnr_core.analysis import BASELINES, SHUFFLES, Analysis
from gnr_core.evidence.confounding import Confounder
from gnr_core.evidence.verdict import judge, more_patients, weigh
from gnr_core.execution.compute import Compute, execute
from gnr_core.execution.progress import Progress
from gnr_core.outcomes.intervals import auc_interval, wilson
from gnr_core.outcomes.metric import Metric
from tests.reports.cases import result_of
from tests.synthetic import planted, quick

FAST = {"algorithm": "none", "refine": False, "runs": 1}
PLATE = Confounder(name="the batches in 'plate'", overall=0.9, within=0.5, survives=False)


def estimate(value, low, high, chance=0.5):
    return replace(result_of("full").held_out, metric=Metric("C", value, (low, high), chance))


@pytest.mark.parametrize(
    ("figures", "p", "level"),
    [
        ((0.9, 0.8, 0.97), 0.01, "signal"),
        ((0.9, 0.8, 0.97), None, "signal"),
        ((0.58, 0.54, 0.62), 0.05, "signal"),
        ((1.0, 0.57, 1.0), 0.08, "inconclusive"),
        ((0.66, 0.42, 0.88), 0.03, "inconclusive"),
        ((0.30, 0.13, 0.64), 0.9, "inconclusive"),
        ((0.52, 0.42, 0.66), 0.4, "no-signal"),
        ((0.61, 0.49, 0.74), 0.03, "inconclusive"),
        ((0.58, 0.49, 0.69), 0.03, "no-signal"),
        ((0.05, -0.1, 0.2, 0.0), 0.3, "no-signal"),
    ],
)
def test_the_level_follows_from_the_metric_and_the_shuffles(figures, p, level):
    held_out = estimate(*figures)
    verdict = judge(held_out, p=p)
    assert verdict.level == level
    assert ("more patients" in verdict.text) == (level == "inconclusive")
    assert judge(held_out, p=p, stopped=True).level == "provisional"
    assert judge(held_out, p=p, pending=True).level == "provisional"
    assert judge(held_out, p=p, confounders=[replace(PLATE, survives=True)]) == verdict
    suspect = judge(held_out, p=p, confounders=[PLATE])
    assert suspect.level == ("confounded" if level == "signal" else level)
    assert ("'plate'" in suspect.text) == (level == "signal")


@pytest.mark.parametrize("n", [16, 24, 40])
def test_the_patients_asked_for_would_settle_most_outcomes(n):
    def metric(value, patients):
        return Metric("accuracy", value, wilson(value, patients, (1.6, 3.0)), 0.5)

    assert weigh(metric(0.6, n)) == "inconclusive"
    enough = n + more_patients(metric(0.6, n), n)
    assert 110 <= enough <= 210
    assert weigh(metric(0.54, enough)) == "no-signal" and weigh(metric(0.66, enough)) == "signal"


def test_a_weak_signal_is_called_weak_and_classes_that_are_never_right_are_named():
    held_out = estimate(0.23, 0.18, 0.3, 1 / 24)
    first, second = held_out.classes
    verdict = judge(replace(held_out, classes=(first, replace(second, sensitivity=0.0))))
    assert verdict.level == "signal" and "often wrong" in verdict.text
    assert "No sample of 'B' was ever called correctly" in verdict.text
    assert "often wrong" not in judge(estimate(0.9, 0.8, 0.97)).text


def test_the_verdict_says_when_any_genes_would_do():
    everywhere = planted(effect=0)
    everywhere.values[everywhere.y == "A", ::2] += 4
    everywhere.values[everywhere.y == "B", 1::2] += 4
    settings = quick(**FAST, baselines=True)
    assert "nothing special" in analyse(everywhere, settings, jobs=1).verdict
    assert "nothing special" not in analyse(planted(), settings, jobs=1).verdict


@given(st.floats(0.05, 1), st.integers(3, 200), st.integers(3, 200))
def test_the_aucs_interval_solves_newcombes_equation(auc, m, n):
    def excess(area):
        shared = ((m + n) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return auc - area - norm.ppf(0.975) * np.sqrt(area * (1 - area) * (1 + shared) / (m * n))

    low, high = auc_interval(auc, np.repeat([0, 1], [m, n]), np.arange(m + n))
    assert low == pytest.approx(brentq(excess, 0, min(auc, 1 - 1e-9)), abs=2e-4)
    assert low < auc <= high <= 1


@pytest.mark.parametrize(("counts", "shift"), [((8, 40), 1.0), ((20, 20), 2.5), ((15,) * 4, 1.0)])
def test_the_aucs_interval_covers_independent_cases(counts, shift):
    rng, k = np.random.default_rng(0), len(counts)

    def area(y):
        scores = rng.normal(size=(len(y), k)) + shift * np.eye(k)[y] / np.sqrt(2)
        return roc_auc_score(np.eye(k)[y], scores - scores.mean(axis=1, keepdims=True))

    y = np.repeat(np.arange(k), counts)
    truth = area(np.tile(y, 1000))
    low, high = np.transpose([auc_interval(area(y), y, np.arange(len(y))) for _ in range(200)])
    assert 0.92 <= np.mean((low <= truth) & (truth <= high)) < 1


def test_held_out_intervals_cover_the_truth():
    """Without the allowance for cross-validation, each of them covers under 90% here."""
    rng, settings = np.random.default_rng(0), quick(**FAST, size=2, folds=3)
    trials = [trial(SCENARIOS["A few moderate genes"], 60, 100, settings, rng) for _ in range(120)]
    covered = dict(zip(MEASURES, np.mean([each.covered for each in trials], axis=0), strict=True))
    assert min(covered.values()) >= 0.92, covered


def test_every_held_out_interval_is_wider_than_for_independent_cases():
    result = result_of("full")
    held_out, y = result.held_out, np.unique(result.cohort.labels, return_inverse=True)[1]
    rivals = [each for each in result.baselines if each.n_genes]
    pairs = [
        (each.interval, wilson(each.balanced_accuracy, 40))
        for each in (held_out, *rivals, *result.size_curve.points)
    ]
    pairs.append((held_out.auc_interval, auc_interval(held_out.auc, y, np.arange(40))))
    for each in held_out.classes:
        pairs.append((each.sensitivity_interval, wilson(each.sensitivity, 20)))
        pairs.append((each.specificity_interval, wilson(each.specificity, 20)))
    assert all(ours[0] < plain[0] - 0.01 and ours[1] > plain[1] for ours, plain in pairs)


@pytest.mark.parametrize("last", [BASELINES, SHUFFLES])
def test_neither_an_interim_result_nor_a_stopped_one_is_a_signal(last):
    levels = []

    class Stopping(Progress):
        def enter(self, stage):
            levels.append(self.interim and self.interim.verdict_level)
            if stage == last:
                self.stop()

    analysis = Analysis(planted(), quick(**FAST, baselines=True, permutations=True))
    result = execute(analysis, Stopping(), Compute(1))
    assert result.stopped and result.held_out.interval[0] > 0.5
    assert result.verdict_level == result.model.verdict_level == "provisional"
    assert "provisional" in levels and "signal" not in levels
