"""A cut-off for a target: what is promised is what the calls do."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest

from benchmarks.coverage import SCENARIOS
from benchmarks.cutoffs import trial
from gnr_core import InputError, PanelClassifier, analyse, load_model, predict, save_model
from gnr_core.analysis import Analysis
from gnr_core.config.catalogue import PRESETS
from gnr_core.config.settings import Settings
from gnr_core.outcomes.cutoff import GREY, Cutoff, place_cutoff
from gnr_core.search import cutoffs
from gnr_core.tasks import Inline
from tests.reports.cases import clinical_data, outcome_result
from tests.synthetic import planted, quick

BOTH = {"sensitivity": 0.95, "specificity": 0.95}


def run(data=None, **changes):
    return analyse(data or planted(60, 30, effect=0.9), quick(**changes), jobs=1)


@pytest.fixture(scope="module")
def grey():
    return run(**BOTH)


def test_fresh_patients_get_the_target_and_the_reported_sensitivity():
    trials = [
        trial(SCENARIOS["A few moderate genes"], 80, 100, seed, folds=3) for seed in range(12)
    ]
    fresh, reported, specificity, _, naive = np.mean(trials, axis=0)
    assert fresh >= 0.935 > naive and abs(fresh - reported) < 0.03 and specificity > 0.3


@pytest.mark.parametrize("count", [8, 19, 30, 200])
def test_the_expected_share_of_new_scores_reaches_the_cutoff(count):
    rng = np.random.default_rng(0)
    draws, fresh = rng.normal(size=(1500, count)), np.sort(rng.normal(size=100_000))
    lows = [place_cutoff(each, each, 1, {"sensitivity": 0.95}).low for each in draws]
    assert 1 - np.searchsorted(fresh, lows).mean() / len(fresh) == pytest.approx(0.95, abs=0.015)


def test_ties_go_to_the_promised_class_and_easy_targets_leave_no_grey_zone():
    even, scores = np.full((1, 2), 0.5), np.linspace(1, 2, 40)
    for rate, call in (("sensitivity", 0), ("specificity", 1)):
        assert Cutoff(positive=0, low=0, high=0, targets={rate: 0.9}).calls(even) == call
    assert place_cutoff(scores, -scores, 1, BOTH) == Cutoff(positive=1, low=0, high=0, targets=BOTH)
    assert place_cutoff(scores - 1.4, 1.4 - scores, 1, BOTH).calls(even) == GREY


def test_no_inner_model_sees_the_patients_that_it_scores(monkeypatch):
    analysis, learnt, discover = Analysis(planted(), quick(**BOTH)), [], cutoffs.discover
    training = replace(analysis.training, patients=np.arange(40) // 2)

    def spy(some, *rest):
        learnt.append(some.patients)
        return discover(some, *rest)

    monkeypatch.setattr(cutoffs, "discover", spy)
    cutoffs.discover_test(training, analysis.settings, [0])
    assert np.bincount(np.concatenate(learnt[1:])).tolist() == [8] * 20
    assert all(set(np.bincount(each)) <= {0, 2} for each in learnt)


def test_a_stop_before_the_cutoff_is_told_of():
    class Stopping(Inline):
        def run(self, tasks, kind):
            return super().run(tasks[:1], kind)

    analysis = Analysis(planted(), quick(**BOTH))
    found = cutoffs.discover_test(analysis.training, analysis.settings, [0], Stopping())
    assert found.model.cutoff is None and "before the cut-off" in found.candidates.notes[-1]


def test_a_target_changes_the_calls_and_not_the_judgement_of_the_panel():
    checks = {"baselines": True, "size_curve": True, "permutations": True}
    data = planted(80, 30, effect=1.3)
    plain, lopsided = run(data, **checks), run(data, sensitivity=0.999, **checks)
    for name in ("panel", "verdict_level", "baselines", "size_curve", "permutations"):
        assert getattr(lopsided, name) == getattr(plain, name)
    assert plain.verdict_level == "signal" and lopsided.held_out.metric == plain.held_out.metric
    assert lopsided.held_out.balanced_accuracy < plain.held_out.balanced_accuracy - 0.05
    assert "Set for 99.9% sensitivity" in lopsided.verdict


def test_the_held_out_rates_are_those_of_each_folds_own_cutoff(grey):
    held_out, y = grey.held_out, np.unique(grey.cohort.labels, return_inverse=True)[1]
    counts = np.zeros((2, 3))
    for fold in held_out.folds:
        cutoff = fold.cutoff
        for sample, row in zip(fold.samples, fold.probabilities, strict=True):
            odds = np.log(row[cutoff.positive] / row[1 - cutoff.positive])
            side = cutoff.positive if odds > cutoff.high else 1 - cutoff.positive
            counts[y[sample], 2 if cutoff.low <= odds <= cutoff.high else side] += 1
    assert len({fold.cutoff.low for fold in held_out.folds}) == len(held_out.folds)
    assert np.allclose(held_out.confusion, counts / held_out.n_repeats) and counts[:, 2].all()
    assert held_out.classes[0].sensitivity == pytest.approx(1 - counts[0, 1] / counts[0].sum())
    assert held_out.classes[0].specificity == pytest.approx(1 - counts[1, 0] / counts[1].sum())


def test_the_saved_model_calls_by_its_cutoff_at_any_prevalence(grey, tmp_path):
    save_model(grey.model, tmp_path / "model.json")
    model, fresh = load_model(tmp_path / "model.json"), planted(400, 30, effect=0.9, seed=1)
    called = predict(model, fresh, prevalence={model.classes[0]: 0.01})
    assert list(called.calls) == [model.call_names[code] for code in model.calls(fresh.values)]
    undecided = sum(each.n_indeterminate for each in called.validation.classes)
    assert called.counts["indeterminate"] == undecided > 20
    assert called.validation.balanced_accuracy == pytest.approx(
        (called.validation.n_right + undecided / 2) / 400
    )
    wrong = msgspec.structs.replace(model.cutoff, positive=2)
    save_model(msgspec.structs.replace(model, cutoff=wrong), tmp_path / "model.json")
    with pytest.raises(InputError, match="cut-off does not fit"):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    "changes", [{"classifier": name} for name in ("knn", "svm", "logistic")] + [{"sizes": (2, 3)}]
)
def test_every_classifier_follows_the_positive_class_and_the_rate(changes):
    *cohorts, fresh = (planted(n, 30, effect=0.7, seed=n) for n in (76, 78, 80, 82, 2000))
    y = np.unique(fresh.labels, return_inverse=True)[1]
    for rate, promised in (("sensitivity", 1), ("specificity", 0)):
        asked = {rate: 0.95, "positive": "B", "validate": False}
        models = [run(data, **asked | changes).model for data in cohorts]
        calls = np.array([model.calls(fresh.values[y == promised]) for model in models])
        assert 0.9 < np.mean(calls == promised) < 1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_locks_a_cutoff(preset):
    small = {"runs": 1, "population": 10, "generations": 2, "moves": 20, "validate": False}
    result = analyse(planted(30, 20), Settings.from_preset(preset, **small, **BOTH), jobs=1)
    assert result.model.cutoff.targets == BOTH


def test_covariates_add_as_much_with_a_target():
    plain, aimed = (outcome_result("classes", ("stage",), **more) for more in ({}, BOTH))
    assert aimed.added_value == plain.added_value and aimed.model.cutoff.targets == BOTH


def test_too_few_cases_are_told_of(grey):
    assert grey.verdict.count("too few to support") == 2 and "it takes 59" in grey.verdict
    assert "too few to support" not in run(sensitivity=0.9, validate=False).verdict


def test_what_cannot_have_a_cutoff_is_refused():
    named = replace(planted(), labels=("Indeterminate", "benign") * 20)
    for data, changes, words in (
        (planted(n_classes=3), {}, "needs two classes, but .* has 3"),
        (clinical_data("survival"), {"event": "os_event"}, "needs two classes, but the outcome is"),
        (named, {}, "Rename the class"),
        (planted(6), {}, "held out, each class needs at least 3"),
        (planted(), {"sensitivity": 95}, "from 0.5 to 0.999"),
    ):
        with pytest.raises(InputError, match=words):
            Analysis(data, quick(**BOTH | changes))


def test_the_estimator_takes_targets_as_options():
    data = planted(100, 30, effect=1.3)
    X, y = data.values, np.unique(data.labels, return_inverse=True)[1]
    with pytest.warns(UserWarning, match="too few to support"):
        fitted = PanelClassifier(3, random_state=0, options=BOTH).fit(X, y)
    calls = fitted.predict(X)
    assert set(calls) == {0, 1, "indeterminate"} and fitted.model_.cutoff.positive == 1
    assert fitted.score(X, y) == np.mean(calls == y)
