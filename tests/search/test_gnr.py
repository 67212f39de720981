"""GNR's compiled operators against its equations, written out plainly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from gnr_core import Settings
from gnr_core.search.optimizers import search
from gnr_core.search.optimizers.draws import levy_scale
from gnr_core.search.optimizers.encoding import top_k
from gnr_core.search.optimizers.gnr import fission, fusion

N, D = 4000, 10


def levy(rng):
    return 0.05 * 0.458638 * rng.normal() / abs(rng.normal()) ** (1 / 1.8)


def plain_fission(X, best, g, rng):
    out, mean = np.empty_like(X), X.mean(axis=0)
    for i, x in enumerate(X):
        noise = np.log(g) / g * np.abs(x - mean) * rng.normal(size=D)
        neutron = x / (X[rng.integers(N)] + 1e-8)
        if rng.random() <= 0.5:
            new = best + noise + rng.random() * (best - round(rng.random() + 1) * neutron)
        else:
            new = x + noise + rng.random() * (best - round(rng.random() + 2) * neutron)
        flipped = rng.choice(D, int(0.2 * D), replace=False)
        new[flipped] = 1 - new[flipped]
        out[i] = np.clip(new + levy(rng), 0, 1)
    return out


def plain_fusion(F, best, rng):
    out = np.empty_like(F)
    for i, f in enumerate(F):
        a, b = F[rng.choice(N, 2, replace=False)]
        ion = a + rng.choice([-1, 1]) * rng.random() * (b - f)
        if np.allclose(a, b):
            ion += levy(rng) * (f - a)
        if rng.random() < 0.3:
            new = np.where(rng.random(D) < 0.8, best, F[rng.integers(N)])
        elif rng.random() <= 0.5:
            new = ion + rng.random() * (a - best) + rng.random() * (b - best)
        else:
            new = ion + levy(rng) * (ion - best)
        out[i] = np.clip(rng.random(D) if rng.random() < 0.1 else new, 0, 1)
    return out


def assert_same_distribution(ours, plain, parents, best):
    views = [lambda v, d=d: v[:, d] for d in range(D)]
    views += [lambda v: v.std(axis=1), lambda v: (v == best).sum(axis=1)]
    views += [lambda v: np.abs(v - parents).sum(axis=1), lambda v: (v == 1).sum(axis=1)]
    assert min(ks_2samp(view(ours), view(plain), method="asymp").pvalue for view in views) > 1e-4


@pytest.mark.parametrize("g", [1, 3])
def test_fission_draws_from_the_specified_distribution(g):
    rng = np.random.default_rng(0)
    X, best, ours = rng.random((N, D)), rng.random(D), np.empty((N, D))
    fission(X, best, X.mean(axis=0), np.log(g) / g, 2, rng, ours)
    assert_same_distribution(ours, plain_fission(X, best, g, rng), X, best)


@pytest.mark.parametrize("distinct", [2, N])
def test_fusion_draws_from_the_specified_distribution(distinct):
    rng = np.random.default_rng(0)
    F, best, ours = rng.random((N, D))[np.arange(N) % distinct], rng.random(D), np.empty((N, D))
    fusion(F, best, 0.3, 0.8, 0.1, rng, ours)
    assert_same_distribution(ours, plain_fusion(F, best, rng), F, best)


def test_levy_scales_are_the_published_ones():
    assert (levy_scale(1.5), levy_scale(1.8)) == pytest.approx((0.696575, 0.458638), abs=1e-6)


@given(st.integers(0, 2**32 - 1), st.integers(1, 12))
def test_top_k_breaks_ties_by_priority(seed, size):
    rng = np.random.default_rng(seed)
    vectors, priority = rng.integers(4, size=(5, 12)) / 3, rng.permutation(12)
    expected = priority[np.argsort(-vectors[:, priority], axis=1, kind="stable")[:, :size]]
    assert np.array_equal(top_k(vectors, size, priority), expected)


class Scripted:
    n_genes = 20

    def __init__(self, fitness):
        self.fitness = iter(fitness)

    def best_of(self, panels):
        return 0, next(self.fitness)


@pytest.mark.parametrize(
    ("fitness", "generations"),
    [
        ([0.5] * 40, 6),
        ([0.5, 0.6, 0.5, 0.4] + [0.4] * 40, 9),
        (np.linspace(0.9, 0.1, 40), 30),
        ([0.5, 0.0, 0.0], 2),
    ],
)
def test_a_run_ends_on_patience_the_limit_or_a_perfect_score(fitness, generations):
    steps = search(Scripted(fitness), 3, Settings.from_preset("gnr"), np.random.default_rng(0))
    assert len(list(steps)) == generations
