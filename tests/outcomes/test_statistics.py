"""Each statistic beside scikit-survival, scikit-learn or a jackknife."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.linear_model.coxph import BreslowEstimator
from sksurv.metrics import concordance_index_censored, cumulative_dynamic_auc
from sksurv.nonparametric import kaplan_meier_estimator
from sksurv.util import Surv

from benchmarks.survival_peers import cox_scores
from gnr_core import Settings
from gnr_core.outcomes import Classes, Continuous, Survival, censored
from gnr_core.outcomes.intervals import INDEPENDENT
from gnr_core.outcomes.survival import span, usual_horizon
from gnr_core.outcomes.training import Scale, Training
from gnr_core.search.adjustment import ridge
from gnr_core.search.candidates import preprocess
from gnr_core.search.filters.score import score_tests


@pytest.fixture(params=[(0, 8), (1, 0), (2, 1)], ids=["no ties", "many ties", "some ties"])
def sample(request):
    """Times, events, a design, and risks that are tied as often as the times."""
    seed, digits = request.param
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(120, 3))
    times, ends = rng.exponential(3 * np.exp(X @ [-0.8, 0.4, 0])), rng.uniform(0, 9, 120)
    return np.minimum(times, ends).round(digits), times < ends, X, X[:, 0].round(digits)


def log_likelihood(time, event, linear):
    return np.sum(linear[event] - np.log((time >= time[event, None]) @ np.exp(linear)))


def test_concordance_in_blocks_of_any_size(sample, monkeypatch):
    time, event, _, risk = sample
    value, influence = censored.concordance(time, event, risk)
    assert value == pytest.approx(concordance_index_censored(event, time, risk, 0)[0])
    monkeypatch.setattr(censored, "_BLOCK_PAIRS", 900)
    assert censored.concordance(time, event, risk)[1] == pytest.approx(influence)


@pytest.mark.parametrize("penalty", [0, 3])
def test_cox_coefficients(sample, penalty):
    time, event, X, _ = sample
    theirs = CoxPHSurvivalAnalysis(alpha=penalty).fit(X, Surv.from_arrays(event, time))
    assert censored.cox(time, event, X, penalty)[0] == pytest.approx(theirs.coef_, abs=1e-5)


def test_cox_errors_are_the_likelihoods_curvature(sample):
    time, event, X, _ = sample
    estimate, errors = censored.cox(time, event, X)

    def slope(at):
        return approx_fprime(at, lambda each: log_likelihood(time, event, X @ each), 1e-4)

    curvature = approx_fprime(estimate, slope, 1e-4)
    assert errors == pytest.approx(np.diag(np.linalg.inv(-curvature)) ** 0.5, rel=1e-3)


@pytest.mark.parametrize("seed", range(30))
def test_cox_finds_the_maximum_for_rare_and_wild_terms(seed):
    rng = np.random.default_rng(seed)
    X = np.column_stack([np.arange(200) < 1 + seed % 4, rng.standard_t(2, (200, 2)).clip(-4, 4)])
    time, event = rng.exponential(np.exp(-X @ [6, seed / 5, 0])), rng.random(200) < 0.8
    estimate = censored.cox(time, event, X, 0.5)[0]
    slope = X.T @ censored.martingale_residuals(time, event, X @ estimate)
    assert slope == pytest.approx(0.5 * estimate, abs=1e-5)


def test_the_baseline_and_the_chances_are_breslows(sample):
    time, event, _, risk = sample
    theirs = BreslowEstimator().fit(risk, event, time)
    ours = censored.cumulative_hazard(time, event, risk, theirs.unique_times_)
    assert ours == pytest.approx(theirs.cum_baseline_hazard_.y)
    chances = Survival.of(time, event, 2.0).link(risk[:, None]).apply(risk[:, None])[:, 2]
    assert chances == pytest.approx([curve(2.0) for curve in theirs.get_survival_function(risk)])


def test_martingale_residuals_are_the_likelihoods_slope(sample):
    time, event, _, risk = sample
    slope = approx_fprime(risk, lambda linear: log_likelihood(time, event, linear), 1e-6)
    assert censored.martingale_residuals(time, event, risk) == pytest.approx(slope, abs=1e-4)


def test_the_filter_is_a_partial_correlation_and_follows_the_cox_score(sample):
    time, event, X, _ = sample
    genes = np.random.default_rng(9).normal(size=(120, 60)) + X[:, :1] * np.linspace(0, 1, 60)
    rows, names = np.arange(120), [f"G{gene}" for gene in range(60)]
    training = Training(genes, rows, Survival.of(time, event), names, "", rows, Scale("log-scale"))
    tests, _ = score_tests(preprocess(training, Settings().for_outcome("survival"), lambda: None))
    assert len(tests) > 2
    for test in tests:
        own = test.learn
        residuals = censored.martingale_residuals(time[own], event[own], np.zeros(len(own)))
        assert test.shares == pytest.approx(np.corrcoef(residuals, genes[own].T)[0, 1:] ** 2)
    exact = cox_scores(genes, Surv.from_arrays(event, time))
    assert np.corrcoef(tests[0].shares, exact)[0, 1] > 0.98


def test_kaplan_meier(sample):
    time, event, *_ = sample
    times, survival = kaplan_meier_estimator(event, time)
    curve = censored.kaplan_meier(time, event)
    assert curve.at(times) == pytest.approx(survival) and curve.at(-1) == 1


@pytest.mark.parametrize("horizon", [1.0, 2.0, 4.5])
def test_the_time_dependent_auc(sample, horizon):
    time, event, _, risk = sample
    event = event & (time < time.max())  # scikit-survival cannot weigh an event at the very end.
    y = Surv.from_arrays(event, time)
    expected = cumulative_dynamic_auc(y, y, risk, horizon, tied_tol=0)[0][0]
    assert censored.area_at(time, event, risk, horizon) == pytest.approx(expected)


def test_the_groups_and_their_hazard_ratio(sample):
    time, event, X, _ = sample
    outcome, risk = Survival.of(time, event, 2.0), X[:, 0]
    predictions = outcome.link(risk[:, None]).apply(risk[:, None])
    found = outcome.performance(predictions[None], risk[None], np.arange(120))
    groups, y = predictions[:, 1], Surv.from_arrays(event, time)
    outer = CoxPHSurvivalAnalysis().fit(groups[groups != 1, None] / 2, y[groups != 1])
    assert found.hazard_ratio == pytest.approx(np.exp(outer.coef_[0]), rel=1e-4)
    for code, group in enumerate(found.groups):
        times, survival = kaplan_meier_estimator(event[groups == code], time[groups == code])
        assert group.event_free == pytest.approx(survival[times <= 2][-1])
        assert group.at_risk == tuple(np.sum(time[groups == code] >= each) for each in times)


def test_a_curve_that_ends_at_0_with_its_last_patient_is_not_certain():
    time = np.arange(1.0, 41)
    outcome = Survival.of(time, np.isin(time, (1, 40)), 45.0)
    (group,) = outcome.performance(np.zeros((1, 40, 3)), np.zeros((1, 40)), np.arange(40)).groups
    assert group.event_free == 0 and group.event_free_interval[1] > 0.5


def test_each_samples_influence_is_what_a_jackknife_finds(sample):
    time, event, X, risk = sample
    cases = [
        (Survival.of(time, event), risk),
        (Continuous(X @ [1, 1, 0]), risk),
        (Classes(1 * (X @ [1, 1, 0] > 0.5), ("a", "b")), 1 * (risk > 0)),
    ]
    for outcome, answers in cases:
        value, influence = outcome.score(answers)
        rests = (np.delete(np.arange(120), sample) for sample in range(120))
        drops = np.array([value - outcome.take(rest).score(answers[rest])[0] for rest in rests])
        assert np.linalg.norm(influence - drops) < 0.15 * np.linalg.norm(drops)


def test_an_interval_for_fixed_answers_is_as_wide_as_a_bootstraps(sample):
    time, event, X, risk = sample
    draws = np.random.default_rng(0).integers(120, size=(400, 120))
    for outcome in (Survival.of(time, event), Continuous(X @ [1, 1, 0])):
        spread = np.std([outcome.take(each).score(risk[each])[0] for each in draws])
        low, high = outcome.metric(risk[None], np.arange(120), INDEPENDENT).interval
        assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.2)


def test_the_linear_fit_and_r_squared(sample):
    time, _, X, _ = sample
    outcome, theirs = Continuous(time), Ridge(alpha=2).fit(X + 1, time)
    slopes, intercepts = outcome.regress(X + 1, 2)
    assert ((X + 1) @ slopes + intercepts)[:, 0] == pytest.approx(theirs.predict(X + 1))
    assert outcome.score(theirs.predict(X))[0] == pytest.approx(r2_score(time, theirs.predict(X)))


@pytest.mark.parametrize("n_genes", [3, 40])
def test_ridge_from_either_side(n_genes):
    X, targets = np.split(np.random.default_rng(0).normal(size=(20, n_genes + 2)), [n_genes], 1)
    expected = Ridge(alpha=3, fit_intercept=False).fit(X, targets).coef_.T
    assert ridge(X, targets, 3) == pytest.approx(expected)


@pytest.mark.parametrize(("cuts", "inverse_penalty"), [([1], 2), ([0.5, 2, 4], 1)])
def test_the_multinomial_fit_weighs_classes_equally(sample, cuts, inverse_penalty):
    time, _, X, _ = sample
    y = np.searchsorted(cuts, time)
    outcome = Classes(y, tuple("abcd"[: len(cuts) + 1]))
    weights = outcome.information / np.bincount(y)[y] / len(outcome.names)
    theirs = LogisticRegression(C=inverse_penalty, tol=1e-9).fit(X, y, sample_weight=weights)
    slopes, intercepts = outcome.regress(X, 0.5)
    linear = X @ slopes + intercepts
    assert outcome.link(linear).apply(linear) == pytest.approx(theirs.predict_proba(X), abs=1e-4)


@pytest.mark.parametrize(
    ("time", "unit", "words"),
    [
        (np.linspace(1, 6000, 30), "days", "5 years"),
        (np.linspace(1, 40, 30), "months", "2 years"),
        (np.linspace(1, 90, 30), "days", "50 days"),
        (np.linspace(1, 400, 30), "", "200 time units"),
        (
            np.linspace(1, 200, 30).clip(max=60),
            "months",
            "3 years",
        ),  # Nobody was followed beyond 5.
        (np.linspace(1, 90, 30).clip(max=30), "days", "20 days"),
    ],
)
def test_the_usual_horizon_is_round_and_has_patients_beyond_it(time, unit, words):
    assert span(usual_horizon(time, time < time.max(), unit), unit) == words
