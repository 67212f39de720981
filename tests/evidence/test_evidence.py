"""Metrics, baselines, the permutation test, stability and the size curve."""

from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from gnr_core import Result, analyse
from gnr_core.analysis import Analysis
from gnr_core.evidence.permutation import shuffle_classes
from gnr_core.evidence.stability import stability_index
from gnr_core.execution.compute import Compute, execute
from gnr_core.execution.progress import Progress
from gnr_core.outcomes import Classes
from gnr_core.search.size_rule import smoothed_curve
from tests.synthetic import planted, quick
from tests.test_analysis import untimed

EVERYTHING = {"baselines": True, "size_curve": True, "permutations": True}
TINY = {"runs": 1, "population": 10, "generations": 2, "folds": 3}
seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(2, 4))
def test_metrics_equal_scikit_learns(seed, n_classes):
    rng = np.random.default_rng(seed)
    y = np.append(np.arange(n_classes), rng.integers(n_classes, size=30))
    votes = rng.integers(1, 4, size=(len(y), n_classes)) + np.eye(n_classes)[y]  # Many ties.
    p = votes / votes.sum(axis=1, keepdims=True)
    found = measure(p[None], y, np.arange(len(y)), "ABCD"[:n_classes])
    assert np.array_equal(found.confusion, metrics.confusion_matrix(y, p.argmax(axis=1)))
    for code, each in enumerate(found.classes):
        own, called = y == code, p.argmax(axis=1) == code
        assert each.sensitivity == pytest.approx(metrics.recall_score(own, called))
        assert each.specificity == pytest.approx(metrics.recall_score(~own, ~called))
        assert each.auc == pytest.approx(metrics.roc_auc_score(own, p[:, code]))
        assert np.trapezoid(each.roc, dx=0.01) == pytest.approx(each.auc, abs=0.01)
    weights = 1 / np.bincount(y)[y]
    brier = metrics.brier_score_loss(
        y, p[:, 1] if n_classes == 2 else p, sample_weight=weights, scale_by_half=True
    )
    assert found.brier == pytest.approx(brier)


def measure(probabilities, y, patients, names):
    return Classes(y, tuple(names)).performance(probabilities, probabilities.argmax(2), patients)


def test_true_probabilities_are_calibrated_even_when_one_class_is_rare():
    rng = np.random.default_rng(0)
    y = (rng.random(40_000) < 0.2).astype(int)
    p = 1 / (1 + np.exp(-2 * rng.normal(2 * y - 1)))
    found = measure(np.column_stack([1 - p, p])[None], y, np.arange(len(y)), "AB")
    assert len(found.calibration) == 5
    assert all(abs(each.predicted - each.observed) < 0.02 for each in found.calibration)


def test_more_samples_of_the_same_patients_do_not_narrow_the_interval():
    y = np.arange(20) % 2
    p = np.eye(2)[np.where(np.arange(20) < 4, 1 - y, y)]
    once = measure(p[None], y, np.arange(20), "AB")
    thrice = measure(np.tile(p, (3, 1))[None], np.tile(y, 3), np.tile(np.arange(20), 3), "AB")
    assert thrice.interval == pytest.approx(once.interval)


def test_evidence_arrives_in_stages_and_is_the_same_on_any_workers():
    seen = []

    class Watching(Progress):
        def enter(self, stage):
            seen.append(self.interim)

    analysis = Analysis(planted(effect=2.5), quick(**TINY, **EVERYTHING))
    result = execute(analysis, Watching(), compute=Compute(2))
    panel, headline = [each for each in seen if each][:2]
    assert panel.panel == result.panel and panel.held_out is None and len(panel.pending) == 5
    assert headline.held_out == result.held_out and headline.permutations is None
    assert (result.pending, result.stopped, result.verdict_level) == ((), False, "signal")
    assert (result.permutation_p, len(result.permutations.shuffled)) == (0.01, 99)
    assert untimed(execute(analysis, compute=Compute(7))) == untimed(result)
    assert msgspec.json.decode(msgspec.json.encode(result), type=Result) == result


def test_shuffled_labels_get_no_credit_and_the_test_ends_early():
    data, results = planted(effect=3), []
    for seed in range(8):
        labels = tuple(np.random.default_rng(seed).permutation(data.labels).tolist())
        results.append(analyse(replace(data, labels=labels), quick(**TINY, permutations=True)))
    assert sum(result.verdict_level == "signal" for result in results) <= 1  # 5% may, by chance.
    assert np.median([result.permutation_p for result in results]) > 0.2
    for test in (result.permutations for result in results):
        matches = np.array(test.shuffled) >= test.real - 1e-12
        assert test.p == (10 / len(matches) if matches.sum() == 10 else (matches.sum() + 1) / 100)
        assert (matches.sum() == 10 and matches[-1]) or len(matches) == 99


