"""Every filter against its definition, written out plainly."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import rankdata, zscore
from sklearn.feature_selection import f_classif
from sklearn.impute import SimpleImputer
from sklearn.metrics import mutual_info_score

from gnr_core import arrays
from gnr_core.config.catalogue import CHOICES
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed
from gnr_core.search.filters import FILTERS, best_genes
from gnr_core.search.filters.usable import UsableGenes
from tests.synthetic import planted

samples = st.builds(
    planted,
    st.integers(9, 50),
    st.just(37),
    st.integers(2, 4),
    effect=st.just(1),
    seed=st.integers(0, 999),
)


@pytest.fixture(autouse=True, scope="module")
def several_blocks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrays, "_BLOCK_VALUES", 1)
        yield


def usable(data):
    return UsableGenes(Preprocessed(Training.of(data), "none"), np.ones(data.n_genes, bool))


def f_score(X, y):
    groups = [X[y == code] for code in set(y)]
    between = sum((group.mean(axis=0) - X.mean(axis=0)) ** 2 for group in groups)
    return between / sum(group.var(axis=0, ddof=1) for group in groups)


def information_gain(X, y):
    bins = (rankdata(X, "min", axis=0) - 1) * min(10, math.isqrt(len(y))) // len(y)
    return [mutual_info_score(y, gene.astype(int)) / np.log(2) for gene in bins.T]


def relief(X, y):
    merit = 0
    for j, row in enumerate(cdist(X, X)):
        order = [i for i in np.argsort(row, kind="stable") if i != j]
        hit, miss = (next(i for i in order if (y[i] == y[j]) == same) for same in (True, False))
        merit += (X[j] - X[miss]) ** 2 - (X[j] - X[hit]) ** 2
    return merit


def relieff(X, y):
    X, prior, merit = X / np.ptp(X, axis=0), np.bincount(y) / len(y), 0
    for j, row in enumerate(cdist(X, X, "cityblock")):
        for code in set(y):
            near = [i for i in np.argsort(row, kind="stable") if i != j and y[i] == code][:10]
            weight = -1 if code == y[j] else prior[code] / (1 - prior[y[j]])
            merit += weight * np.abs(X[near] - X[j]).mean(axis=0) / len(y)
    return merit


@pytest.mark.parametrize("plain", [f_score, information_gain, relief, relieff])
@given(data=samples)
def test_merits_equal_their_definitions(plain, data):
    if plain is information_gain:
        data = replace(data, values=data.values.round(1))  # Equal values must share a bin.
    genes = usable(data)
    found = FILTERS[plain.__name__.replace("_", "-")](genes, 5)
    assert found == pytest.approx(plain(zscore(data.values), genes.y), abs=1e-9)


@given(samples, st.floats(0, 0.3))
def test_anova_equals_f_classif_after_imputation(data, gaps):
    values = data.values + 1e6  # A large mean must cost no precision.
    values[np.random.default_rng(0).random(values.shape) < gaps] = np.nan
    expected = f_classif(SimpleImputer().fit_transform(values - 1e6), data.y)[0]
    assert FILTERS["anova"](usable(replace(data, values=values)), 5) == pytest.approx(expected)


def test_a_gene_that_is_constant_within_classes_has_an_infinite_f():
    data = planted()
    data.values[:, 7] = np.where(data.y == "A", 0.1, 0.7)
    assert FILTERS["anova"](usable(data), 5)[7] == np.inf


@given(samples)
def test_mrmr_chooses_in_the_defined_order(data):
    f = f_classif(data.values, data.y)[0]
    correlations = np.maximum(np.abs(np.corrcoef(data.values.T)), 0.001)
    chosen = [f.argmax()]
    while len(chosen) < 12:
        rest = [gene for gene in range(data.n_genes) if gene not in chosen]
        chosen.append(max(rest, key=lambda gene: f[gene] / correlations[gene, chosen].mean()))
    assert best_genes(usable(data), "mrmr", 12).tolist() == chosen


@pytest.mark.parametrize("name", CHOICES["filter"])
def test_constant_and_empty_genes_never_pass_and_copies_go_by_position(name):
    data = planted(40, 40, effect=6)
    data.values[:, 20:22], data.values[:, 22] = data.values[:, :2], data.values[:, 0]
    data.values[:, 0], data.values[:, 1], data.values[:, 2:19] = 7.7, np.nan, 0
    ranking = best_genes(usable(data), name, 100).tolist()
    assert sorted(ranking) == list(range(19, 40))
    assert ranking.index(20) < ranking.index(22)
    assert name == "none" or ranking[0] in (20, 21)


@given(samples, st.integers(1, 40))
def test_a_short_list_is_the_start_of_the_whole_ranking_even_among_ties(data, count):
    data.values[:, 18:] = data.values[:, np.arange(19) % 4]
    ranking = np.argsort(-FILTERS["anova"](usable(data), count), kind="stable")
    assert best_genes(usable(data), "anova", count).tolist() == ranking[:count].tolist()
