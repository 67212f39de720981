from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score

from gnr_core import InputError, analyse
from gnr_core.config.catalogue import PRESETS
from gnr_core.data.folds import assign_folds
from gnr_core.outcomes.intervals import wilson
from gnr_core.outcomes.training import Training
from gnr_core.search.discovery import discover
from gnr_core.study.patients import find_patients
from tests.synthetic import planted, quick


@given(st.integers(0, 2**32 - 1), st.lists(st.integers(3, 30), min_size=2, max_size=5))
def test_folds_are_stratified(seed, counts):
    y = np.repeat(np.arange(len(counts)), counts)
    folds = assign_folds(y, np.arange(len(y)), 5, np.random.default_rng(seed))
    table = np.zeros((5, len(counts)))
    np.add.at(table, (folds, y), 1)
    assert np.ptp(table, axis=0).max() <= 1
    assert table.sum(axis=1).min() >= 1


@given(st.integers(0, 2**32 - 1))
def test_a_patient_stays_in_one_fold(seed):
    rng = np.random.default_rng(seed)
    y, patients = rng.integers(3, size=60), rng.integers(25, size=60)
    folds = assign_folds(y, patients, 5, rng)
    assert len(set(zip(patients, folds, strict=True))) == len(set(patients))
    assert set(folds) == set(range(5))


def test_patients_come_from_barcodes_twins_and_a_column():
    data = planted(8)
    data.values[3] = data.values[2]
    names = ("TCGA-AB-1234-01A", "tcga.ab.1234.11A", *data.samples[2:])
    data = replace(data, samples=names, sheet={"Donor": ("", "", "", "x", "X ", "y", "", "")})
    patients, reasons, _ = find_patients(data, "donor")
    assert patients.tolist() == [0, 0, 1, 1, 1, 2, 3, 4]
    assert len(reasons) == 3
    with pytest.raises(InputError, match="Choose from: 'Donor"):
        find_patients(data, "patient")


def test_repeated_samples_of_noise_do_not_look_like_signal():
    data = planted(20, 300, effect=0)
    copies = {"values": np.tile(data.values, (4, 1)), "labels": data.labels * 4}
    data = replace(data, samples=tuple(map(str, range(80))), **copies)
    held_out = analyse(data, quick(size=10, repeats=2)).held_out
    assert held_out.n_patients == 20
    assert held_out.interval[0] < 0.5


@pytest.mark.parametrize("preset", PRESETS)
def test_held_out_samples_and_labels_change_nothing_that_is_fitted(preset):
    data, kept = planted(effect=1), np.arange(30)
    data = replace(data, values=np.exp(data.values + 6))
    values = data.values.copy()
    values[30:] = -1e6 * values[30:, ::-1]
    changed = replace(data, values=values, labels=data.labels[:30] + ("A",) * 10)
    first, second = (
        discover(Training.of(each).take(kept), quick(preset), [0]) for each in (data, changed)
    )
    assert (first.model, first.runs) == (second.model, second.runs)


def test_a_held_out_call_depends_on_no_other_sample_of_its_fold():
    data = planted(effect=1)
    before = analyse(data, quick()).held_out.folds
    data.values[list(before[0].samples[1:])] *= 50
    after = analyse(data, quick()).held_out.folds
    assert (after[0].panel, after[0].probabilities[0]) == (
        before[0].panel,
        before[0].probabilities[0],
    )
    assert after[1].probabilities != before[1].probabilities


def test_the_headline_is_the_balanced_accuracy_of_the_held_out_calls():
    data = planted(60, n_classes=3, effect=1.5).take(range(47))
    held_out = analyse(data, quick(repeats=3)).held_out
    samples = np.concatenate([fold.samples for fold in held_out.folds])
    calls = np.vstack([fold.probabilities for fold in held_out.folds]).argmax(axis=1)
    assert np.bincount(samples).tolist() == [3] * 47
    expected = balanced_accuracy_score(data.y[samples], np.array(list("ABC"))[calls])
    assert held_out.balanced_accuracy == pytest.approx(expected)


def test_more_repeats_do_not_narrow_the_interval():
    data = planted(effect=20)
    one, many = (analyse(data, quick(repeats=n)).held_out.interval for n in (1, 6))
    assert one == many and one[0] < 0.95


@given(st.integers(0, 40))
def test_wilson_equals_scipys(right):
    expected = binomtest(right, 40).proportion_ci(method="wilson")
    assert wilson(right / 40, 40) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("03-1A 03-1B 03-2A 03-2b 03-3A 03-4B", [0, 0, 1, 1, 2, 3]),
        ("P1_tumor P1_normal P2-T P2-N P10 P1x1", [0, 0, 1, 1, 2, 3]),
        ("1T 1N 1T 2N 2T 3N", [0, 0, 0, 1, 1, 2]),
        ("1a 2a 1b 2b 1c 2c", [0, 1, 2, 3, 4, 5]),  # Litter mates of one class, not specimens.
        ("ann anna bo bob c d", [0, 1, 2, 3, 4, 5]),
    ],
)
def test_specimen_letters_do_not_split_a_patient(names, expected):
    data = replace(planted(6, 5), labels=("T", "N") * 3, sheet={"Individual": tuple(names.split())})
    assert find_patients(data, None)[0].tolist() == expected
