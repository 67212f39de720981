"""Forward selection and the permutation test that rests on it, against plain twins."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm, zscore
from sklearn.feature_selection import f_classif
from sklearn.metrics import recall_score

from gnr_core import Settings, analyse
from gnr_core.analysis import Analysis
from gnr_core.evidence import permutation
from gnr_core.evidence.forward_accuracy import ForwardAccuracy
from gnr_core.evidence.held_out import Validation
from gnr_core.execution.compute import Compute, execute
from gnr_core.execution.progress import Progress
from gnr_core.models.classifiers import Discriminant
from gnr_core.outcomes.training import Training
from gnr_core.search.fitness.separation import Separation
from gnr_core.search.forward import forward_order
from gnr_core.storage.journal import Journal
from gnr_core.tasks import Inline, Stopped, Watcher
from tests.search.test_recommended import problem
from tests.synthetic import planted, quick

seeds = st.integers(0, 2**32 - 1)


def greedy(fitness, genes, size, panel):
    while len(panel) < size:
        panel = min(([*panel, gene] for gene in genes if gene not in panel), key=fitness)
    return panel


@given(seeds, st.integers(2, 4), st.integers(0, 2))
def test_each_gene_that_joins_is_the_best_by_the_fitness(seed, n_classes, n_required):
    fitness = Separation(*problem(np.random.default_rng(seed), n_classes, 12))
    found = forward_order(fitness, 6, n_required)
    required = list(range(12 - n_required, 12))
    assert list(found) == greedy(lambda p: fitness(np.array([p]))[0], range(12), 6, required)


def plain_panel(softened, y, spreads, n_filtered, required):
    f = f_classif(softened, y)[0]
    genes = [g for g in np.argsort(-f) if g not in required][:n_filtered] + required
    classes = [zscore(softened)[y == code] for code in np.unique(y)]
    residuals = np.vstack([each - each.mean(axis=0) for each in classes])
    pooled = residuals.T @ residuals / (len(y) - len(classes))
    covariance = len(y) / (len(y) + 500) * pooled
    np.fill_diagonal(covariance, pooled.diagonal() + 0.05)
    bonus, gaps = (np.log(spreads) - np.log(spreads[genes]).mean()) / 4, []
    for a, b in combinations(classes, 2):
        blends = [(len(c) * c.var(axis=0) + 4 * pooled.diagonal()) / (len(c) + 3) for c in (a, b)]
        effect = (a.mean(axis=0) - b.mean(axis=0)) / np.sqrt(np.add(blends, 0.05)).mean(axis=0)
        size = np.maximum(np.abs(effect) + bonus * np.sqrt(1 / len(a) + 1 / len(b)), 0)
        gaps.append(np.sign(effect) * size * np.sqrt(covariance.diagonal()))

    def overlap(panel):
        own, inverse = np.array(gaps)[:, panel], np.linalg.inv(covariance[np.ix_(panel, panel)])
        return norm.cdf(-np.sqrt(np.diag(own @ inverse @ own.T)) / 3).mean()

    return greedy(overlap, genes, 3, required)


@settings(max_examples=12)
@given(seeds, st.integers(2, 3), st.sampled_from([[], [7]]))
def test_the_statistic_equals_a_plain_cross_validation(seed, n_classes, required):
    rng, data = np.random.default_rng(seed), planted(36, 25, n_classes, effect=1, seed=seed)
    data.values[:] = (data.values + rng.normal(size=(36, 1))) * rng.uniform(0.5, 2, 25)
    chosen = quick(n_filtered=8, transform="none", folds=3, require=[f"G{g}" for g in required])
    training, scores = Training.of(data), zscore(data.values)
    splits = Validation(training, chosen).splits
    lopsided = np.where(np.isin(np.arange(36), splits[0].test[:4]), 0, np.arange(36) % 2 + 1)
    labellings, expected = [training.y, rng.permutation(training.y), lopsided], []
    for y in labellings:  # In the last, one fold holds a whole class.
        calls = np.empty(36)
        for _, _, learn, test in splits:
            softened, spreads = np.tanh(scores[learn] / 2), data.values.std(axis=0)
            panel = scores[:, plain_panel(softened, y[learn], spreads, 8, required)]
            classes, codes = np.unique(y[learn], return_inverse=True)
            classifier = Discriminant.fit(panel[learn], codes)
            calls[test] = classes[classifier.probabilities(panel[test]).argmax(axis=1)]
        expected.append(recall_score(y, calls, average="macro"))
    accuracy = ForwardAccuracy.of(training, chosen, splits, Watcher())
    assert accuracy(labellings, Watcher()) == pytest.approx(expected)


def test_a_shuffle_scores_what_it_would_have_scored_as_the_real_classes():
    """That symmetry is what makes the test exact."""
    training = Training.of(planted(24, 80, effect=1))
    validation = Validation(replace(training, patients=np.arange(24)), Settings())
    test = permutation.run_permutations(validation, Inline())
    for index, score in enumerate(test.shuffled[:6], start=1):
        swapped = permutation._once(validation, index)
        statistic, _ = permutation._statistic(Validation(swapped.training, Settings()), Watcher())
        assert statistic(range(1), Watcher()).scores == (score,)
    assert len(set(test.shuffled[:6])) > 2


def test_a_stopped_test_resumes_to_the_same_answer(tmp_path):
    analysis = Analysis(planted(effect=3), quick(permutations=True, size_curve=True))

    class Stopping(Progress):
        def advance(self, *arguments, **options):
            super().advance(*arguments, **options)
            if self.counts()[1] > analysis.n_searches - 60:
                self.stop()

    def run(progress, journal):
        return execute(analysis, progress, Compute(1), journal and Journal(tmp_path / journal))

    assert run(Stopping(), "journal").permutations is None
    resumed, whole = run(Progress(), "journal"), run(Progress(), None)
    assert resumed.permutations == whole.permutations and whole.permutation_p == 0.01


def test_the_p_value_is_besag_and_cliffords():
    assert permutation.sequential_p(0.6, [0.6, 0.5] * 20) == (10 / 19, 19)
    assert permutation.sequential_p(0.6, [0.7] * 9 + [0.5] * 89) is None
    assert permutation.sequential_p(0.6, [0.7] * 4 + [0.5] * 95) == (0.05, 99)
    null = np.random.default_rng(0).random((4000, 100))
    p = np.array([permutation.sequential_p(row[0], row[1:])[0] for row in null])
    assert [np.mean(p <= level) for level in (0.05, 0.5)] == pytest.approx([0.05, 0.5], rel=0.15)


def test_genes_that_are_constant_in_a_fold_or_have_gaps_do_no_harm():
    data = planted(30, 40, effect=4)
    data.values[:, 2:32] = np.eye(30)
    data.values[:, 32:35], data.values[::3, 35:] = 7, np.nan
    test = analyse(data, quick(transform="none", permutations=True)).permutations
    assert test.forward and test.real > 0.9 and test.p == 0.01


def test_other_methods_repeat_their_own_search():
    tiny = {"runs": 1, "population": 10, "generations": 2, "folds": 2, "refine": False}
    result = analyse(planted(effect=4), quick(**tiny, permutations=True, size_curve=True))
    assert not result.permutations.forward and not result.size_curve.forward
    assert result.permutation_p == 0.01


@pytest.mark.parametrize("checks", [0, 4, 40])
def test_a_stop_is_heard_within_a_batch_of_shuffles(checks):
    class Stopping(Watcher):
        left = checks

        def check(self):
            self.left -= 1
            if self.left < 0:
                raise Stopped

    watcher = Stopping()
    with pytest.raises(Stopped):
        statistic, _ = permutation._statistic(Validation(Training.of(planted()), quick()), watcher)
        statistic(range(20), watcher)
