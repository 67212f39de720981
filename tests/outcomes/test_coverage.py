"""Seeded guards of what benchmarks/survival_coverage.py measures."""

import numpy as np
import pytest

from benchmarks.survival_coverage import SCENARIOS, Trial, trial


def means(scenario, n_samples, count):
    rng = np.random.default_rng(1)
    trials = [trial(SCENARIOS[scenario], n_samples, 60, rng, repeats=1) for _ in range(count)]
    return Trial(*np.mean(trials, axis=0))


def test_shuffled_times_are_at_chance_and_no_signal():
    found = means("Survival, shuffled times", 60, 20)
    assert found.estimate == pytest.approx(0.5, abs=0.04)
    assert found.signal <= 0.05 and found.covered >= 0.9


@pytest.mark.parametrize("kind", ["Survival", "Measurement"])
def test_the_intervals_cover_the_metric_and_the_gain(kind):
    found = means(f"{kind}, genes add to the stage", 60, 20)
    assert found.covered >= 0.9 and found.gain_covered >= 0.9


def test_genes_that_echo_the_stage_are_no_signal():
    found = means("Survival, genes echo the stage", 60, 20)
    assert found.signal <= 0.05 and found.gain_covered >= 0.9


def test_the_groups_chances_come_true():
    found = means("Survival, five genes", 200, 10)
    assert abs(found.overstated_gap) < 0.06 and found.chance_error < 0.06
