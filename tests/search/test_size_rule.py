import numpy as np
import pytest

from gnr_core.config.catalogue import SIZE_LADDER
from gnr_core.outcomes.classes import accuracy_metric
from gnr_core.outcomes.intervals import wilson
from gnr_core.search.size_rule import smoothed, suggest_size


def pick(values, n_patients):
    metrics = [accuracy_metric(each, wilson(each, n_patients), 2) for each in values]
    curve = smoothed(dict(zip(SIZE_LADDER, metrics, strict=True)))
    return suggest_size(dict(zip(SIZE_LADDER, curve, strict=True)))


def test_a_lucky_point_is_believed_only_from_many_patients():
    spike = [0.62, 0.78, 0.68, 0.71, 0.73, 0.74, 0.75, 0.75]
    assert pick(spike, 50) >= 7
    assert pick(spike, 50_000) == 2


@pytest.mark.parametrize(
    ("values", "n_patients", "size"),
    [
        ([1.0] * 8, 60, 1),
        ([0.84, 0.83, 0.83, 0.82, 0.81, 0.8, 0.79, 0.78], 300, 1),
        ([0.69, 0.76, 0.82, 0.81, 0.8, 0.8, 0.79, 0.78], 600, 3),
        ([0.55, 0.58, 0.62, 0.67, 0.72, 0.78, 0.85, 0.92], 1000, 20),
    ],
)
def test_a_clear_curve_is_followed(values, n_patients, size):
    assert pick(values, n_patients) == size


def test_noise_moves_the_pick_less_than_it_moves_the_curves_own():
    rng, sizes = np.random.default_rng(0), np.array(SIZE_LADDER)
    curves = rng.binomial(60, 0.85 - 0.25 / sizes**0.5, (200, len(sizes))) / 60
    ours = [pick(each, 60) for each in curves]
    raw = [suggest_size(dict(zip(SIZE_LADDER, each, strict=True))) for each in curves]
    assert np.std(ours) < np.std(raw) / 2 and min(ours) > min(raw)
