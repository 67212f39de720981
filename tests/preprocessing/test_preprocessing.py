import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from gnr_core import InputError
from gnr_core.outcomes.training import Training
from gnr_core.preprocessing.transforms import Preprocessed, choose_transform
from tests.synthetic import planted

DATA = planted(30, 200)
NOISE = DATA.values
COUNTS = np.floor(np.exp(3 * NOISE + 2))


def training(values):
    return Training.of(replace(DATA, values=values))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (NOISE, lambda x, t: x),
        (NOISE + 8, lambda x, t: x),
        (np.log2(COUNTS + 1), lambda x, t: x),
        (COUNTS, lambda x, t: np.log2(x / x.sum(axis=1, keepdims=True) * 1e6 + 1)),
        (np.exp(NOISE + 6), lambda x, t: np.arcsinh(10 * x / t)),
        (np.exp(NOISE + 6) - 200, lambda x, t: np.arcsinh(x / t)),
        (np.exp(NOISE - 2), lambda x, t: np.arcsinh(10 * x / t)),
    ],
)
def test_each_kind_of_values_gets_its_transform(values, expected):
    transform = choose_transform(training(values))
    found = transform.apply(values.copy(), transform.sample_factors(values))
    assert found == pytest.approx(expected(values, np.median(np.abs(values))))


def test_mostly_zero_log_values_are_left_alone():
    assert choose_transform(training(np.maximum(3 * NOISE - 1, 0))).kind == "none"


def test_negative_values_are_refused_as_counts():
    with pytest.raises(InputError, match="negative"):
        choose_transform(training(NOISE), "log-cpm")


@given(st.integers(0, 2**32 - 1), st.floats(0, 0.3))
def test_z_scores_equal_scikit_learns(seed, gaps):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(NOISE.shape) < gaps, np.nan, NOISE * 50 + 1000)
    values[:, 3], values[:, 4] = 0.1, np.nan
    filled = SimpleImputer(keep_empty_features=True).fit_transform(values)
    data = Preprocessed(training(values), "none")
    scores, scaling = data.select(np.arange(200))
    np.testing.assert_allclose(scores, StandardScaler().fit_transform(filled), atol=1e-9)
    np.testing.assert_allclose(scaling.apply(values), scores, atol=1e-9)
    assert np.flatnonzero(np.isinf(np.hstack([each[2] for each in data.blocks()]))).tolist() == [
        3,
        4,
    ]


def unaligned(values):
    return np.frombuffer(b"-" + values.tobytes(), offset=1).reshape(values.shape)


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, unaligned])
def test_a_few_genes_are_read_without_copying_the_matrix(layout):
    data = planted(40, 5000)
    rows, genes = np.array([31, 2, 17]), np.array([4999, 0, 77])
    some = replace(Training.of(data), _matrix=layout(data.values)).take(rows)
    tracemalloc.start()
    values = some.read(genes=genes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(values, data.values[rows][:, genes])
    assert peak < data.values.nbytes / 10
