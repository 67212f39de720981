import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from gnr_core.models.classifiers import Neighbours
from gnr_core.search.fitness.knn import LeaveOneOutKnn
from gnr_core.search.fitness.scorer import SizeWeighted

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(2, 4), st.integers(1, 30))
def test_calls_equal_scikit_learns(seed, n_classes, n_genes):
    rng = np.random.default_rng(seed)
    X, fresh = rng.normal(size=(2, 37, n_genes))
    y = rng.permutation(np.arange(37) % n_classes)
    twin = KNeighborsClassifier(5).fit(X, y)
    assert np.array_equal(LeaveOneOutKnn(X, y).predictions(np.arange(n_genes)), twin.predict(None))
    assert np.array_equal(Neighbours.fit(X, y).probabilities(fresh).argmax(1), twin.predict(fresh))


@given(seeds, st.integers(4, 20))
def test_equal_distances_go_to_the_earlier_sample_and_few_samples_all_vote(seed, n_samples):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(3, size=(n_samples, 2)).astype(float), np.arange(n_samples) % 2
    expected = [
        np.bincount([y[j] for j in np.argsort(row, kind="stable") if j != i][:5]).argmax()
        for i, row in enumerate(cdist(X, X))
    ]
    knn = LeaveOneOutKnn(X, y)
    knn(np.array([[0], [1]]))  # What other panels leave behind must not matter.
    assert knn.predictions(np.arange(2)).tolist() == expected


@given(seeds, st.integers(0, 20), st.integers(1, 10))
def test_the_weighted_fitness_is_exact_below_any_cutoff(seed, errors, size):
    rng = np.random.default_rng(seed)
    knn = LeaveOneOutKnn(rng.normal(size=(20, 10)), np.arange(20) % 2)
    panels, cutoff = rng.integers(10, size=(20, 3)), 0.99 * errors / 20 + 0.01 * size / 10
    exact, found = 0.99 * knn(panels) + 0.01 * 3 / 10, SizeWeighted(knn, 0.01)(panels, cutoff)
    assert np.array_equal(found < cutoff, exact < cutoff)
    assert np.array_equal(found[exact < cutoff], exact[exact < cutoff])


@given(seeds, st.integers(1, 9))
def test_dropped_panels_leave_later_calls_right(seed, size):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(43, 12)), np.arange(43) % 3
    knn, panels = LeaveOneOutKnn(X, y), rng.random((30, 12)).argsort(axis=1)[:, :size]
    knn(panels, 0.6, racing=True)
    expected = KNeighborsClassifier(5).fit(X[:, panels[0]], y).predict(None)
    assert np.array_equal(knn.predictions(panels[0]), expected)
