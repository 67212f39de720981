"""The array forms of NRO, DE and GNR's equations against one-vector-at-a-time twins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp, rankdata

from gnr_core import Settings
from gnr_core.search.optimizers import gnr_equations, nro
from gnr_core.search.optimizers.draws import partners
from gnr_core.search.optimizers.encoding import Landscape

N, D = 3000, 6
rng = np.random.default_rng(0)
U, Z = rng.random, rng.standard_normal


@pytest.fixture(autouse=True)
def same_draws():
    rng.bit_generator.state = np.random.default_rng(0).bit_generator.state


def others(i, count):
    return (i + 1 + rng.choice(N - 1, count, replace=False)) % N


def levy(scale=0.696575, beta=1.5, size=D):
    return scale * Z(size) / np.abs(Z(size)) ** (1 / beta)


def nro_fission(X, i, B, W, standing):
    (j,), (r,) = others(i, 1), others(i, 1)
    s1, s2, neutron = 0.3 * abs(X[i] - B), 0.3 * abs(X[r] - B), (X[i] + X[j]) / 2
    if U() > 0.7:
        return X[i] + s2 * Z(D)
    if U() <= 0.4:
        return B + s1 * Z(D) + Z() * B - round(U() + 1) * neutron
    return X[i] + s2 * Z(D) + Z() * B - round(U() + 2) * neutron


def nro_ionisation(X, i, B, W, standing):
    a, b = X[others(i, 2)]
    if U() > standing:
        moved = a + rng.choice([-1, 1], D) * U(D) * (b - X[i])
        return np.where(b == X[i], X[i] + 0.01 * levy() * (X[i] - B), moved)
    return np.where(W == B, X[i] + 0.01 * levy() * 2, X[i] + U(D).round() * U(D) * (W - B))


def nro_fusion(X, i, B, W, standing):
    a, b = X[others(i, 2)]
    wave = np.sin(2 * np.pi * 0.05 * 4 + np.pi)
    if U() > standing:
        return X[i] + U() * (a - B) + U() * (b - B) - np.exp(-np.linalg.norm(a - b)) * (a - b)
    if not (a - b).any():
        return X[i] + 0.01 * levy() * (X[i] - B)
    return X[i] - 0.5 * (wave * (16 if U() > 0.5 else 4) / 20 + 1) * (a - b)


def differential(X, i, B, W, standing):
    a, b, c = X[others(i, 3)]
    return np.where((U(D) <= 0.3) | (np.arange(D) == rng.integers(D)), a + 0.8 * (b - c), X[i])


def paper_fission(X, i, B, W, standing):
    j, r = others(i, 2)
    if U() <= 0.5:
        new = B + 0.3 * abs(X[i] - B) * Z(D) + Z() * B - round(U() + 1) * X[i] / X[j]
    else:
        new = X[i] + 0.3 * abs(X[r] - B) * Z(D) + Z() * B - round(U() + 2) * X[i] / X[j]
    return new.clip(0, 1)


def paper_ionisation(X, i, B, W, standing):
    a, b = X[others(i, 2)]
    flown = X[i] + 0.05 * levy(0.458638, 1.8, 1) * (X[i] - B)
    return np.where(np.isclose(b, X[i]), flown, a + rng.choice([-1, 1], D) * U(D) * (b - X[i]))


def paper_fusion(X, i, B, W, standing):
    a, b = X[others(i, 2)]
    if U() < 0.3:
        return np.where(U(D) < 0.8, B, X[rng.integers(N)])
    if np.allclose(a, b):
        return (X[i] + 0.05 * levy(0.458638, 1.8, 1) * (X[i] - B)).clip(0, 1)
    return (X[i] + U() * (a - B) + U() * (b - B)).clip(0, 1)


TWINS = {
    nro_fission: lambda X, f: nro.fission(X, f, 0.3, 0.7, 0.4, rng),
    nro_ionisation: lambda X, f: nro.ionisation(X, f, rng),
    nro_fusion: lambda X, f: nro.fusion(X, f, 4, 20, rng),
    differential: lambda X, f: nro.differential(X, 0.8, 0.3, rng),
    paper_fission: lambda X, f: gnr_equations.fission(X, X[f.argmin()], 0.3, rng),
    paper_ionisation: lambda X, f: gnr_equations.ionisation(X, X[f.argmin()], rng),
    paper_fusion: lambda X, f: gnr_equations.fusion(X, X[f.argmin()], 0.3, 0.8, rng),
}


@pytest.mark.parametrize("distinct", [3, N])
@pytest.mark.parametrize("plain", TWINS)
def test_an_operator_draws_from_the_specified_distribution(plain, distinct):
    X, fitness = U((N, D))[np.arange(N) % distinct], U(N)
    X[:, 0] = 0.5  # A gene on which all agree takes the Levy branches.
    B, W, standing = X[fitness.argmin()], X[fitness.argmax()], rankdata(-fitness) / N
    ours = TWINS[plain](X, fitness)
    expected = np.array([plain(X, i, B, W, standing[i]) for i in range(N)])
    views = [lambda v, d=d: (v - X)[:, d] for d in range(D)]
    views += [lambda v: abs(v - X).sum(axis=1) * standing, lambda v: abs(v - B).sum(axis=1)]
    for view in views:
        assert ks_2samp(view(ours).round(9), view(expected).round(9), method="asymp").pvalue > 1e-5


@given(st.lists(st.integers(0, 4), min_size=1, max_size=12))
def test_the_best_has_the_highest_standing_and_ties_share(fitness):
    fitness = np.array(fitness, float)
    assert nro.standing(fitness) == pytest.approx(rankdata(-fitness) / len(fitness))


def test_partners_are_distinct_others_and_all_occur():
    drawn = {(i, *row) for _ in range(200) for i, row in enumerate(partners(rng, 4, 3).T)}
    assert len(drawn) == 24 and all(len(set(each)) == 4 for each in drawn)


@pytest.mark.parametrize(("encoding", "share"), [("threshold", 0.25), ("flip", 0.61)])
def test_masks_start_with_the_published_share_of_genes(encoding, share):
    evaluator = type("Genes", (), {"n_genes": 500})
    settings = Settings.from_preset("rbnro-de", encoding=encoding)
    landscape = Landscape(evaluator, 0, settings, rng, low=-1)
    assert landscape.masks(landscape.uniform(200)).mean() == pytest.approx(share, abs=0.01)
