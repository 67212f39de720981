"""What every kind of outcome promises."""

import msgspec
import numpy as np
import pytest

from benchmarks.survival_coverage import Scenario, draw
from gnr_core.models.model import decide
from gnr_core.outcomes import AnyLink, HeldOut
from gnr_core.outcomes.intervals import INDEPENDENT

N = 150
EVERYONE = np.arange(N)


class Fitted:
    def __init__(self, kind):
        cohort = draw(Scenario(kind, genes=1.5), N, 30, np.random.default_rng(0))
        self.outcome, self.design = cohort.outcome, cohort.values[:, :5] - 8
        self.slopes, intercepts = self.outcome.regress(self.design, 1e-6)
        self.linear = self.design @ self.slopes + intercepts
        self.link = self.outcome.link(self.linear)
        self.predictions = self.link.apply(self.linear)
        self.answers = decide(kind, self.predictions)


@pytest.fixture(scope="module", params=["classes", "survival", "continuous"])
def fit(request):
    return Fitted(request.param)


def test_strata_are_numbered_from_0_even_in_a_few_samples(fit):
    for outcome in (fit.outcome, fit.outcome.take(EVERYONE[:12])):
        assert np.bincount(outcome.strata).all() and len(outcome.strata) == len(outcome.numbers)
        assert 0 < outcome.information <= len(outcome.numbers)


def test_the_order_of_the_samples_changes_nothing(fit):
    order = np.random.default_rng(1).permutation(N)
    value, influence = fit.outcome.score(fit.answers)
    again, moved = fit.outcome.take(order).score(fit.answers[order])
    assert again == pytest.approx(value) and moved == pytest.approx(influence[order])
    assert influence.sum() == pytest.approx(0, abs=1e-12)


def test_a_fit_finds_the_effects_and_leaves_none_in_the_residuals(fit):
    assert np.sign(fit.slopes[:, -1]).tolist() == [1, -1, 1, -1, 1]
    before, after = (fit.design.T @ fit.outcome.residuals(each) for each in (None, fit.linear))
    assert np.abs(after).max() < 1e-4 * np.abs(before).min()


def test_knowing_nothing_scores_chance_and_a_good_model_clearly_more(fit):
    good = fit.outcome.metric(fit.answers[None], EVERYONE, INDEPENDENT)
    assert good.chance < good.interval[0] < good.value < good.interval[1] <= 1
    same = np.full((1, N), fit.answers.mean()).astype(fit.answers.dtype)
    blind = fit.outcome.metric(same, EVERYONE, INDEPENDENT)
    assert blind.value == pytest.approx(blind.chance)
    assert blind.interval[0] < blind.chance < blind.interval[1]


def test_repeats_and_copies_of_a_patient_do_not_narrow_the_interval(fit):
    once = fit.outcome.metric(fit.answers[None], EVERYONE, INDEPENDENT)
    copies = np.tile(EVERYONE, 3)
    again = fit.outcome.take(copies).metric(np.tile(fit.answers, (4, 3)), copies, INDEPENDENT)
    assert again.interval == pytest.approx(once.interval)


def test_too_few_patients_are_a_shortfall(fit):
    assert fit.outcome.shortfall(EVERYONE, validated=True) is None
    assert fit.outcome.shortfall(EVERYONE % 2, validated=True)
    assert fit.outcome.take(EVERYONE[:1]).shortfall(EVERYONE[:1], validated=False)


def test_a_good_model_orders_most_pairs_rightly(fit):
    (pairs,) = fit.outcome.comparisons(fit.predictions)
    assert (pairs.order == -pairs.order.T).all()
    assert np.mean((pairs.scores[:, None] > pairs.scores)[pairs.order > 0]) > 0.75
    assert np.corrcoef(pairs.scores, pairs.target)[0, 1] > 0.4


def test_the_link_and_the_performance_can_be_saved(fit):
    performance = fit.outcome.performance(fit.predictions[None], fit.answers[None], EVERYONE)
    for value, kind in ((fit.link, AnyLink), (performance, HeldOut)):
        assert msgspec.json.decode(msgspec.json.encode(value), type=kind) == value
