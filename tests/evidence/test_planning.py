from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from gnr_core import InputError, analyse
from gnr_core.evidence.cohort_size import plan_cohort
from gnr_core.evidence.held_out import Validation
from gnr_core.evidence.learning_curve import MOST_PATIENTS, _subsamples
from gnr_core.outcomes import Classes, Continuous, Survival
from gnr_core.outcomes.intervals import INDEPENDENT
from gnr_core.outcomes.training import Training
from gnr_core.reports.planning import planning_lines, planning_sections
from tests.reports.cases import OUTCOMES, outcome_result, result_of
from tests.synthetic import planted, quick


@pytest.mark.parametrize(("n", "wrong"), [(40, 0), (40, 12), (200, 20), (1000, 250)])
@pytest.mark.parametrize("margin", [0.05, 0.02])
def test_the_cohort_gives_the_margin_by_scipys_interval(n, wrong, margin):
    y = np.arange(n) % 2
    calls = np.where(np.arange(n) < wrong, 1 - y, y)
    needed = plan_cohort(Classes(y, ("a", "b")), np.arange(n), calls[None]).patients_for(margin)
    low, high = binomtest(round(needed * (1 - wrong / n)), needed).proportion_ci(method="wilson")
    assert 0.85 * margin < (high - low) / 2 < 1.03 * margin


@pytest.mark.parametrize("kind", ["survival", "continuous"])
def test_a_fresh_cohort_of_that_size_has_that_margin(kind):
    rng = np.random.default_rng(0)

    def draw(n):
        score, end = rng.normal(size=n), rng.exponential(2, n)
        time = rng.exponential(np.exp(-score))
        survival = Survival.of(np.minimum(time, end), time < end)
        outcome = survival if kind == "survival" else Continuous(score + rng.normal(size=n))
        return outcome, np.arange(n), score[None]

    outcome, patients, answers = draw(plan_cohort(*draw(300)).patients_for(0.04))
    low, high = outcome.metric(answers, patients, INDEPENDENT).interval
    assert (high - low) / 2 == pytest.approx(0.04, rel=0.2)


def test_patients_are_counted_and_not_their_samples():
    y, calls = np.arange(100) % 2, np.arange(100) % 2 * (np.arange(100) > 30)
    once = plan_cohort(Classes(y, ("a", "b")), np.arange(100), calls[None])
    twice = plan_cohort(
        Classes(y.repeat(2), ("a", "b")), np.arange(200) // 2, calls.repeat(2)[None]
    )
    assert twice.patients_for(0.05) == pytest.approx(once.patients_for(0.05), abs=10)
    with pytest.raises(InputError, match="For 5 points"):
        once.patients_for(5)


@pytest.mark.parametrize("n_patients", [60, 1500])
def test_subsamples_are_nested_whole_patients_of_the_training_fold(n_patients):
    training = Training.of(planted(2 * n_patients, 5))
    patients = np.argsort(np.argsort(training.y, kind="stable")) // 2
    validation = Validation(replace(training, patients=patients), quick())
    split = validation.splits[0]
    first, second, third = map(set, _subsamples(validation, split).values())
    assert first < second < third < set(split.learn)
    counts = np.bincount(patients[list(second)])
    assert set(counts) == {0, 2}
    assert np.count_nonzero(counts) == pytest.approx(
        min(0.8 * n_patients, MOST_PATIENTS) / 2, abs=2
    )


def test_a_hard_problem_is_still_rising_and_an_easy_one_has_levelled_off():
    settings = quick(size=10, size_curve=True, runs=1, repeats=2, refine=True)
    data = planted(160, 800, effect=0)
    data.values[data.y == "A", :10] += 0.8
    assert analyse(data, settings, jobs=1).learning_curve.trend == "rising"
    assert analyse(planted(100, effect=8), settings, jobs=1).learning_curve.trend == "level"


@pytest.mark.parametrize("kind", OUTCOMES)
def test_every_outcome_has_a_curve_that_ends_at_the_headline(kind):
    result = outcome_result(kind)
    points = result.learning_curve.points
    assert [each.n_patients for each in points] == [25, 50, 75, 100]
    assert points[-1].metric == result.held_out.metric
    assert result.learning_curve.gain == pytest.approx(
        points[3].metric.value - points[1].metric.value
    )
    needed = f"{result.validation_cohort.patients_for(0.05):,}"
    assert f"About {needed} new patients" in list(planning_sections(result))[1].finding
    assert f"{needed} for ±" in list(planning_lines(result))[-1]


def test_noise_is_never_said_to_have_levelled_off_and_gets_no_plan():
    result = result_of("no signal")
    assert result.learning_curve.trend == "unclear" and not list(planning_sections(result))
    assert result_of("not held out").validation_cohort is None


def test_an_inconclusive_verdict_points_to_the_curve_if_there_is_one():
    settings = quick(size_curve=True, runs=1)
    result = analyse(planted(24, effect=0.5), settings, jobs=1)
    assert result.verdict_level == "inconclusive" and "learning curve" in result.verdict
    assert next(planning_sections(result)).key == "learning_curve"
    tiny = analyse(planted(6, effect=0), settings, jobs=1)
    assert tiny.learning_curve is None and "learning curve" not in tiny.verdict