@given(seeds)
def test_shuffles_move_whole_patients_or_stay_within_them(seed):
    rng = np.random.default_rng(seed)
    patients = np.repeat(np.arange(12), 2)
    y = np.append(np.repeat(np.arange(8) % 2, 2), [0, 1] * 4)
    strata = (patients >= 4).astype(int)
    shuffled = shuffle_classes(y, patients, strata, rng).reshape(12, 2)
    assert (shuffled[:8, 0] == shuffled[:8, 1]).all() and (shuffled[8:].sum(axis=1) == 1).all()
    assert shuffled[:4].sum() == shuffled[4:8].sum() == 4
    assert len({shuffle_classes(y, patients, strata, rng).tobytes() for _ in range(10)}) > 3


def test_baselines_equal_a_plain_pipeline_on_the_same_folds():
    data = planted(50, 80, effect=1)
    own = ("G0", "G7")
    result = analyse(data, quick("gnr", repeats=2, baselines=True, gene_list=own, n_filtered=20))
    found = {each.name: each for each in result.baselines}
    for name, count in (("top-f", 3), ("filtered", 20), ("gene-list", 0)):
        truth, calls = [], []
        for fold in result.held_out.folds:
            test = np.isin(np.arange(50), fold.samples)
            X = StandardScaler().fit(data.values[~test]).transform(data.values)
            X = X[
                :, np.argsort(-f_classif(X[~test], data.y[~test])[0])[:count] if count else [0, 7]
            ]
            calls += list(
                SVC(kernel="linear", tol=1e-6).fit(X[~test], data.y[~test]).predict(X[test])
            )
            truth += list(data.y[test])
        expected = metrics.balanced_accuracy_score(truth, calls)
        assert found[name].balanced_accuracy == pytest.approx(expected)
        assert found[name].lead == pytest.approx(expected - result.held_out.balanced_accuracy)
    assert found["chance"].balanced_accuracy == pytest.approx(0.5)
    assert abs(found["random"].balanced_accuracy - 0.5) < 0.12


def test_the_verdict_says_when_a_baseline_wins():
    data = planted(120, 40, effect=0)
    # Every gene helps a little, so more genes are better. The overall level tells nothing.
    data.values[data.y == "A"] += np.resize([1.1, -1.1], 40)
    result = analyse(data, quick(size=2, baselines=True))
    assert "All filtered genes (40) did clearly better" in result.verdict


def test_stability_is_one_for_equal_panels_and_near_zero_for_random_ones():
    rng = np.random.default_rng(0)
    assert stability_index([("a", "b")] * 5, 100) == 1
    assert stability_index([("a", "b"), ("a", "c")], 10) == pytest.approx(1 - 0.1 / (0.2 * 0.8))
    assert abs(stability_index([rng.choice(30, 5, replace=False) for _ in range(300)], 30)) < 0.01


def test_a_near_copy_is_offered_as_a_substitute_and_noise_is_not():
    data = planted(80, effect=0)
    data.values[data.y == "A", :2] += 3
    data.values[:, 1] = data.values[:, 0] + 0.05 * data.values[:, 9]
    result = analyse(data, quick(size=1))
    (gene,) = result.panel
    (substitute,) = result.stability.substitutes[gene]
    assert {gene, substitute.gene} == {"G0", "G1"} and substitute.correlation > 0.99
    assert sum(result.stability.frequencies.values()) == pytest.approx(1)


def test_the_size_curve_passes_through_the_headline_and_suggests_the_knee():
    result = analyse(planted(120, 60, 4, effect=7), quick(size=5, size_curve=True))
    curve = {point.size: point.balanced_accuracy for point in result.size_curve.points}
    assert list(curve) == [1, 2, 3, 5, 7, 10, 15, 20]
    assert curve[5] == pytest.approx(result.held_out.balanced_accuracy)
    assert curve[1] < 0.7 and result.size_curve.suggested == 3


def test_a_size_left_to_the_product_is_picked_inside_each_fold(monkeypatch):
    seen = []

    def watched(outcome, patients, answers):
        seen.append(len(patients))
        return smoothed_curve(outcome, patients, answers)

    monkeypatch.setattr("gnr_core.search.discovery.smoothed_curve", watched)
    result = analyse(planted(120, 30, 4, effect=7), quick(sizes=(1, 3, 10), **TINY), jobs=1)
    assert len(result.panel) == 3 and seen == [120, 80, 80, 80]


def test_the_size_can_be_picked_with_the_smallest_classes():
    result = analyse(planted(6, 30), quick(size="auto", **TINY))
    assert len(result.held_out.folds) == 3 and result.settings.validates_size


def test_a_substitute_is_found_among_thousands_of_unfiltered_genes():
    data = planted(40, 3000, effect=0)
    data.values[data.y == "A", 2500] += 8
    data.values[:, 2999] = data.values[:, 2500] + 0.05 * data.values[:, 9]
    result = analyse(data, quick("smallest", size=1))
    (gene,) = result.panel
    assert {gene, *(each.gene for each in result.stability.substitutes[gene])} == {"G2500", "G2999"}
