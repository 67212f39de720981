"""The recommended fitness and classifier against plain twins, and what they promise."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import norm, zscore

from gnr_core.models.classifiers import Discriminant
from gnr_core.search.fitness.separation import Separation

seeds = st.integers(0, 2**32 - 1)


def problem(rng, n_classes, n_genes, n_samples=30):
    """Unequal classes, and one factor that all genes share."""
    y = np.arange(n_samples) % (n_classes + 1) % n_classes
    X = rng.normal(size=(n_samples, n_genes)) + rng.normal(size=(n_classes, n_genes))[y]
    return zscore(X + 2 * rng.normal(size=(n_samples, 1))), y


def plain_moments(X, y):
    values = zscore(np.tanh(X / 2))
    classes = [values[y == code] for code in np.unique(y)]
    scatter = sum((len(each) - 1) * np.cov(each.T) for each in classes)
    return values, classes, scatter / (len(y) - len(classes))


def plain_overlap(X, y, spreads, panel):
    _, classes, pooled = plain_moments(X, y)
    trust, variances = len(y) / (len(y) + 500), pooled.diagonal() + 0.05
    sizes, directions = np.linalg.eigh(pooled)
    factor = sizes[-1] * np.outer(directions[:, -1], directions[:, -1])
    covariance = trust * pooled + 0.3 * (1 - trust) * factor
    np.fill_diagonal(covariance, variances)
    inverse = np.linalg.inv(covariance[np.ix_(panel, panel)])

    def deviation(each):
        blend = (len(each) * each.var(axis=0) + 4 * pooled.diagonal()) / (len(each) + 3)
        return np.sqrt(blend + 0.05)

    overlaps = []
    for a, b in combinations(classes, 2):
        effect = (a.mean(axis=0) - b.mean(axis=0)) / ((deviation(a) + deviation(b)) / 2)
        bonus = np.log(spreads / np.exp(np.log(spreads).mean())) / 4
        size = np.maximum(np.abs(effect) + bonus * np.sqrt(1 / len(a) + 1 / len(b)), 0)
        gap = (np.sign(effect) * size * np.sqrt(variances))[panel]
        overlaps.append(norm.cdf(-np.sqrt(gap @ inverse @ gap) / 3))
    return np.mean(overlaps)


@given(seeds, st.integers(2, 4), st.integers(1, 6))
def test_separation_equals_its_formula(seed, n_classes, size):
    rng = np.random.default_rng(seed)
    (X, y), spreads = problem(rng, n_classes, 7), rng.lognormal(size=7)
    panels = np.array(list(combinations(range(7), size)))[:8]  # Neighbours share first genes.
    expected = [plain_overlap(X, y, spreads, panel) for panel in panels]
    assert Separation(X, y, spreads)(panels) == pytest.approx(expected, rel=1e-5)


def test_of_two_equal_genes_the_one_with_the_larger_fold_change_wins():
    X, y = problem(np.random.default_rng(0), 2, 1)
    twins, panels = np.hstack([X, X]), np.array([[0], [1]])
    assert np.ptp(Separation(twins, y)(panels)) == pytest.approx(0)
    assert Separation(twins, y, np.array([1.0, 3.0]))(panels).argmin() == 1


@pytest.mark.parametrize("n_genes", [2, 6, 45])  # The last has more genes than samples.
@given(seed=seeds, n_classes=st.integers(2, 4))
def test_the_discriminant_equals_its_formula_up_to_scale(seed, n_classes, n_genes):
    X, y = problem(np.random.default_rng(seed), n_classes, n_genes)
    values, classes, pooled = plain_moments(X, y)
    covariance = len(y) / (len(y) + 500) * pooled
    np.fill_diagonal(covariance, pooled.diagonal() + 0.05)
    offsets = values[:, None] - [each.mean(axis=0) for each in classes]
    expected = -np.einsum("sci,ij,scj->sc", offsets, np.linalg.inv(covariance), offsets)
    found = np.log(Discriminant.fit(X, y).probabilities(X))
    expected, found = (each - each.mean(axis=1, keepdims=True) for each in (expected, found))
    np.testing.assert_allclose(found / found.std(), expected / expected.std(), atol=1e-6)


def test_probabilities_are_those_of_equally_common_classes():
    rng = np.random.default_rng(0)
    y = (np.arange(4000) % 5 == 0).astype(np.int64)
    X = rng.normal(size=(4000, 3)) + y[:, None]
    truth = softmax(np.column_stack([np.zeros(4000), X.sum(axis=1) - 1.5]), axis=1)
    found = Discriminant.fit(zscore(X), y).probabilities(zscore(X))
    assert np.abs(found - truth).mean() < 0.03


def test_one_wild_value_cannot_outvote_the_other_genes():
    y = np.arange(200) % 2
    X = zscore(np.random.default_rng(0).normal(size=(200, 5)) + 2 * y[:, None])
    assert Discriminant.fit(X, y).probabilities(np.array([[1, 1, 1, 1, -1e6]])).argmax() == 1


def test_genes_without_noise_or_without_spread_do_no_harm():
    y = np.arange(8) % 2
    X = np.column_stack([2.0 * y - 1, np.zeros(8)])
    perfect, constant = Separation(X, y)(np.array([[0], [1]]))
    assert 0 < perfect < 0.01 and constant == 0.5
    sure = Discriminant.fit(X, y).probabilities(X)[np.arange(8), y]
    assert sure == pytest.approx(5 / 6, abs=0.02)  # The rule of succession, for four samples.
    assert Discriminant.fit(X[:, 1:], y).probabilities(X[:, 1:]) == pytest.approx(0.5)
